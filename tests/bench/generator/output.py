"""Writing records in a style, and keeping count of what a reader should find in them."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, BinaryIO

from .dice import Dice
from .jsontext import Object, compact


@dataclass(frozen=True)
class Style:
    """How one kind of producer writes the same records."""

    encode: Callable[[Any], str] = compact
    newline: str = "\n"
    sse_fields: bool = False
    fractional_times: bool = False


STYLES = {
    "plain": Style(),
    "python": Style(encode=json.dumps),
    "fractional": Style(fractional_times=True),
    "sorted": Style(
        encode=json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), sort_keys=True).encode
    ),
    "sse-fields": Style(newline="\r\n", sse_fields=True),
}


class Joined:
    """The SHA-256 of texts joined by newlines."""

    def __init__(self) -> None:
        self.count = 0
        self.hash = hashlib.sha256()

    def add(self, text: str) -> None:
        self.hash.update((b"\n" if self.count else b"") + text.encode())
        self.count += 1


class Stream:
    """A stream being written, and what a reader should find in it."""

    def __init__(self, file: BinaryIO, target: int, style: Style) -> None:
        self.file = file
        self.target = target
        self.style = style
        self.bytes = 0
        self.events = 0
        self.arguments = Joined()
        self.compact_arguments = Joined()
        self.outputs = Joined()
        # Dice of its own, so that every style has the same calls.
        self.clock_dice = Dice(0)
        self.microseconds = 1_760_000_000_000_000

    def full(self) -> bool:
        return self.bytes >= self.target

    def line(self, text: str) -> None:
        self.bytes += self.file.write((text + self.style.newline).encode())

    def frame(self, data: bytes) -> None:
        self.bytes += self.file.write(data)

    def encode(self, event: Object) -> str:
        """Count a record and return its text."""
        self.events += 1
        if self.style.fractional_times:
            self.microseconds += self.clock_dice.between(1, 30_000)
            key, unit = ("created", 1e6) if "created" in event else ("timestamp", 1e3)
            event = {**event, key: self.microseconds / unit}
        return self.style.encode(event)

    def data(self, text: str) -> None:
        self.line(f"data: {text}{self.style.newline}")

    def sse(self, event: Object) -> None:
        if self.style.sse_fields:
            self.line(f"id: {self.events}")
            self.line(f"event: {event.get('type', 'message')}")
        self.data(self.encode(event))

    def jsonl(self, event: Object) -> None:
        self.line(self.encode(event))

    def expect_text(self, arguments: str) -> None:
        """Note a call whose arguments came as text."""
        self.arguments.add(arguments)
        self.compact_arguments.add(arguments)

    def expect_value(self, arguments: Object) -> None:
        """Note a call whose arguments came as an object inside a record."""
        self.arguments.add(self.style.encode(arguments))
        self.compact_arguments.add(compact(arguments))

    def expected(self) -> Object:
        digest = self.arguments.hash.hexdigest()
        compact_digest = self.compact_arguments.hash.hexdigest()
        expected = {
            "bytes": self.bytes,
            "events": self.events,
            "calls": self.arguments.count,
            "args_sha256": digest,
        }
        if compact_digest != digest:
            expected["compact_args_sha256"] = compact_digest
        if self.outputs.count:
            expected["outputs_sha256"] = self.outputs.hash.hexdigest()
        return expected
