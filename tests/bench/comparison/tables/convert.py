"""The convert command, from every dialect to every target."""

import subprocess
from functools import partial

from ..bench import STREAMS, Bench
from ..race import Command, Failure, cpu_seconds, race
from ..table import Cells, Table, speed_cells

TARGETS = {
    **{name: ["--to", name] for name in ("ag-ui", "niminal", "openai-chat", "anthropic")},
    "JSON lines": ["--framing", "jsonl"],
}


def check(bench: Bench, command: Command, expected_calls: int) -> None:
    converted = subprocess.run(command, capture_output=True, check=False)
    reading: Command = [bench.build / "agentwire", "calls", "--tools", bench.tools]
    calls = subprocess.run(reading, input=converted.stdout, capture_output=True, check=False)
    if converted.returncode or calls.returncode or calls.stdout.count(b"\n") != expected_calls:
        raise Failure(f"{command}: the output lacks the input's {expected_calls} valid calls")


def measure(workload: str, bench: Bench) -> Cells:
    stream = bench.input(workload)
    commands: dict[str, Command] = {
        name: [bench.build / "agentwire", "convert", *options, stream.path]
        for name, options in TARGETS.items()
    }
    for command in commands.values():
        check(bench, command, stream.expected["calls"])
    best = race(commands, bench.rounds, cpu_seconds)
    megabytes = stream.expected["bytes"] / 1e6
    return speed_cells({name: megabytes / max(seconds, 1e-6) for name, seconds in best.items()})


TABLES = [
    Table(
        "convert",
        "The whole command, in MB of input a second of CPU time. To the input's own dialect, and "
        "to JSON lines, records are copied.",
        {name: partial(measure, name) for name in STREAMS},
    )
]
