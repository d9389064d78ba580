"""Streams to findings."""

from functools import partial

from ..bench import NODE_PEERS, ROOT, Bench
from ..race import Command, race_drivers
from ..table import Cells, Table, ratio, speed_cells
from .reader import FORMATS

DIALECTS = {"agui": "ag-ui", "openai": "openai-chat", "responses": "openai-responses"}
BINARY = ("bedrock", "protobuf")  # The peer reads only text.


def measure(workload: str, bench: Bench) -> Cells:
    stream = bench.input(workload)
    name = FORMATS[workload]
    schema = ROOT / f"schemas/{DIALECTS.get(name, name)}.schema.json"
    commands: dict[str, Command] = {
        "agentwire": [bench.build / "agentwire-bench", "--mode", "lint", name, stream.path],
        "Node, ajv": ["node", NODE_PEERS / "ajv_lint_peer.cjs", schema, stream.path],
    }
    speeds = race_drivers(commands, bench.rounds, stream.expected["bytes"], {"invalid": [0]})
    return {**speed_cells(speeds), "Ratio": ratio(speeds["agentwire"], speeds["Node, ajv"])}


TABLES = [
    Table(
        "lint",
        "Records checked against the same schemas, in MB/s. agentwire also checks their order, "
        "and that arguments are JSON.",
        {name: partial(measure, name) for name in FORMATS if FORMATS[name] not in BINARY},
    )
]
