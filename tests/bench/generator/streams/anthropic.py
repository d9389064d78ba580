"""Anthropic Messages: short events, padded with spaces before their last brace."""

from collections.abc import Iterator
from typing import Any

from ..calls import structured_calls
from ..dice import BASE64, Dice
from ..jsontext import Object
from ..output import Stream
from ..text import deltas, phrases, prose


def blocks(out: Stream, dice: Dice) -> Iterator[tuple[Object, list[Object]]]:
    """Yield the content blocks of a message, each with its deltas."""

    def words(kind: str) -> list[Object]:
        pieces = phrases(dice, prose(dice, 5, 120), 2, 60)
        return [{"type": f"{kind}_delta", kind: piece} for piece in pieces]

    if dice.chance(0.4):
        signature = {"type": "signature_delta", "signature": dice.letters(400, BASE64)}
        yield {"type": "thinking", "thinking": "", "signature": ""}, [*words("thinking"), signature]
    if dice.chance(0.6):
        yield {"type": "text", "text": ""}, words("text")
    for call in structured_calls(dice):
        start = {
            "type": "tool_use",
            "id": "toolu_" + dice.letters(24),
            "name": call.name,
            "input": {},
        }
        pieces = ["", *deltas(dice, call.text)]
        yield start, [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
        out.expect_text(call.text)


def write_message(out: Stream, dice: Dice) -> None:
    def emit(kind: str, **fields: Any) -> None:
        out.line(f"event: {kind}")
        out.data(out.encode({"type": kind, **fields})[:-1] + " " * dice.between(0, 15) + "}")

    first = out.events
    usage = {
        "input_tokens": dice.between(200, 20_000),
        "cache_creation_input_tokens": 0,
        "cache_read_input_tokens": 0,
        "output_tokens": 1,
    }
    message = {
        "model": "claude-haiku-4-5-20251001",
        "id": "msg_" + dice.letters(24),
        "type": "message",
        "role": "assistant",
        "content": [],
        "stop_reason": None,
        "stop_sequence": None,
        "usage": usage,
    }
    emit("message_start", message=message)
    for index, (block, changes) in enumerate(blocks(out, dice)):
        emit("content_block_start", index=index, content_block=block)
        if index == 0:
            emit("ping")
        for delta in changes:
            emit("content_block_delta", index=index, delta=delta)
        emit("content_block_stop", index=index)
    usage["output_tokens"] = out.events - first
    emit("message_delta", delta={"stop_reason": "tool_use", "stop_sequence": None}, usage=usage)
    emit("message_stop")


def write(out: Stream, dice: Dice) -> None:
    """The messages of an agent loop, one after another."""
    while not out.full():
        write_message(out, dice)
