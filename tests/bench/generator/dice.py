"""Seeded random draws."""

import random
import string
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")

ALPHANUMERIC = string.ascii_letters + string.digits
BASE64 = ALPHANUMERIC + "+/"
HEX = "0123456789abcdef"


class Dice:
    """Draws built on random() alone, whose sequence Python keeps across versions."""

    def __init__(self, seed: int, language: str = "english") -> None:
        self.language = language  # Of the prose that is drawn.
        self.unit = random.Random(seed).random

    def between(self, low: int, high: int) -> int:
        return low + int(self.unit() * (high - low + 1))

    def chance(self, probability: float) -> bool:
        return self.unit() < probability

    def pick(self, items: Sequence[T]) -> T:
        return items[int(self.unit() * len(items))]

    def size(self, low: int, high: int) -> int:
        """Return a size in the range, small ones more often."""
        draw = self.unit()
        return low + int(draw * draw * (high - low))

    def decimal(self, low: int, high: int, scale: int) -> float:
        """Return a multiple of 1/scale; a whole one is an int, as JavaScript prints it."""
        steps = self.between(low * scale, high * scale)
        return steps / scale if steps % scale else steps // scale

    def letters(self, count: int, alphabet: str = ALPHANUMERIC) -> str:
        return "".join(self.pick(alphabet) for _ in range(count))

    def uuid(self) -> str:
        return "-".join(self.letters(n, HEX) for n in (8, 4, 4, 4, 12))
