"""The command as a whole process: beside the library, at start-up, and on several cores."""

import os
import shlex
import shutil
import subprocess
import time
import zlib
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from generator.catalog import beside, write_json
from generator.tools import TOOLS

from ..bench import ROOT, Bench, Input
from ..race import PASSES, Command, Failure, race, run
from ..table import Cells, Table, ratio

SMALL = ROOT / "docs/examples/triage.sse"
SMALL_TOOLS = ROOT / "docs/examples/tools.json"
STARTS_A_ROUND = 20
# Enough for some tenths of a second; lint has more to set up for each file.
SMALL_FILES = {"calls": 40_000, "lint": 2_000, "validate": 40_000}
LARGE_FILES = 16
READ_SIZE = 128 * 1024

# TOOLS stands for the tools file of the input.
READING = {
    "calls": "calls --tools TOOLS",
    "result": "result --tools TOOLS --tool submit_result",
    "text": "text",
    "events --fields": "events --fields",
    "state": "state",
    "lint": "lint --tools TOOLS",
    "convert": "convert --to openai-chat",
    "show": "show --tools TOOLS",
    "replay": "replay --speed 0",
    "mutate": "mutate --seed 1 --legal",
}


def agentwire(bench: Bench, words: str, tools: Path) -> list[str | Path]:
    arguments = [str(tools) if word == "TOOLS" else word for word in words.split()]
    return [bench.build / "agentwire", *arguments]


def wall_seconds(command: Command, statuses: Sequence[int] = (0,), folder: Path = ROOT) -> float:
    start = time.perf_counter()
    nowhere = subprocess.DEVNULL
    status = subprocess.call(command, stdout=nowhere, stderr=nowhere, cwd=folder)
    seconds = time.perf_counter() - start
    if status not in statuses:
        raise Failure(f"{shlex.join(map(str, command[:9]))}: exit status {status}")
    return seconds


def reading_seconds(path: Path) -> float:
    buffer = bytearray(READ_SIZE)
    start = time.perf_counter()
    with path.open("rb", buffering=0) as file:
        while file.readinto(buffer):
            pass
    return time.perf_counter() - start


def start_up_cells(bench: Bench, command: Command) -> Cells:
    commands = {"ours": command, "jq": [shutil.which("jq") or "jq", "-n", "1"]}
    best = race(commands, bench.rounds * STARTS_A_ROUND, wall_seconds)
    return {"Small, ms": f"{best['ours'] * 1e3:.2f}", "To jq": ratio(best["ours"], best["jq"])}


def throughput_cells(
    bench: Bench, data: Input, command: Command, driver: Command, statuses: Sequence[int] = (0,)
) -> Cells:
    def seconds_of(each: Command) -> float:
        if each is command:
            return wall_seconds(command, statuses)
        return float(run([*driver, *PASSES], {})["seconds"]) + reading_seconds(data.path)

    best = race({"ours": command, "library": driver}, bench.rounds, seconds_of)
    megabytes = data.expected["bytes"] / 1e6
    return {
        "Large, MB/s": f"{megabytes / best['ours']:,.0f}",
        "Library, MB/s": f"{megabytes / best['library']:,.0f}",
        "To library": ratio(best["ours"], best["library"]),
    }


def on_large_stream(words: str, workload: str, bench: Bench) -> Cells:
    stream = bench.input(workload)
    driver = [bench.build / "agentwire-bench", stream.expected["format"], stream.path, bench.tools]
    command = [*agentwire(bench, words, bench.tools), stream.path]
    return throughput_cells(bench, stream, command, driver)


def on_both_streams(words: str, bench: Bench) -> Cells:
    small = start_up_cells(bench, [*agentwire(bench, words, SMALL_TOOLS), SMALL])
    return small | on_large_stream(words, "agui-tokens", bench)


def validating(bench: Bench) -> tuple[Command, Input]:
    documents = bench.input("validate-rows")
    schema = beside(documents.path, "schema")
    return [bench.build / "agentwire", "validate", "--jsonl", "--schema", schema], documents


