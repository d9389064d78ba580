"""The Pi coding agent: deltas keyed by content index, and messages repeated whole."""

from typing import Any

from ..calls import Call, interleave, structured_calls
from ..dice import Dice
from ..jsontext import Object
from ..output import Stream
from ..text import deltas, prose, snapshots
from ..tools import TOOLS

MODEL = {"api": "openai-completions", "provider": "openai", "model": "gpt-4.1"}


def usage(asked: int, answered: int) -> Object:
    cache = {"cacheRead": 0, "cacheWrite": 0}
    cost = {"input": 0, "output": 0, **cache, "total": 0}
    return {
        "input": asked,
        "output": answered,
        **cache,
        "totalTokens": asked + answered,
        "cost": cost,
    }


def text_block(text: str) -> Object:
    return {"type": "text", "text": text}


def call_block(call: Call) -> Object:
    return {"type": "toolCall", "id": call.id, "name": call.name, "arguments": call.arguments}


class Run:
    def __init__(self, out: Stream, dice: Dice) -> None:
        self.out = out
        self.dice = dice
        self.messages: list[Object] = []

    def emit(self, kind: str, **fields: Any) -> None:
        self.out.jsonl({"type": kind, **fields})

    def start_message(self, role: str, **fields: Any) -> Object:
        message = {"role": role, **fields, "timestamp": 1_760_000_000_000 + 15 * self.out.events}
        self.emit("message_start", message=message)
        return message

    def end_message(self, message: Object) -> Object:
        self.emit("message_end", message=message)
        self.messages.append(message)
        return message

    def assistant(self, text: str, calls: list[Call]) -> Object:
        """Stream a message. Its usage is zero until the blocks end, which they do together."""
        spent = usage(0, 0)

        def update(kind: str, index: int, **fields: Any) -> None:
            event = {"type": kind, "contentIndex": index, **fields}
            self.emit("message_update", usage=spent, assistantMessageEvent=event)

        first = self.out.events
        message = self.start_message(
            "assistant", content=[], **MODEL, usage=spent, stopReason="pending"
        )
        update("text_start", 0)
        for delta in deltas(self.dice, text):
            update("text_delta", 0, delta=delta)
        indexes = {call: index for index, call in enumerate(calls, 1)}
        for call, index in indexes.items():
            update("toolcall_start", index, id=call.id, toolName=call.name)
        for call, piece in interleave(self.dice, calls):
            if piece is not None:
                update("toolcall_delta", indexes[call], delta=piece)
        spent = usage(self.dice.between(200, 20_000), self.out.events - first)
        update("text_end", 0, content=text)
        for call, index in indexes.items():
            update("toolcall_end", index, toolCall=call_block(call))
            self.out.expect_text(call.text)
        content = [text_block(text), *map(call_block, calls)]
        message.update(content=content, usage=spent, stopReason="toolUse" if calls else "stop")
        return self.end_message(message)

    def execute(self, call: Call) -> Object:
        """Stream a started call to its end, and return the fields of its toolResult message."""
        tool = {"toolCallId": call.id, "toolName": call.name}
        output = prose(self.dice, 2, 60)
        if call.name == "bash":
            running = {**tool, "args": call.arguments}
            self.emit("tool_execution_update", **running, partialResult={"content": []})
            for output in snapshots(self.dice, self.dice.size(200, 10_000)):
                partial = {"content": [text_block(output)], "details": {}}
                self.emit("tool_execution_update", **running, partialResult=partial)
            self.out.outputs.add(output)
        result = {"content": [text_block(output)]}
        self.emit("tool_execution_end", **tool, result=result, isError=False)
        return {**tool, **result, "isError": False}

    def turn(self, calls: list[Call]) -> None:
        message = self.assistant(prose(self.dice, 5, 120), calls)
        for call in calls:
            self.emit(
                "tool_execution_start", toolCallId=call.id, toolName=call.name, args=call.arguments
            )
        ended = [self.execute(call) for call in calls]
        results = [self.end_message(self.start_message("toolResult", **fields)) for fields in ended]
        self.emit("turn_end", message=message, toolResults=results)

    def write(self) -> None:
        dice = self.dice
        self.emit(
            "session",
            version=3,
            id=dice.uuid(),
            timestamp="2025-10-09T08:53:20.000Z",
            cwd="/srv/app",
        )
        self.emit("agent_start")
        self.emit("turn_start")
        self.end_message(self.start_message("system", content="", toolsAdded=TOOLS))
        self.end_message(self.start_message("user", content=[text_block(prose(dice, 5, 20))]))
        for _ in range(dice.between(3, 30)):
            self.turn(structured_calls(dice))
            self.emit("turn_start")
        self.turn([])
        self.emit("agent_end", messages=self.messages, willRetry=False)
        self.emit("agent_settled", aborted=False)


def write(out: Stream, dice: Dice) -> None:
    """Runs of 3 to 30 turns with calls and one without, one after another."""
    while not out.full():
        Run(out, dice).write()
