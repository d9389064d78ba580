"""Gathering a reply into a turn, and writing the next request from it."""

import json
from functools import partial

from ..bench import ROOT, Bench
from ..race import Command, Failure, cpu_seconds, race, race_drivers
from ..table import Cells, Table, ratio

TRAFFIC = ROOT.parent / "shared/traffic"
EXAMPLES = ROOT / "docs/examples"
WORKLOADS = {
    "anthropic": "anthropic-tokens",
    "openai-chat": "openai-tokens",
    "openai-responses": "responses-tokens",
    "gemini": "gemini-chunks",
    "ollama": "ollama-tokens",
}
RESULT = "A line of a file that a tool has read.\n" * 100


def whole_row(dialect: str, bench: Bench) -> Cells:
    real = sorted((TRAFFIC / dialect).glob("*"))
    if not real:
        raise Failure(f"{TRAFFIC} is missing")
    cells = {}
    for label, files in ("Real", real), ("Large", [bench.input(WORKLOADS[dialect]).path]):
        program = bench.build / "agentwire-job-bench"
        drivers: dict[str, Command] = {
            job: [program, job, bench.tools, *files] for job in ("text", "whole")
        }
        size = sum(file.stat().st_size for file in files)
        speeds = race_drivers(drivers, bench.rounds, size, {})
        cells[f"{label}, MB/s"] = f"{speeds['whole']:,.0f}"
        cells[f"{label}, to text"] = ratio(speeds["whole"], speeds["text"])
    return cells


def next_row(turns: int, bench: Bench) -> Cells:
    request = json.loads((EXAMPLES / "weather-request.json").read_text())
    for i in range(turns):
        call = {"type": "tool_use", "id": f"c{i}", "name": "weather", "input": {"city": "Oslo"}}
        result = {"type": "tool_result", "tool_use_id": f"c{i}", "content": RESULT}
        request["messages"] += [{"role": "assistant", "content": [call]}]
        request["messages"] += [{"role": "user", "content": [result]}]
    path = bench.cache / f"request-{turns}.json"
    path.write_text(json.dumps(request))
    words = "next", "--request", path, "--result", RESULT, EXAMPLES / "weather.sse"
    commands: dict[str, Command] = {
        "ours": [bench.build / "agentwire", *words],
        "jq": ["jq", "-c", ".messages += [{}]", path],
    }
    best = race(commands, bench.rounds, cpu_seconds)
    return {
        "Request, MB": f"{path.stat().st_size / 1e6:.1f}",
        "CPU, ms": f"{best['ours'] * 1e3:.1f}",
        "To jq": ratio(best["jq"], best["ours"]),
    }


TABLES = [
    Table(
        "whole",
        "The library gathers each reply and writes it whole, beside only reading its text.",
        {dialect: partial(whole_row, dialect) for dialect in WORKLOADS},
    ),
    Table(
        "next",
        "`agentwire next` after so many turns, beside jq adding an empty message.",
        {f"{turns:,} turns": partial(next_row, turns) for turns in (50, 500, 5000)},
    ),
]
