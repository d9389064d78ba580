"""Ollama's chat API: a line a token, each with a new time, and whole calls."""

import string
from datetime import UTC, datetime
from typing import Any

from ..calls import structured_calls
from ..dice import Dice
from ..jsontext import Object, compact
from ..output import Stream, Style
from ..text import deltas, prose

GO_ESCAPES = {ord(character): f"\\u{ord(character):04x}" for character in "<>&"}
STYLE = Style(encode=lambda value: compact(value).translate(GO_ESCAPES))


def go_time(nanoseconds: int) -> str:
    """Return a time as Go prints it, without trailing zeros in the fraction."""
    seconds, fraction = divmod(nanoseconds, 10**9)
    whole = datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%S")
    return whole + f".{fraction:09}".rstrip("0").rstrip(".") + "Z"


def write(out: Stream, dice: Dice) -> None:
    """The responses of an agent loop, one after another."""
    clock = 1_760_000_000 * 10**9

    def emit(change: Object, done: bool = False, **fields: Any) -> None:
        nonlocal clock
        clock += dice.between(10**7, 4 * 10**7)
        message = {"role": "assistant", "content": "", **change}
        out.jsonl(
            {
                "model": "qwen3:8b",
                "created_at": go_time(clock),
                "message": message,
                "done": done,
                **fields,
            }
        )

    while not out.full():
        first, started = out.events, clock
        for field in ("thinking", "content"):
            for piece in deltas(dice, prose(dice, 5, 120) if dice.chance(0.7) else ""):
                emit({field: piece})
        for index, call in enumerate(structured_calls(dice)):
            function = {"index": index, "name": call.name, "arguments": call.arguments}
            suffix = dice.letters(8, string.ascii_lowercase + string.digits)
            emit({"tool_calls": [{"id": "call_" + suffix, "function": function}]})
            out.expect_value(call.arguments)
        emit(
            {},
            done=True,
            done_reason="stop",
            total_duration=clock - started,
            prompt_eval_count=dice.between(200, 20_000),
            eval_count=out.events - first,
            eval_duration=clock - started,
        )
