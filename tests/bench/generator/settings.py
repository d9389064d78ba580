"""An editor's settings: a few of very many properties, most of which may take several types."""

from collections.abc import Callable

from .dice import Dice
from .jsontext import Object
from .shapes import array, ref, shuffled
from .text import WORDS, identifier, source_path
from .tools import BOOLEAN, STRING, record

LEVELS = ["off", "hint", "warning", "error"]
MODES = sorted(set(WORDS))[:15]
PATHS: Object = {**array(STRING), "uniqueItems": True}


def paths(dice: Dice) -> list[str]:
    return sorted({source_path(dice) for _ in range(dice.between(1, 5))})


def rule(dice: Dice) -> object:
    level = dice.pick(LEVELS)
    return dice.pick([level, dice.between(0, 3), {"level": level, "except": paths(dice)}])


# The schema of each sort of setting, and how to draw its value.
SORTS: list[tuple[Object, Callable[[Dice], object]]] = [
    ({"type": ["boolean", "null"]}, lambda dice: dice.chance(0.5)),
    ({"type": "integer", "minimum": 0, "maximum": 500}, lambda dice: dice.between(0, 200)),
    ({"enum": MODES}, lambda dice: dice.pick(MODES)),
    ({"anyOf": [BOOLEAN, {"enum": ["auto"]}]}, lambda dice: dice.pick([True, False, "auto"])),
    ({"anyOf": [STRING, PATHS]}, lambda dice: dice.pick([source_path(dice), paths(dice)])),
    (ref("rule"), rule),
]
NAMES = [f"{first}{second.title()}" for first in MODES[:12] for second in MODES]
SETTINGS = {name: SORTS[n % len(SORTS)] for n, name in enumerate(NAMES)}

SCHEMA: Object = {
    **ref("settings"),
    "definitions": {
        "settings": {
            "type": "object",
            "properties": {name: schema for name, (schema, _) in SETTINGS.items()},
            "patternProperties": {r"^\[[a-z0-9_]+\]$": ref("settings"), "^plugin:": ref("rule")},
            "additionalProperties": False,
        },
        "rule": {
            "anyOf": [
                {"enum": LEVELS},
                {"type": "integer", "minimum": 0, "maximum": 3},
                record({"level": {"enum": LEVELS}, "except": PATHS}, optional=["except"]),
            ]
        },
    },
}

FAULTS: list[Object] = [
    {"unknown": True},
    {NAMES[1]: 501},
    {NAMES[4]: ["a.c", "a.c"]},
    {"[c]": {"plugin:spelling": "loud"}},
]


def settings(dice: Dice, most: int) -> Object:
    """Some settings are far more popular than others."""
    names = [NAMES[dice.size(0, len(NAMES))] for _ in range(dice.size(2, most))]
    return {name: SETTINGS[name][1](dice) for name in names}


def document(dice: Dice) -> tuple[Object, bool]:
    """Return a file of settings and whether it is valid."""
    members = settings(dice, 50)
    for _ in range(dice.between(0, 2)):
        members[f"[{identifier(dice)}]"] = settings(dice, 8)
        members[f"plugin:{identifier(dice)}"] = rule(dice)
    valid = dice.chance(0.98)
    return shuffled(dice, members if valid else members | dice.pick(FAULTS)), valid
