"""AG-UI, over SSE unless it is sent otherwise."""

from collections.abc import Callable
from typing import Any

from ..calls import Call, interleave
from ..dice import Dice
from ..jsontext import Object
from ..output import Stream
from ..text import deltas, prose


def write(
    out: Stream,
    dice: Dice,
    next_calls: Callable[[Dice], list[Call]],
    send: Callable[[Stream, Object], None] = Stream.sse,
) -> None:
    """One run whose turns are a text message, interleaved calls and their results."""
    clock = 1_760_000_000_000

    def emit(kind: str, **fields: Any) -> None:
        nonlocal clock
        clock += dice.between(0, 30)
        send(out, {"type": kind, "timestamp": clock, **fields})

    run = {"threadId": dice.uuid(), "runId": dice.uuid()}
    emit("RUN_STARTED", **run)
    while not out.full():
        message = dice.uuid()
        emit("TEXT_MESSAGE_START", messageId=message, role="assistant")
        for delta in deltas(dice, prose(dice, 5, 120)):
            emit("TEXT_MESSAGE_CONTENT", messageId=message, delta=delta)
        emit("TEXT_MESSAGE_END", messageId=message)

        calls = next_calls(dice)
        for call in calls:
            emit(
                "TOOL_CALL_START",
                toolCallId=call.id,
                toolCallName=call.name,
                parentMessageId=message,
            )
        for call, piece in interleave(dice, calls):
            if piece is not None:
                emit("TOOL_CALL_ARGS", toolCallId=call.id, delta=piece)
            else:
                emit("TOOL_CALL_END", toolCallId=call.id)
                out.expect_text(call.text)
        for call in calls:
            emit(
                "TOOL_CALL_RESULT",
                messageId=dice.uuid(),
                toolCallId=call.id,
                content=prose(dice, 2, 60),
                role="tool",
            )
    emit("RUN_FINISHED", **run)
