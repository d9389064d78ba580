"""The command as a whole process: beside the library, at start-up, and on several cores."""

import os
import shutil
import subprocess
import time
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from generator.catalog import beside, write_json
from generator.tools import TOOLS

from ..bench import ROOT, STREAMS, Bench, Input
from ..race import CLOSE_RACE, PASSES, Command, Failure, cpu_seconds, race, run, run_quietly
from ..table import Cells, Table, ratio

SMALL = ROOT / "docs/examples/triage.sse"
SMALL_TOOLS = ROOT / "docs/examples/tools.json"
STARTS_A_ROUND = 20
# Enough for some tenths of a second.
SMALL_FILES = 40_000
LARGE_FILES = 16
READ_SIZE = 128 * 1024
CORPUS = ROOT.parent / "shared/corpus"
# More would not fit on a command line.
MOST_CORPUS_COPIES = 40


@dataclass(frozen=True)
class Job:
    """A subcommand, in which TOOLS stands for the input's tools, and the same in job_bench.c."""

    words: str
    in_library: str
    takes_several_files: bool = False


JOBS = {
    "calls": Job("calls --tools TOOLS", "calls", takes_several_files=True),
    "result": Job("result --tools TOOLS --tool submit_result", "result"),
    "text": Job("text", "text", takes_several_files=True),
    "events --fields": Job("events --fields", "events", takes_several_files=True),
    "state": Job("state", "state", takes_several_files=True),
    "lint": Job("lint --tools TOOLS", "lint", takes_several_files=True),
    "convert": Job("convert --to openai-chat", "convert-to-chat"),
    "show": Job("show --tools TOOLS", "show"),
    "replay": Job("replay --speed 0", "replay", takes_several_files=True),
    "mutate": Job("mutate --seed 1 --legal", "mutate"),
}
# A stream is copied to its own dialect, which is another job.
CONVERT_CHAT = Job("convert --to ag-ui", "convert-to-ag-ui")


def agentwire(bench: Bench, words: str, tools: Path) -> list[str | Path]:
    arguments = [str(tools) if word == "TOOLS" else word for word in words.split()]
    return [bench.build / "agentwire", *arguments]


def wall_seconds(command: Command, statuses: Sequence[int] = (0,), folder: Path = ROOT) -> float:
    start = time.perf_counter()
    run_quietly(command, statuses, folder)
    return time.perf_counter() - start


def reading_seconds(path: Path) -> float:
    buffer = bytearray(READ_SIZE)
    start = time.thread_time()
    with path.open("rb", buffering=0) as file:
        while file.readinto(buffer):
            pass
    return time.thread_time() - start


def start_up_cells(bench: Bench, command: Command) -> Cells:
    commands = {"ours": command, "jq": [shutil.which("jq") or "jq", "-n", "1"]}
    best = race(commands, bench.rounds * STARTS_A_ROUND, wall_seconds)
    return {"Small, ms": f"{best['ours'] * 1e3:.2f}", "To jq": ratio(best["ours"], best["jq"])}


@dataclass(frozen=True)
class Speeds:
    """In MB/s."""

    command: float
    library: float

    def cells(self) -> Cells:
        return {
            "Large, MB/s": f"{self.command:,.0f}",
            "Library, MB/s": f"{self.library:,.0f}",
            "To library": ratio(self.library, self.command),
        }

    def __str__(self) -> str:
        return f"{self.command:,.0f} ({ratio(self.library, self.command)})"


def race_library(
    bench: Bench, size: int, command: Callable[[], float], library: Callable[[], float]
) -> Speeds:
    # The library goes first, since its passes bring the input into memory.
    times = [(library(), command()) for _ in range(bench.rounds)]
    theirs, ours = (size / 1e6 / max(min(each), 1e-6) for each in zip(*times, strict=True))
    return Speeds(command=ours, library=theirs)


def job_speeds(bench: Bench, job: Job, files: Sequence[Path], *, sound: bool = True) -> Speeds:
    command = [*agentwire(bench, job.words, bench.tools), *files]
    program = bench.build / "agentwire-job-bench"
    driver: Command = [program, job.in_library, bench.tools, *files, *PASSES]
    return race_library(
        bench,
        sum(file.stat().st_size for file in files),
        partial(cpu_seconds, command, [0] if sound else [0, 1]),
        lambda: float(run(driver, {"broken": [0]} if sound else {})["seconds"]),
    )


def job_row(job: Job, bench: Bench) -> Cells:
    small = start_up_cells(bench, [*agentwire(bench, job.words, SMALL_TOOLS), SMALL])
    return small | job_speeds(bench, job, [bench.input("agui-tokens").path]).cells()


def workload_row(workload: str, bench: Bench) -> Cells:
    stream = bench.input(workload)
    # Not every workload ends with an answer.
    jobs = {name: job for name, job in JOBS.items() if name != "result"}
    if stream.expected["format"] == "openai":
        jobs["convert"] = CONVERT_CHAT
    return {name: str(job_speeds(bench, job, [stream.path])) for name, job in jobs.items()}


def corpus_row(bench: Bench) -> Cells:
    files = sorted(file for file in CORPUS.rglob("*") if file.suffix in (".sse", ".jsonl"))
    size = sum(file.stat().st_size for file in files)
    files *= min(1 + int(bench.megabytes * 1e6 / size), MOST_CORPUS_COPIES)
    return {
        name: str(job_speeds(bench, job, files, sound=False))
        for name, job in JOBS.items()
        if job.takes_several_files
    }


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
    large = race_library(
        bench,
        documents.expected["bytes"],
        partial(cpu_seconds, [*command, documents.path], [status]),
        lambda: float(run([*driver, *PASSES], {})["seconds"]) + reading_seconds(documents.path),
    )
    return start_up_cells(bench, [*command, small]) | large.cells()


def forty_tools_row(bench: Bench) -> Cells:
    tools = bench.cache / "forty-tools.json"
    write_json(tools, [TOOLS[i % len(TOOLS)] | {"name": f"tool_{i}"} for i in range(40)])
    return start_up_cells(bench, [*agentwire(bench, JOBS["calls"].words, tools), SMALL])


def small_files(bench: Bench, name: str, contents: bytes) -> tuple[Path, list[str]]:
    """A folder and the names in it, which are short so that they fit on a command line."""
    folder = bench.cache / f"many-{name}-{zlib.crc32(contents):x}"
    folder.mkdir(exist_ok=True)
    names = [str(i) for i in range(SMALL_FILES)]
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
        words = JOBS[name.partition(",")[0]].words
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
    best = race(commands, bench.rounds * CLOSE_RACE, measure)
    cells = {f"-j {jobs}, ms": f"{seconds * 1e3:,.0f}" for jobs, seconds in best.items()}
    return cells | {"Speed-up": ratio(best["1"], best["2"])}


TABLES = [
    Table(
        "command",
        "Whole processes, with output to /dev/null. Small is 1.4 KB, and its time is compared with "
        "`jq -n 1`. Large is agui-tokens, and its CPU time is compared with the library's for "
        "reading the file and doing the same job, without printing.",
        {
            **{name: partial(job_row, job) for name, job in JOBS.items()},
            "validate": validate_row,
            "calls, 40 tools": forty_tools_row,
        },
    ),
    Table(
        "width",
        "The same for every workload: the command's MB/s, and its CPU time over the library's. "
        "The corpus, if `../shared` is there, is its recordings and test streams, all small, given "
        "to one process.",
        {
            **{name: partial(workload_row, name) for name in STREAMS},
            **({"corpus": corpus_row} if CORPUS.is_dir() else {}),
        },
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
