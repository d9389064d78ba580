"""A folder of coding agents' logs to its totals."""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path

from generator import catalog
from generator.jsontext import Object
from generator.logs import KINDS, generate_logs

from ..bench import NATIVE_PEERS, NODE_PEERS, Bench
from ..race import CLOSE_RACE, Command, Failure, children_seconds, cpu_seconds, race, run
from ..table import Cells, Table, ratio, speed_cells


def folder_of_logs(bench: Bench) -> tuple[Path, dict[str, Object]]:
    folder = bench.cache / f"logs-{bench.log_megabytes:g}mb-seed{bench.seed}"
    expected = catalog.beside(folder, "expected")
    if not expected.exists():
        print(f"generating {folder.name}", file=sys.stderr)
        catalog.write_json(expected, generate_logs(bench.log_megabytes, bench.seed, folder))
    return folder, json.loads(expected.read_text())


def peak_megabytes(command: Command) -> float:
    """GNU time is asked, since a child of this process would start with its peak."""
    words: Command = ["time", "--format", "%M", *command]
    return int(subprocess.run(words, capture_output=True, check=True).stderr) * 1024 / 1e6


def measure(kind: str, bench: Bench) -> Cells:
    """The kind is empty for all of them."""
    top, totals = folder_of_logs(bench)
    parts = [totals[kind]] if kind else list(totals.values())
    wanted = {key: sum(part[key] for part in parts) for key in parts[0]}
    files = sorted((top / kind).rglob("*.jsonl"))
    commands: dict[str, Command] = {
        "agentwire": [bench.build / "agentwire", "stats", "--json", top / kind],
        "simdjson": [NATIVE_PEERS / "simdjson_lines_peer", *files],
    }
    ours = run(commands["agentwire"], {"calls": [wanted["calls"]], "files": [len(files)]})
    sums = {key: [wanted[key]] for key in ("input", "output")}
    if any([ours["tokens"][key]] != value for key, value in sums.items()):
        raise Failure(f"stats counts {ours['tokens']}, not {sums}")
    run(commands["simdjson"], {"bytes": [wanted["bytes"]]})
    seconds = race(commands, bench.rounds * CLOSE_RACE, cpu_seconds)

    # One run of jq is long enough to be steady.
    before = children_seconds()
    run(["jq", "-n", "-f", NODE_PEERS / "sum_tokens.jq", *files], sums)
    seconds["jq"] = children_seconds() - before
    speeds = {name: wanted["bytes"] / 1e6 / each for name, each in seconds.items()}
    return {
        "MB": f"{wanted['bytes'] / 1e6:,.0f}",
        **speed_cells(speeds),
        "To simdjson": ratio(speeds["agentwire"], speeds["simdjson"]),
        "To jq": ratio(speeds["agentwire"], speeds["jq"]),
        "Peak, MB": f"{peak_megabytes(commands['agentwire']):.0f}",
    }


TABLES = [
    Table(
        "logs",
        "`stats` on a folder of saved logs, in MB for each second of CPU time, on one thread and "
        "with the reading of the files. simdjson's DOM parser only parses each line. jq sums the "
        "same tokens, and the sums must agree. Peak is agentwire's resident memory.",
        {"all": partial(measure, ""), **{kind: partial(measure, kind) for kind in KINDS}},
    )
]
