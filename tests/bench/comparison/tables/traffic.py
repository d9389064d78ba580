"""Responses that were recorded from the providers, read one after another."""

from functools import cache, partial
from pathlib import Path
from statistics import geometric_mean

from ..bench import NATIVE_PEERS, ROOT, Bench
from ..race import run
from ..table import Cells, Table, ratio

TRAFFIC = ROOT.parent / "shared/traffic"
FOLDERS = {
    "Anthropic": "anthropic",
    "Chat": "openai-chat",
    "Responses": "openai-responses",
    "Gemini": "gemini",
    "Ollama": "ollama",
}
WAYS = {
    "whole, reader reused": "whole",
    "a record at a time": "by_record",
    "a new reader for each": "new_reader",
}


@cache
def speeds(folder: Path, rounds: int) -> dict[str, float]:
    """The MB/s of each way, and of simdjson."""
    command = [NATIVE_PEERS / "simdjson_traffic_peer", *sorted(folder.iterdir())]
    reports = [run(command, {}) for _ in range(rounds)]
    return {way: max(float(report[way]) for report in reports) for way in reports[0]}


def measure(way: str, bench: Bench) -> Cells:
    columns = {name: speeds(TRAFFIC / folder, bench.rounds) for name, folder in FOLDERS.items()}
    ratios = {name: each[way] / each["simdjson"] for name, each in columns.items()}
    ratios["Geometric mean"] = geometric_mean(ratios.values())
    return {name: ratio(value, 1) for name, value in ratios.items()}


TABLES = [
    Table(
        "traffic",
        "The real responses in `../shared/traffic`, as a ratio to simdjson's DOM parser, which "
        "only parses each record.",
        {name: partial(measure, way) for name, way in WAYS.items()} if TRAFFIC.is_dir() else {},
    )
]
