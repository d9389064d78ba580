"""Search filters: trees of expressions, whose schema is unions of unions that `op` tells apart."""

from .dice import Dice
from .jsontext import Object
from .shapes import matching, one_of, ref
from .text import identifier, prose
from .tools import BOOLEAN, STRING, record

JUNCTIONS = ["all", "any"]
ORDERS = ["=", "!=", "<", "<=", ">", ">="]
SUMS = ["+", "-", "*", "/"]
CASES = ["lower", "upper"]
OPERATORS = [*JUNCTIONS, *ORDERS, *SUMS, *CASES, "not", "matches", "within", "missing"]


def operation(names: list[str], operand: Object, least: int, most: int) -> Object:
    operands = {"type": "array", "items": operand, "minItems": least, "maxItems": most}
    return {
        "type": "object",
        "required": ["op", "of"],
        "properties": {"op": {"enum": names}, "of": operands},
    }


SCHEMA: Object = {
    **ref("test"),
    "definitions": {
        "test": {"oneOf": [*map(ref, ["junction", "negation", "comparison", "call"]), BOOLEAN]},
        "junction": operation(JUNCTIONS, ref("test"), 2, 16),
        "negation": operation(["not"], ref("test"), 1, 1),
        "comparison": one_of("order", "matches", "within", "missing"),
        "order": operation(ORDERS, one_of("number", "text", "day", "field", "call"), 2, 2),
        "matches": operation(["matches"], one_of("text", "field"), 2, 2),
        "within": operation(["within"], one_of("number", "field"), 3, 3),
        "missing": operation(["missing"], ref("field"), 1, 1),
        "number": {"oneOf": [{"type": "number"}, ref("sum")]},
        "sum": operation(SUMS, one_of("number", "field", "call"), 2, 2),
        "text": {"oneOf": [STRING, ref("case")]},
        "case": operation(CASES, one_of("text", "field"), 1, 1),
        "day": record({"day": matching("[0-9]{4}-[0-9]{2}-[0-9]{2}")}),
        "field": record({"field": STRING}),
        "call": record(
            {
                "op": {"type": "string", "not": {"enum": OPERATORS}},
                "of": {"type": "array", "items": one_of("number", "text", "field")},
            }
        ),
    },
}

FAULTS: list[Object] = [
    {"op": "not", "of": []},
    {"op": "<", "of": [{"day": "today"}, 1]},
    {"op": "within", "of": [1, 2, {"op": "+", "of": [1, "2"]}]},
    {"of": [True, False]},
]


def apply(dice: Dice, name: str, operands: list[object]) -> Object:
    """Writers that sort their keys put the tag last."""
    return {"op": name, "of": operands} if dice.chance(0.75) else {"of": operands, "op": name}


def field(dice: Dice) -> Object:
    return {"field": identifier(dice)}


def number(dice: Dice, depth: int) -> object:
    if depth and dice.chance(0.3):
        return apply(dice, dice.pick(SUMS), [field(dice), number(dice, depth - 1)])
    return dice.decimal(0, 1000, 10)


def comparison(dice: Dice) -> Object:
    match dice.between(0, 6):
        case 0:
            folded = apply(dice, dice.pick(CASES), [field(dice)])
            return apply(dice, "matches", [folded, prose(dice, 1, 2)])
        case 1:
            return apply(dice, "within", [field(dice), number(dice, 1), number(dice, 1)])
        case 2:
            return apply(dice, "missing", [field(dice)])
        case 3:
            return apply(dice, f"is_{identifier(dice)}", [field(dice), number(dice, 0)])
    day = {"day": f"20{dice.between(10, 30)}-0{dice.between(1, 9)}-{dice.between(10, 28)}"}
    other = dice.pick([number(dice, 3), prose(dice, 1, 2), day])
    return apply(dice, dice.pick(ORDERS), [field(dice), other])


def test(dice: Dice, depth: int) -> Object:
    if not depth or dice.chance(0.35):
        return comparison(dice)
    if dice.chance(0.2):
        return apply(dice, "not", [test(dice, depth - 1)])
    parts: list[object] = [test(dice, depth - 1) for _ in range(dice.between(2, 3))]
    return apply(dice, dice.pick(JUNCTIONS), parts)


def document(dice: Dice) -> tuple[Object, bool]:
    """Return a filter and whether it is valid."""
    if dice.chance(0.98):
        return test(dice, 4), True
    return apply(dice, "all", [test(dice, 3), dice.pick(FAULTS)]), False
