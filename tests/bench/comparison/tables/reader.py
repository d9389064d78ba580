"""Streams to complete calls."""

import itertools
import re
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

from generator.catalog import STYLED_FORMATS, WORKLOADS, Streamed
from generator.jsontext import Object
from generator.output import STYLES

from ..bench import NATIVE_PEERS, NODE_PEERS, Bench
from ..race import CLOSE_RACE, PASSES, Command, race_drivers, run
from ..table import Cells, Table, ratio, speed_cells

SIMDJSON: dict[str, Command] = {
    f"simdjson {mode}": [NATIVE_PEERS / "simdjson_peer", "--mode", mode]
    for mode in ("ondemand", "many", "dom")
}
ALL_PEERS: dict[str, Command] = {
    **SIMDJSON,
    "RapidJSON": [NATIVE_PEERS / "rapidjson_peer"],
    "yajl": [NATIVE_PEERS / "yajl_peer"],
    "Node": ["node", NODE_PEERS / "ajv_peer.cjs"],
}

BY_RECORD: Command = ["--mode", "record"]

FORMATS = {name: each.format for name, each in WORKLOADS.items() if isinstance(each, Streamed)}
COMPARED = [name for name in FORMATS if FORMATS[name] in STYLED_FORMATS]
# Those that official_peer.cjs reads.
OFFICIAL_FORMATS = ("ai-sdk", "cohere", "bedrock", "protobuf")


def digests(expected: Object) -> dict[str, list[object]]:
    """A reader that builds a tree can only print an object again, so either text will do."""
    return {
        "args_sha256": [expected[key] for key in expected if key.endswith("args_sha256")],
        "outputs_sha256": [expected.get("outputs_sha256")],
    }


@dataclass(frozen=True)
class Row:
    workload: str
    peers: Mapping[str, Command] = field(default_factory=dict)
    style: str = "plain"
    language: str = "english"
    schemas: bool = True
    options: Command = ()

    def __call__(self, bench: Bench) -> Cells:
        stream = bench.input(self.workload, self.style, language=self.language)
        expected = stream.expected
        arguments = [expected["format"], stream.path, *([bench.tools] if self.schemas else [])]
        drivers: dict[str, Command] = {
            "agentwire": [bench.build / "agentwire-bench", *self.options],
            **self.peers,
        }
        commands = {name: [*driver, *arguments] for name, driver in drivers.items()}

        counts = {"calls": [expected["calls"]], "invalid": [0]}
        reports = {
            name: run([*command, "--digest"], counts | digests(expected))
            for name, command in commands.items()
        }
        close = {name: commands.pop(name) for name in ["agentwire", *SIMDJSON] if name in commands}
        speeds = race_drivers(close, bench.rounds * CLOSE_RACE, expected["bytes"], counts)
        speeds |= race_drivers(commands, bench.rounds, expected["bytes"], counts)

        cells = speed_cells(speeds)
        if self.peers:
            cells["Ratio"] = ratio(speeds["agentwire"], max(speeds[name] for name in SIMDJSON))
        if (hits := reports["agentwire"].get("stencil_hit_rate")) is not None:
            cells["Stencil hits"] = f"{hits:.1%}"
        return cells


def against_official(workload: str, bench: Bench) -> Cells:
    """The official clients are slow enough for a small input to do."""
    stream = bench.input(workload, megabytes=min(bench.megabytes, 4))
    expected = stream.expected
    arguments = [expected["format"], stream.path]
    ours: Command = [bench.build / "agentwire-bench", *arguments, bench.tools]
    run([*ours, "--digest"], {"invalid": [0]} | digests(expected))
    theirs: Command = ["node", NODE_PEERS / "official_peer.cjs", *arguments]
    commands = {"agentwire": ours, "Official client": theirs}
    speeds = race_drivers(commands, bench.rounds, expected["bytes"], {"calls": [expected["calls"]]})
    return {
        "agentwire": f"{speeds['agentwire']:,.0f}",
        "Official client": f"{speeds['Official client']:.1f}",
        "Ratio": ratio(speeds["agentwire"], speeds["Official client"]),
    }


