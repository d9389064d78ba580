"""Bedrock's ConverseStream, in its binary frames."""

import string
import struct
import zlib
from typing import Any

from ..calls import structured_calls
from ..dice import Dice
from ..output import Stream
from ..text import deltas, phrases, prose


def header(name: str, value: str) -> bytes:
    return bytes([len(name)]) + name.encode() + struct.pack(">BH", 7, len(value)) + value.encode()


def with_crc(data: bytes) -> bytes:
    return data + struct.pack(">I", zlib.crc32(data))


def write_message(out: Stream, dice: Dice) -> None:
    def emit(kind: str, **fields: Any) -> None:
        padding = string.ascii_letters[: dice.between(1, 52)]
        payload = out.encode({**fields, "p": padding}).encode()
        headers = header(":event-type", kind) + header(":content-type", "application/json")
        headers += header(":message-type", "event")
        prelude = with_crc(struct.pack(">II", 16 + len(headers) + len(payload), len(headers)))
        out.frame(with_crc(prelude + headers + payload))

    emit("messageStart", role="assistant")
    for piece in phrases(dice, prose(dice, 5, 120), 2, 60):
        emit("contentBlockDelta", contentBlockIndex=0, delta={"text": piece})
    emit("contentBlockStop", contentBlockIndex=0)
    for index, call in enumerate(structured_calls(dice), 1):
        use = {"name": call.name, "toolUseId": "tooluse_" + dice.letters(22)}
        emit("contentBlockStart", contentBlockIndex=index, start={"toolUse": use})
        for piece in ["", *deltas(dice, call.text)]:
            emit("contentBlockDelta", contentBlockIndex=index, delta={"toolUse": {"input": piece}})
        emit("contentBlockStop", contentBlockIndex=index)
        out.expect_text(call.text)
    emit("messageStop", stopReason="tool_use")
    usage = {"inputTokens": dice.between(200, 20_000), "outputTokens": dice.between(20, 2000)}
    emit("metadata", metrics={"latencyMs": dice.between(300, 9000)}, usage=usage)


def write(out: Stream, dice: Dice) -> None:
    """The messages of an agent loop, one after another."""
    while not out.full():
        write_message(out, dice)
