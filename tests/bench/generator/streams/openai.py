"""OpenAI Chat Completions."""

from ..calls import structured_calls
from ..dice import HEX, Dice
from ..jsontext import Object
from ..output import Stream
from ..text import deltas, prose


def write_completion(out: Stream, dice: Dice, created: int) -> None:
    """One streamed chat completion; its calls complete at finish_reason, by index."""
    envelope = {
        "id": "chatcmpl-" + dice.letters(29),
        "object": "chat.completion.chunk",
        "created": created,
        "model": "gpt-4.1-2025-04-14",
        "service_tier": "default",
        "system_fingerprint": "fp_" + dice.letters(10, HEX),
    }

    def chunk(choices: list[Object], usage: Object | None = None) -> None:
        padding = dice.letters(dice.between(0, 15))
        out.sse({**envelope, "choices": choices, "usage": usage, "obfuscation": padding})

    def emit(delta: Object, finish: str | None = None) -> None:
        chunk([{"index": 0, "delta": delta, "logprobs": None, "finish_reason": finish}])

    first = out.events
    speaks = dice.chance(0.6)
    emit({"role": "assistant", "content": "" if speaks else None, "refusal": None})
    for piece in deltas(dice, prose(dice, 5, 120) if speaks else ""):
        emit({"content": piece})
    for index, call in enumerate(structured_calls(dice)):
        function = {"name": call.name, "arguments": ""}
        start = {"index": index, "id": call.id, "type": "function", "function": function}
        emit({"tool_calls": [start]})
        for piece in deltas(dice, call.text):
            emit({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
        out.expect_text(call.text)
    emit({}, "tool_calls")
    asked, answered = dice.between(200, 20_000), out.events - first
    usage = {"prompt_tokens": asked, "completion_tokens": answered}
    chunk([], {**usage, "total_tokens": asked + answered})
    out.data("[DONE]")


def write(out: Stream, dice: Dice) -> None:
    """The completions of an agent loop, one after another, each closed by [DONE]."""
    created = 1_760_000_000
    while not out.full():
        created += dice.between(1, 20)
        write_completion(out, dice, created)