def small_document(documents: Input) -> bytes:
    with documents.path.open("rb") as file:
        return min(file.readlines(1 << 20), key=lambda line: abs(len(line) - 2000))


def validate_row(bench: Bench) -> Cells:
    command, documents = validating(bench)
    small = bench.cache / "small-documents"
    small.write_bytes(small_document(documents))
    driver = [bench.build / "agentwire-validate-bench", command[-1], documents.path]
    status = int(documents.expected["invalid"] > 0)
    large = throughput_cells(bench, documents, [*command, documents.path], driver, [status])
    return start_up_cells(bench, [*command, small]) | large


def forty_tools_row(bench: Bench) -> Cells:
    tools = bench.cache / "forty-tools.json"
    write_json(tools, [TOOLS[i % len(TOOLS)] | {"name": f"tool_{i}"} for i in range(40)])
    return start_up_cells(bench, [*agentwire(bench, READING["calls"], tools), SMALL])


def small_files(bench: Bench, name: str, contents: bytes) -> tuple[Path, list[str]]:
    """A folder and the names in it, which are short so that they fit on a command line."""
    folder = bench.cache / f"many-{name}-{zlib.crc32(contents):x}"
    folder.mkdir(exist_ok=True)
    names = [str(i) for i in range(SMALL_FILES[name])]
    for each in names:
        if not (folder / each).exists():
            (folder / each).write_bytes(contents)
    return folder, names


def jobs_row(name: str, many: bool, bench: Bench) -> Cells:
    workload = "whole-calls" if name == "calls, much output" else "agui-tokens"
    if name == "validate":
        command, data = validating(bench)
        small = small_document(data)
    else:
        words = READING[name.partition(",")[0]]
        command = agentwire(bench, words, SMALL_TOOLS if many else bench.tools)
        data, small = bench.input(workload), SMALL.read_bytes()
    folder, files = data.path.parent, [data.path.name] * LARGE_FILES
    if many:
        folder, files = small_files(bench, name, small)

    commands = {jobs: [*command, "-j", jobs, *files] for jobs in ("1", "2")}
    alone, shared = (subprocess.run(c, capture_output=True, cwd=folder) for c in commands.values())
    if (alone.stdout, alone.stderr) != (shared.stdout, shared.stderr) or alone.returncode > 1:
        raise Failure("two jobs do not print what one does, or one fails")
    measure = partial(wall_seconds, statuses=[alone.returncode], folder=folder)
    best = race(commands, bench.rounds, measure)
    cells = {f"-j {jobs}, ms": f"{seconds * 1e3:,.0f}" for jobs, seconds in best.items()}
    return cells | {"Speed-up": ratio(best["1"], best["2"])}


COMMAND_ROWS: dict[str, Callable[[Bench], Cells]] = {
    **{name: partial(on_both_streams, words) for name, words in READING.items()},
    "validate": validate_row,
    **{
        f"calls, {workload}": partial(on_large_stream, READING["calls"], workload)
        for workload in ("agui-bigfile", "openai-tokens", "niminal-snapshots", "whole-calls")
    },
    "calls, 40 tools": forty_tools_row,
}

TABLES = [
    Table(
        "command",
        "Whole processes, with output to /dev/null. Small is 1.4 KB, and its time is compared with "
        "`jq -n 1`. Large is agui-tokens unless named; its time is compared with that of reading "
        "the file, plus the library's for validated calls (for validate, for verdicts).",
        COMMAND_ROWS,
    ),
    Table(
        "jobs",
        f"One job and two, on {len(os.sched_getaffinity(0))} cores, over thousands of files of "
        f"about 2 KB or {LARGE_FILES} large ones. Much output is whole-calls, all printed again.",
        {
            **{
                f"{name}, {'small' if many else 'large'} files": partial(jobs_row, name, many)
                for name in ("calls", "lint", "validate")
                for many in (True, False)
            },
            "calls, much output": partial(jobs_row, "calls, much output", False),
        },
    ),
]
