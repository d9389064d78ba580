"""Tool calls whose arguments fit the schemas in tools.py."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from .dice import Dice
from .jsontext import Object, compact
from .text import PEOPLE, WORDS, deltas, identifier, lines, prose, source_line, source_path
from .tools import CATEGORIES, STATUSES


@dataclass(frozen=True)
class Call:
    id: str
    name: str
    text: str

    @property
    def arguments(self) -> Any:
        return json.loads(self.text)


def new_call(dice: Dice, name: str, text: str) -> Call:
    return Call("call_" + dice.letters(24), name, text)


def rows_arguments(dice: Dice, size: int) -> Object:
    """Return upsert_rows arguments of roughly size bytes."""
    rows: list[Object] = []
    used = 0
    while used < size:
        row: Object = {
            "id": dice.between(0, 999_999),
            "name": prose(dice, 1, 3),
            "status": dice.pick(STATUSES),
            "score": dice.decimal(0, 100, 100),
            "active": dice.chance(0.5),
            "parent": dice.between(0, 9999) if dice.chance(0.6) else None,
            "tags": [dice.pick(WORDS) for _ in range(dice.between(0, 4))],
        }
        if dice.chance(0.5):
            row["position"] = {axis: dice.decimal(-100, 100, 1000) for axis in "xy"}
        rows.append(row)
        used += len(compact(row).encode()) + 1
    return {"table": identifier(dice), "rows": rows}


def triage_arguments(dice: Dice) -> Object:
    return {
        "category": dice.pick(CATEGORIES),
        "priority": dice.between(1, 4),
        "summary": prose(dice, 5, 40)[:280],
    }


def bash_arguments(dice: Dice) -> Object:
    arguments: Object = {"command": f'make -j4 {identifier(dice)} 2>&1 | grep -v "^make"'}
    if dice.chance(0.5):
        arguments["timeout"] = dice.between(1, 3600)
    return arguments


def notes_arguments(dice: Dice) -> Object:
    return {
        "budgetEur": dice.between(1, 500) * 100 if dice.chance(0.8) else None,
        "approvedBy": dice.pick(PEOPLE) if dice.chance(0.8) else None,
        "actions": [
            {
                "owner": dice.pick(PEOPLE),
                "action": prose(dice, 4, 12),
                "due": f"{dice.between(1, 31)} January" if dice.chance(0.6) else None,
            }
            for _ in range(dice.between(1, 8))
        ],
    }


def edit_arguments(dice: Dice) -> Object:
    return {
        "path": source_path(dice),
        "edits": [
            {side: lines(dice, source_line, dice.size(40, 400)) for side in ("old", "new")}
            for _ in range(dice.between(1, 3))
        ],
    }


STRUCTURED: list[tuple[str, Callable[[Dice], Object]]] = [
    ("submit_result", triage_arguments),
    ("bash", bash_arguments),
    ("extract_notes", notes_arguments),
    ("edit_file", edit_arguments),
    ("upsert_rows", lambda dice: rows_arguments(dice, dice.size(100, 2000))),
]


def structured_calls(dice: Dice) -> list[Call]:
    """Return one call, or one time in four 2 to 4 of them, in varied JSON styles."""
    calls = []
    for _ in range(dice.between(2, 4) if dice.chance(0.25) else 1):
        name, make = dice.pick(STRUCTURED)
        separators = (", ", ": ") if dice.chance(0.5) else (",", ":")
        text = json.dumps(make(dice), ensure_ascii=dice.chance(0.2), separators=separators)
        calls.append(new_call(dice, name, text))
    return calls


def big_file_call(dice: Dice) -> list[Call]:
    content = lines(dice, source_line, dice.size(200_000, 2_000_000))
    text = compact({"path": source_path(dice), "content": content})
    return [new_call(dice, "write_file", text)]


def dense_arguments(dice: Dice) -> Object:
    return rows_arguments(dice, dice.size(200, 19_700))


def interleave(dice: Dice, calls: list[Call]) -> Iterator[tuple[Call, str | None]]:
    """Yield the deltas of all calls, shuffled together; None follows the last of each call."""
    streaming = [(call, deltas(dice, call.text)) for call in calls]
    while streaming:
        call, pieces = entry = dice.pick(streaming)
        piece = next(pieces, None)
        yield call, piece
        if piece is None:
            streaming.remove(entry)
