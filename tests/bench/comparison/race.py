"""Timing several programs on one input."""

import json
import resource
import shlex
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from generator.jsontext import Object

Command = Sequence[str | Path]

# Passes in each process. The first warms the caches, and Node's compiler.
PASSES = ["--repeat", "3"]
# How many times as many rounds are run where noise could decide the result.
CLOSE_RACE = 4


class Failure(Exception):
    """A program did not run, or its answer was wrong. Its speed then means nothing."""


def run(command: Command, expected: Mapping[str, Sequence[object]]) -> Object:
    """Return a driver's report, in which each expected key must have one of the given values."""
    shown = shlex.join(map(str, command))
    try:
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    except OSError as error:
        raise Failure(f"{shown}: {error.strerror}") from error
    if done.returncode:
        raise Failure(f"{shown}: exit status {done.returncode}\n{done.stdout}{done.stderr}")
    report: Object = json.loads(done.stdout)
    for key, values in expected.items():
        if report.get(key) not in values:
            raise Failure(f"{shown}: {key} is {report.get(key)}, not {values[0]}")
    return report


def run_quietly(command: Command, statuses: Sequence[int], folder: Path | None = None) -> None:
    nowhere = subprocess.DEVNULL
    status = subprocess.call(command, stdout=nowhere, stderr=nowhere, cwd=folder)
    if status not in statuses:
        raise Failure(f"{shlex.join(map(str, command[:9]))}: exit status {status}")


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cpu_seconds(command: Command, statuses: Sequence[int] = (0,)) -> float:
    before = children_seconds()
    run_quietly(command, statuses)
    return children_seconds() - before


def race(
    commands: Mapping[str, Command], rounds: int, measure: Callable[[Command], float]
) -> dict[str, float]:
    """Return the least seconds of each command. They take turns, so that noise falls on all."""
    times = [{name: measure(command) for name, command in commands.items()} for _ in range(rounds)]
    return {name: min(seconds[name] for seconds in times) for name in commands}


def race_drivers(
    commands: Mapping[str, Command],
    rounds: int,
    size: int,
    expected: Mapping[str, Sequence[object]],
) -> dict[str, float]:
    """Return the MB/s of drivers that time themselves on size bytes."""

    def seconds_of(command: Command) -> float:
        return float(run([*command, *PASSES], expected)["seconds"])

    best = race(commands, rounds, seconds_of)
    # Reports count whole microseconds.
    return {name: size / 1e6 / max(seconds, 1e-6) for name, seconds in best.items()}