def latency(workload: str, bench: Bench) -> Cells:
    stream = bench.input(workload)
    driver: Command = [bench.build / "agentwire-bench", "--mode", "latency", *PASSES]
    expected = stream.expected
    report = run(
        [*driver, expected["format"], stream.path, bench.tools], {"calls": [expected["calls"]]}
    )
    return {"Median": f"{report['median_ns']:,}", "99th percentile": f"{report['p99_ns']:,}"}


def never_hit(workload: str, bench: Bench) -> Cells:
    """Every record gets a key of its own, so that no stencil fits another."""
    stream = bench.input(workload)
    expected = stream.expected
    keys = (b',"k%d":0}\n' % number for number in itertools.count())
    text = re.sub(rb"\}\n", lambda _: next(keys), stream.path.read_bytes())
    with tempfile.NamedTemporaryFile() as file:
        file.write(text)
        file.flush()
        driver = [bench.build / "agentwire-bench", expected["format"], file.name, bench.tools]
        counts = {"calls": [expected["calls"]], "stencil_hit_rate": [0]}
        commands = {"Caches on": driver, "Caches off": [*driver, "--mode", "uncached"]}
        speeds = race_drivers(commands, bench.rounds * CLOSE_RACE, len(text), counts)
    cost = speeds["Caches off"] / speeds["Caches on"] - 1
    return {**speed_cells(speeds), "Cost": f"{cost:+.1%}"}


TABLES = [
    Table(
        "calls",
        "Streams to validated calls, in MB/s. The ratio is to the fastest simdjson mode.",
        {
            **{name: Row(name, ALL_PEERS) for name in COMPARED},
            "whole-calls, no schema": Row("whole-calls", ALL_PEERS, schemas=False),
        },
    ),
    Table(
        "styles",
        "The same streams as other producers write them, in MB/s.",
        {
            f"{name}, {style}": Row(name, SIMDJSON, style)
            for name in COMPARED
            for style in STYLES
            if name != "whole-calls" and style != "plain"
        },
    ),
    Table(
        "languages",
        "The same streams with their prose in other scripts, in MB/s.",
        {
            f"{name}, {language}, {style}": Row(name, SIMDJSON, style, language)
            for name in ("agui-tokens", "openai-tokens", "whole-calls")
            for language in ("russian", "chinese")
            for style in ("plain", "python")
        },
    ),
    Table(
        "record",
        "agentwire fed one record at a time, as on a live connection, in MB/s.",
        {
            **{name: Row(name, SIMDJSON, options=BY_RECORD) for name in COMPARED},
            **{
                f"agui-tokens, {style}": Row("agui-tokens", SIMDJSON, style, options=BY_RECORD)
                for style in STYLES
                if style != "plain"
            },
            "agui-tokens, no early violations": Row(
                "agui-tokens", SIMDJSON, options=["--mode", "record-late"]
            ),
        },
    ),
    Table(
        "latency",
        "The time from feeding one record to having its events, in nanoseconds.",
        {name: partial(latency, name) for name in COMPARED},
    ),
    Table(
        "misses",
        "Streams on which the stencil never hits, in MB/s.",
        {name: partial(never_hit, name) for name in ("agui-tokens", "openai-tokens")},
    ),
    Table(
        "official",
        "Streams to calls beside the protocol's official JavaScript client, in MB/s.",
        {
            name: partial(against_official, name)
            for name in FORMATS
            if FORMATS[name] in OFFICIAL_FORMATS
        },
    ),
    Table(
        "dialects",
        "The formats that no peer reads, to validated calls, in MB/s.",
        {
            name: Row(name)
            for name in FORMATS
            if name not in COMPARED and FORMATS[name] not in OFFICIAL_FORMATS
        },
    ),
]
