"""The AI SDK's UI message stream: short events, and each call's arguments once more at its end."""

import json
from typing import Any

from ..calls import interleave, structured_calls
from ..dice import BASE64, Dice
from ..output import Stream
from ..text import deltas, prose


def write_step(out: Stream, dice: Dice) -> None:
    def emit(kind: str, **fields: Any) -> None:
        out.sse({"type": kind, **fields})

    def say(kind: str, **last: Any) -> None:
        emit(f"{kind}-start", id="0")
        for delta in deltas(dice, prose(dice, 5, 120)):
            emit(f"{kind}-delta", id="0", delta=delta)
        emit(f"{kind}-end", id="0", **last)

    emit("start-step")
    if dice.chance(0.4):
        say("reasoning", providerMetadata={"anthropic": {"signature": dice.letters(400, BASE64)}})
    say("text")
    calls = structured_calls(dice)
    for call in calls:
        emit("tool-input-start", toolCallId=call.id, toolName=call.name)
    for call, piece in interleave(dice, calls):
        if piece is not None:
            emit("tool-input-delta", toolCallId=call.id, inputTextDelta=piece)
            continue
        value = json.loads(call.text)
        emit("tool-input-available", toolCallId=call.id, toolName=call.name, input=value)
        out.expect_text(call.text)
    for call in calls:
        emit("tool-output-available", toolCallId=call.id, output=prose(dice, 2, 60))
    emit("finish-step")


def write(out: Stream, dice: Dice) -> None:
    """Messages of a few steps each. The official client copies its message for every record."""
    while not out.full():
        out.sse({"type": "start", "messageId": dice.uuid()})
        for _ in range(dice.between(1, 3)):
            write_step(out, dice)
        out.sse({"type": "finish", "finishReason": "tool-calls"})
        out.data("[DONE]")
