"""Parts of schemas and documents that the workloads of the validator share."""

from collections.abc import Sequence

from .dice import Dice
from .jsontext import Object


def ref(name: str) -> Object:
    return {"$ref": f"#/definitions/{name}"}


def matching(pattern: str) -> Object:
    return {"type": "string", "pattern": f"^{pattern}$"}


def array(items: Object) -> Object:
    return {"type": "array", "items": items, "minItems": 1}


def one_of(*names: str) -> Object:
    return {"oneOf": [ref(name) for name in names]}


def chain(name: str, cases: Sequence[tuple[Sequence[str], Object]]) -> Object:
    """Return nested conditions that choose a schema by the value of one property."""
    (values, schema), *rest = cases
    if not rest:
        return schema
    test = {"properties": {name: {"enum": list(values)}}}
    return {"if": test, "then": schema, "else": chain(name, rest)}


def some(dice: Dice, members: Object, share: float) -> Object:
    """Return about that share of the members."""
    return {name: value for name, value in members.items() if dice.chance(share)}


def shuffled(dice: Dice, members: Object) -> Object:
    """Return the members in any order, as people write them."""
    return dict(sorted(members.items(), key=lambda _: dice.unit()))
