"""Descriptions of web services: large documents whose schema is put together with allOf."""

from .dice import Dice
from .jsontext import Object
from .shapes import array, matching, ref, some
from .text import identifier, prose
from .tools import BOOLEAN, STRING

VERBS = ["get", "put", "post", "delete"]
PLACES = ["path", "query", "header"]
TYPES = ["text", "number", "flag"]


def having(properties: Object, *required: str) -> Object:
    return {"type": "object", "properties": properties, "required": list(required)}


def composed(*parts: Object) -> Object:
    """Return the schema of an object that has these parts, the common ones, and no other."""
    return {"allOf": [ref("described"), ref("extensible"), *parts], "unevaluatedProperties": False}


def by_name(pattern: str, schema: Object) -> Object:
    return {"type": "object", "patternProperties": {pattern: schema}, "additionalProperties": False}


SCHEMA: Object = {
    **composed(ref("named"), having({"routes": by_name("^/", ref("route"))}, "routes")),
    "definitions": {
        "described": having({"summary": STRING, "retired": BOOLEAN}),
        "extensible": {"patternProperties": {"^x-": True}},
        "named": having({"name": matching("[a-z0-9_]+")}, "name"),
        "typed": having({"type": {"enum": TYPES}, "repeated": BOOLEAN}, "type"),
        "route": composed(having({verb: ref("action") for verb in VERBS})),
        "action": composed(
            ref("named"),
            having({"labels": {**array(STRING), "uniqueItems": True}}),
            having({"inputs": array(ref("input")), "replies": ref("replies")}, "replies"),
        ),
        "input": composed(
            ref("named"),
            ref("typed"),
            having({"in": {"enum": PLACES}, "needed": BOOLEAN}, "in"),
            {"if": having({"in": {"const": "path"}}), "then": having({"needed": True}, "needed")},
        ),
        "replies": by_name("^[1-5][0-9][0-9]$", ref("reply")),
        "reply": composed(having({"fields": array(ref("field"))})),
        "field": {"allOf": [ref("described"), ref("named"), ref("typed")]},
    },
}

FAULTS: list[Object] = [
    {"name": "a"},
    {"name": "a", "replies": {"600": {}}},
    {"name": "a", "replies": {}, "colour": "red"},
    {"name": "a", "replies": {}, "labels": ["b", "b"]},
    {"name": "a", "replies": {}, "inputs": [{"name": "b", "type": "text", "in": "path"}]},
]


def common(dice: Dice) -> Object:
    return {
        **some(dice, {"summary": prose(dice, 3, 12)}, 0.6),
        **some(dice, {"retired": True, "x-owner": identifier(dice)}, 0.1),
    }


def field(dice: Dice) -> Object:
    return {"name": identifier(dice), "type": dice.pick(TYPES), **common(dice)}


def reply(dice: Dice) -> Object:
    return {**common(dice), "fields": [field(dice) for _ in range(dice.between(1, 5))]}


def action(dice: Dice) -> Object:
    inputs = [
        {**field(dice), "in": dice.pick(PLACES), "needed": dice.chance(0.5)}
        for _ in range(dice.between(1, 4))
    ]
    labels = sorted({identifier(dice) for _ in range(dice.between(1, 3))})
    return {
        "name": identifier(dice),
        **common(dice),
        **some(dice, {"labels": labels, "inputs": inputs}, 0.8),
        "replies": {status: reply(dice) for status in ["200", "404"][: dice.between(1, 2)]},
    }


def document(dice: Dice) -> tuple[Object, bool]:
    """Return a service and whether it is valid."""
    routes: Object = {
        f"/{identifier(dice)}/{number}": {
            verb: action(dice) for verb in VERBS if verb == "get" or dice.chance(0.3)
        }
        for number in range(dice.size(1, 50))
    }
    valid = dice.chance(0.98)
    if not valid:
        routes["/last"] = {"get": dice.pick(FAULTS)}
    return {"name": identifier(dice), **common(dice), "routes": routes}, valid
