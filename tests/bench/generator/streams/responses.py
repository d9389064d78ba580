"""OpenAI Responses: numbered events, padded deltas, and everything repeated when it is done."""

from collections.abc import Iterator
from typing import Any

from ..calls import Call, structured_calls
from ..dice import BASE64, HEX, Dice
from ..jsontext import Object
from ..output import Stream
from ..text import deltas, prose
from ..tools import TOOLS

FUNCTIONS = [{"type": "function", **tool, "strict": False} for tool in TOOLS]


class Response:
    def __init__(self, out: Stream, dice: Dice) -> None:
        self.out = out
        self.dice = dice
        self.first = out.events
        self.items: list[Object] = []

    def emit(self, kind: str, **fields: Any) -> None:
        name = "response." + kind
        self.out.line(f"event: {name}")
        self.out.sse({"type": name, "sequence_number": self.out.events - self.first, **fields})

    def padded(self, text: str) -> Iterator[Object]:
        """Yield deltas, each with the padding that brings it to a multiple of 16 characters."""
        for piece in deltas(self.dice, text):
            yield {"delta": piece, "obfuscation": self.dice.letters(-len(piece) % 16)}

    def open_item(self, prefix: str, **fields: Any) -> Object:
        """Start an output item, and return the fields by which events name it."""
        index = len(self.items)
        self.items.append({"id": prefix + self.dice.letters(50, HEX), **fields})
        self.emit("output_item.added", output_index=index, item=self.items[-1])
        return {"item_id": self.items[-1]["id"], "output_index": index}

    def close_item(self, **fields: Any) -> None:
        self.items[-1].update(fields)
        self.emit("output_item.done", output_index=len(self.items) - 1, item=self.items[-1])

    def reasoning(self, text: str) -> None:
        place = {**self.open_item("rs_", type="reasoning", summary=[]), "summary_index": 0}
        part = {"type": "summary_text", "text": text}
        self.emit("reasoning_summary_part.added", **place, part={**part, "text": ""})
        for delta in self.padded(text):
            self.emit("reasoning_summary_text.delta", **place, **delta)
        self.emit("reasoning_summary_text.done", **place, text=text)
        self.emit("reasoning_summary_part.done", **place, part=part)
        self.close_item(summary=[part], encrypted_content=self.dice.letters(1200, BASE64))

    def message(self, text: str) -> None:
        place = self.open_item(
            "msg_", type="message", status="in_progress", content=[], role="assistant"
        )
        place["content_index"] = 0
        part = {"type": "output_text", "annotations": [], "logprobs": [], "text": text}
        self.emit("content_part.added", **place, part={**part, "text": ""})
        for delta in self.padded(text):
            self.emit("output_text.delta", **place, logprobs=[], **delta)
        self.emit("output_text.done", **place, text=text, logprobs=[])
        self.emit("content_part.done", **place, part=part)
        self.close_item(status="completed", content=[part])

    def call(self, call: Call) -> None:
        place = self.open_item(
            "fc_",
            type="function_call",
            status="in_progress",
            arguments="",
            call_id=call.id,
            name=call.name,
        )
        for delta in self.padded(call.text):
            self.emit("function_call_arguments.delta", **place, **delta)
        self.emit("function_call_arguments.done", **place, arguments=call.text)
        self.close_item(status="completed", arguments=call.text)
        self.out.expect_text(call.text)

    def write(self, created: int) -> None:
        dice = self.dice
        response = {
            "id": "resp_" + dice.letters(50, HEX),
            "object": "response",
            "created_at": created,
            "status": "in_progress",
            "error": None,
            "incomplete_details": None,
            "model": "gpt-5-2025-08-07",
            "output": self.items,
            "parallel_tool_calls": True,
            "reasoning": {"effort": "low", "summary": "detailed"},
            "tool_choice": "auto",
            "tools": FUNCTIONS,
            "usage": None,
        }
        self.emit("created", response=response)
        self.emit("in_progress", response=response)
        if dice.chance(0.4):
            self.reasoning(prose(dice, 20, 120))
        if dice.chance(0.6):
            self.message(prose(dice, 5, 120))
        for call in structured_calls(dice):
            self.call(call)
        asked, answered = dice.between(200, 20_000), self.out.events - self.first
        usage = {"input_tokens": asked, "output_tokens": answered, "total_tokens": asked + answered}
        self.emit("completed", response={**response, "status": "completed", "usage": usage})


def write(out: Stream, dice: Dice) -> None:
    """The responses of an agent loop, one after another."""
    created = 1_760_000_000
    while not out.full():
        created += dice.between(1, 20)
        Response(out, dice).write(created)
