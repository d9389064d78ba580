"""JSON text to a verdict."""

from functools import partial

from generator.catalog import WORKLOADS, Documents, beside

from ..bench import NATIVE_PEERS, NODE_PEERS, Bench
from ..race import Command, race_drivers
from ..table import Cells, Table, ratio, speed_cells

AJV: dict[str, Command] = {"ajv": ["node", NODE_PEERS / "ajv_validate_peer.cjs"]}
RAPIDJSON: dict[str, Command] = {"RapidJSON": [NATIVE_PEERS / "rapidjson_validate_peer"]}


def measure(workload: str, peers: dict[str, Command], bench: Bench) -> Cells:
    documents = bench.input(workload)
    arguments = [beside(documents.path, "schema"), documents.path]
    drivers: dict[str, Command] = {"agentwire": [bench.build / "agentwire-validate-bench"], **peers}
    commands = {name: [*driver, *arguments] for name, driver in drivers.items()}
    counts = {key: [documents.expected[key]] for key in ("documents", "invalid")}
    speeds = race_drivers(commands, bench.rounds, documents.expected["bytes"], counts)
    return {**speed_cells(speeds), "Ratio": ratio(speeds["agentwire"], speeds["ajv"])}


TABLES = [
    Table(
        "validator",
        "Text to verdict, in MB/s. The ratio is to ajv. RapidJSON knows only draft 4.",
        {
            name: partial(measure, name, AJV | RAPIDJSON if workload.fits_draft_4 else AJV)
            for name, workload in WORKLOADS.items()
            if isinstance(workload, Documents)
        },
    )
]
