"""Package manifests: small documents whose schema is chosen by their role and their edition."""

from .dice import Dice
from .jsontext import Object
from .shapes import array, chain, matching, ref, shuffled, some
from .text import identifier, prose, source_path
from .tools import BOOLEAN, STRING, record

EDITIONS = [f"{major}.{minor}" for major in (1, 2, 3) for minor in range(4)]
ROLES = ["program", "library", "theme", "plugin", "preset"]
TARGETS = ["linux", "macos", "windows", "wasm"]
OPTIONAL = ["build", "needs", "private"]


def build_schema(edition: str) -> Object:
    """Each edition adds a switch."""
    switches = {f"since{each}": BOOLEAN for each in EDITIONS[: EDITIONS.index(edition) + 1]}
    fields = {"sources": array(STRING), "target": {"enum": TARGETS}, **switches}
    return record(fields, optional=["target", *switches])


def manifest_schema(role: str, edition: str) -> Object:
    fields = {
        "edition": {"const": edition},
        "role": {"const": role},
        "about": ref("about"),
        "build": ref(f"build{edition}"),
        "needs": array(ref("need")),
        "private": BOOLEAN,
    }
    return record(fields, optional=OPTIONAL)


def role_schema(role: str) -> Object:
    return chain("edition", [([each], manifest_schema(role, each)) for each in reversed(EDITIONS)])


SCHEMA: Object = {
    "type": "object",
    "required": ["edition", "role"],
    "properties": {"edition": {"enum": EDITIONS}, "role": {"enum": ROLES}},
    **chain("role", [([role], role_schema(role)) for role in ROLES]),
    "definitions": {
        "about": record({"name": matching("[a-z0-9_]+"), "summary": STRING}, optional=["summary"]),
        "need": record({"name": STRING, "optional": BOOLEAN}, optional=["optional"]),
        **{f"build{edition}": build_schema(edition) for edition in EDITIONS},
    },
}

FAULTS: list[Object] = [
    {"edition": "9.0"},
    {"about": {"name": "Not a name"}},
    {"edition": "1.0", "build": {"sources": ["a.c"], "since3.0": True}},
    {"needs": [{"optional": True}]},
    {"licence": "none"},
]


def document(dice: Dice) -> tuple[Object, bool]:
    """Return a manifest and whether it is valid. One in four has its members in any order."""
    edition = dice.pick(EDITIONS)
    options = {"target": dice.pick(TARGETS), f"since{edition}": dice.chance(0.5)}
    sources = [source_path(dice) for _ in range(dice.between(1, 4))]
    needs = [
        {"name": identifier(dice), **some(dice, {"optional": True}, 0.2)}
        for _ in range(dice.between(1, 8))
    ]
    build = {"sources": sources, **some(dice, options, 0.5)}
    manifest = {
        "edition": edition,
        "role": dice.pick(ROLES),
        "about": {"name": identifier(dice), **some(dice, {"summary": prose(dice, 3, 9)}, 0.5)},
        **some(dice, {"build": build, "needs": needs, "private": True}, 0.7),
    }
    valid = dice.chance(0.98)
    if not valid:
        manifest |= dice.pick(FAULTS)
    return shuffled(dice, manifest) if dice.chance(0.25) else manifest, valid
