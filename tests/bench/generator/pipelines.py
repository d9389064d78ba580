"""Build pipelines: documents whose schema is heavy in $ref, unions and patterns.

The schema means the same in draft 4 and in 2020-12: no const, and no keyword beside a $ref. For
RapidJSON 1.1 it keeps to simple regular expressions, and has no patternProperties, with which that
version refuses valid objects.
"""

from .dice import HEX, Dice
from .jsontext import Object
from .shapes import array, matching, ref
from .text import WORDS, identifier, prose, source_path
from .tools import BOOLEAN, STRING, record


def step_schema(kind: str, properties: Object) -> Object:
    common = {"kind": {"enum": [kind]}, "id": ref("slug"), "timeout": ref("duration")}
    return record({**common, **properties}, optional=["timeout"])


METHODS = ["GET", "POST", "PUT", "DELETE"]
COMPARISONS = ["eq", "ne", "lt", "gt"]

DEFINITIONS: Object = {
    "slug": matching("[a-z][a-z0-9]*(-[a-z0-9]+)*"),
    "uuid": matching("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"),
    "version": matching(r"[0-9]+\.[0-9]+\.[0-9]+(-rc[0-9]+)?"),
    "url": matching(r"https://[a-z]+(\.[a-z]+)+(/[a-z0-9_]+)*"),
    "email": matching(r"[a-z_]+@[a-z]+(\.[a-z]+)+"),
    "path": {"allOf": [matching(r"([a-z_]+/)*[a-z_]+\.[a-z]+"), {"maxLength": 255}]},
    "duration": {"anyOf": [{"type": "integer", "minimum": 1}, matching("[0-9]+(ms|s|m|h)")]},
    "secret": record({"secret": ref("uuid")}),
    "value": {"anyOf": [STRING, {"type": "number"}, BOOLEAN, ref("secret")]},
    "variable": record({"name": matching("[A-Z][A-Z0-9_]*"), "value": ref("value")}),
    "comparison": record({"op": {"enum": COMPARISONS}, "step": ref("slug"), "to": ref("value")}),
    "junction": record({"op": {"enum": ["and", "or"]}, "of": array(ref("condition"))}),
    "condition": {"oneOf": [ref("comparison"), ref("junction")]},
    "shell": step_schema("shell", {"run": STRING, "env": array(ref("variable"))}),
    "http": step_schema("http", {"method": {"enum": METHODS}, "url": ref("url")}),
    "upload": step_schema("upload", {"files": array(ref("path")), "version": ref("version")}),
    "notify": step_schema("notify", {"to": array({"anyOf": [ref("email"), ref("url")]})}),
    "branch": step_schema("branch", {"when": ref("condition"), "steps": array(ref("step"))}),
    "step": {"oneOf": [ref(kind) for kind in ("shell", "http", "upload", "notify", "branch")]},
}

SCHEMA: Object = {
    **record({"id": ref("uuid"), "name": ref("slug"), "steps": array(ref("step"))}),
    "definitions": DEFINITIONS,
}

# Steps that each break one rule, so that a validator which skips the rule miscounts.
FAULTS: list[Object] = [
    {"kind": "sleep"},
    {"kind": "notify", "to": ["a@example.com"], "id": "Not a slug"},
    {"kind": "notify", "to": ["a@example.com"], "timeout": "5 days"},
    {"kind": "shell", "run": "make", "env": [{"name": "lower", "value": 1}]},
    {"kind": "shell", "run": "make", "env": [{"name": "TOKEN", "value": {"secret": HEX}}]},
    {"kind": "http", "method": "GET", "url": "example.com"},
    {"kind": "upload", "files": ["/a.c"], "version": "1.2.3"},
    {"kind": "upload", "files": ["a" * 255 + ".c"], "version": "1.2.3"},
    {"kind": "upload", "files": ["a.c"], "version": "1.2"},
    {"kind": "notify", "to": ["nobody"]},
    {
        "kind": "branch",
        "when": {"op": "or", "of": [{"op": "eq"}]},
        "steps": [{"kind": "notify", "id": "a", "to": ["a@example.com"]}],
    },
    {"kind": "branch", "when": {"op": "eq", "step": "a", "to": 1}, "steps": [{"kind": "http"}]},
]


def slug(dice: Dice) -> str:
    return identifier(dice).replace("_", "-")


def url(dice: Dice) -> str:
    return f"https://{dice.pick(WORDS)}.example.com/v1/{identifier(dice)}"


def recipient(dice: Dice) -> str:
    return f"{identifier(dice)}@example.com" if dice.chance(0.7) else url(dice)


def value(dice: Dice) -> object:
    if dice.chance(0.2):
        return {"secret": dice.uuid()}
    return dice.pick([prose(dice, 1, 3), dice.decimal(0, 100, 10), dice.chance(0.5)])


def condition(dice: Dice, depth: int) -> Object:
    if depth and dice.chance(0.4):
        parts = [condition(dice, depth - 1) for _ in range(dice.between(2, 3))]
        return {"op": dice.pick(["and", "or"]), "of": parts}
    return {"op": dice.pick(COMPARISONS), "step": slug(dice), "to": value(dice)}


def step_fields(dice: Dice, kind: str, depth: int) -> Object:
    some = range(dice.between(1, 4))
    match kind:
        case "shell":
            environment = [{"name": identifier(dice).upper(), "value": value(dice)} for _ in some]
            return {"run": f"make {identifier(dice)}", "env": environment}
        case "http":
            return {"method": dice.pick(METHODS), "url": url(dice)}
        case "upload":
            version = ".".join(str(dice.between(0, 20)) for _ in range(3))
            return {"files": [source_path(dice) for _ in some], "version": version}
        case "notify":
            return {"to": [recipient(dice) for _ in some]}
    return {"when": condition(dice, 2), "steps": [step(dice, depth - 1) for _ in some]}


def step(dice: Dice, depth: int) -> Object:
    kind = dice.pick(["shell", "http", "upload", "notify", "branch" if depth else "shell"])
    fields: Object = {"kind": kind, "id": slug(dice), **step_fields(dice, kind, depth)}
    if dice.chance(0.4):
        amount = dice.between(1, 600)
        fields["timeout"] = amount if dice.chance(0.5) else f"{amount}s"
    return fields


def document(dice: Dice) -> tuple[Object, bool]:
    """Return a pipeline and whether it is valid. One in 50 ends with a faulty step."""
    steps = [step(dice, 2) for _ in range(dice.size(2, 30))]
    valid = dice.chance(0.98)
    if not valid:
        steps.append({"id": slug(dice), **dice.pick(FAULTS)})
    return {"id": dice.uuid(), "name": slug(dice), "steps": steps}, valid
