"""Gemini over SSE: text in phrases, whole calls, and token counts in every chunk."""

import json
from collections.abc import Iterator

from ..calls import structured_calls
from ..dice import BASE64, Dice
from ..jsontext import Object, compact
from ..output import Stream, Style
from ..text import phrases, prose

STYLE = Style(
    encode=json.JSONEncoder(ensure_ascii=False, separators=(",", ": ")).encode, newline="\r\n"
)


def parts(out: Stream, dice: Dice) -> Iterator[Object]:
    if dice.chance(0.4):
        for piece in phrases(dice, prose(dice, 20, 120), 100, 400):
            yield {"text": piece, "thought": True}
    for piece in phrases(dice, prose(dice, 5, 240), 30, 190):
        yield {"text": piece}
    for index, call in enumerate(structured_calls(dice)):
        part: Object = {"functionCall": {"name": call.name, "args": call.arguments}}
        if index == 0:
            part["thoughtSignature"] = dice.letters(4 * dice.size(50, 300), BASE64)
        yield part
        out.expect_value(call.arguments)


def write_response(out: Stream, dice: Dice) -> None:
    identity = {"modelVersion": "gemini-2.5-flash", "responseId": dice.letters(23)}
    asked, answered = dice.between(200, 20_000), 0
    chunks = list(parts(out, dice))
    for part in chunks:
        answered += len(compact(part)) // 4
        candidate = {"content": {"parts": [part], "role": "model"}, "index": 0}
        if part is chunks[-1]:
            candidate["finishReason"] = "STOP"
        usage = {
            "promptTokenCount": asked,
            "candidatesTokenCount": answered,
            "totalTokenCount": asked + answered,
            "promptTokensDetails": [{"modality": "TEXT", "tokenCount": asked}],
        }
        out.sse({"candidates": [candidate], "usageMetadata": usage, **identity})


def write(out: Stream, dice: Dice) -> None:
    """The responses of an agent loop, one after another."""
    while not out.full():
        write_response(out, dice)
