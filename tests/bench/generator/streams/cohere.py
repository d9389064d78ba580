"""Cohere's version 2 chat: a named event for each token, and one call after another."""

import string
from typing import Any

from ..calls import structured_calls
from ..dice import Dice
from ..output import Stream
from ..text import deltas, prose


def write_message(out: Stream, dice: Dice) -> None:
    def emit(kind: str, **fields: Any) -> None:
        out.line(f"event: {kind}")
        out.sse({"type": kind, **fields})

    def change(kind: str, index: int, **message: Any) -> None:
        emit(kind, index=index, delta={"message": message})

    first = out.events
    empty = {"content": [], "tool_plan": "", "tool_calls": [], "citations": []}
    emit("message-start", id=dice.letters(36), delta={"message": {"role": "assistant", **empty}})
    pieces = deltas(dice, prose(dice, 5, 120))
    if dice.chance(0.5):
        change("content-start", 0, content={"type": "thinking", "thinking": ""})
        for piece in pieces:
            change("content-delta", 0, content={"thinking": piece})
        emit("content-end", index=0)
    else:
        for piece in pieces:
            emit("tool-plan-delta", delta={"message": {"tool_plan": piece}})
    for index, call in enumerate(structured_calls(dice)):
        suffix = dice.letters(12, string.ascii_lowercase + string.digits)
        function = {"name": call.name, "arguments": ""}
        start = {"id": f"{call.name}_{suffix}", "type": "function", "function": function}
        change("tool-call-start", index, tool_calls=start)
        for piece in deltas(dice, call.text):
            change("tool-call-delta", index, tool_calls={"function": {"arguments": piece}})
        emit("tool-call-end", index=index)
        out.expect_text(call.text)
    tokens = {"input_tokens": dice.between(200, 20_000), "output_tokens": out.events - first}
    usage = {"billed_units": tokens, "tokens": tokens}
    emit("message-end", delta={"finish_reason": "TOOL_CALL", "usage": usage})
    out.data("[DONE]")


def write(out: Stream, dice: Dice) -> None:
    """The responses of an agent loop, one after another."""
    while not out.full():
        write_message(out, dice)
