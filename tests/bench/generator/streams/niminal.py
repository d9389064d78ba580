"""niminal's JSON lines."""

from typing import Any

from ..calls import bash_arguments, dense_arguments, new_call
from ..dice import Dice
from ..jsontext import compact
from ..output import Stream
from ..text import prose, snapshots


def write(out: Stream, dice: Dice, streams_output: bool) -> None:
    """One turn with a call per step: bash with growing output, or dense whole input."""
    session = dice.uuid()
    name, make = ("bash", bash_arguments) if streams_output else ("upsert_rows", dense_arguments)

    def emit(kind: str, **fields: Any) -> None:
        out.jsonl({"version": 1, "type": kind, "session_id": session, **fields})

    emit("session_start")
    emit("run_start", prompt=prose(dice, 5, 20))
    step = 0
    while not out.full():
        step += 1
        emit("step_start", step=step)
        arguments = make(dice)
        call = new_call(dice, name, compact(arguments))
        tool = {"tool_id": call.id, "tool_name": call.name}
        emit("tool_call", **tool, input=arguments)
        out.expect_value(arguments)
        output = "ok"
        if streams_output:
            for output in snapshots(dice, dice.size(2000, 100_000)):
                emit("tool_output_delta", **tool, delta=output)
            out.outputs.add(output)
        emit("tool_result", **tool, output=output, is_error=False)
        usage = {"input_tokens": dice.between(200, 20_000), "output_tokens": len(call.text) // 4}
        emit("step_end", step=step, usage=usage)
    emit("message", role="assistant", content=prose(dice, 5, 40), final=True)
    emit("run_end")
    emit("session_end", success=True)
