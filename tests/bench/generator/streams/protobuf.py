"""The events of the AG-UI workloads, in protobuf."""

from ..jsontext import Object
from ..output import Stream

# The arm of each event, and the keys of its strings from field 2 on.
EVENTS = {
    "TEXT_MESSAGE_START": (1, "messageId role"),
    "TEXT_MESSAGE_CONTENT": (2, "messageId delta"),
    "TEXT_MESSAGE_END": (3, "messageId"),
    "TOOL_CALL_START": (4, "toolCallId toolCallName parentMessageId"),
    "TOOL_CALL_ARGS": (5, "toolCallId delta"),
    "TOOL_CALL_END": (6, "toolCallId"),
    "RUN_STARTED": (12, "threadId runId"),
    "RUN_FINISHED": (13, "threadId runId"),
    "TOOL_CALL_RESULT": (22, "subagentRunId messageId toolCallId content role"),
}


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def sized(number: int, data: bytes) -> bytes:
    return varint(number << 3 | 2) + varint(len(data)) + data


def send(out: Stream, event: Object) -> None:
    arm, keys = EVENTS[event["type"]]
    fields = sized(1, b"\x08" + varint(arm - 1) + b"\x10" + varint(event["timestamp"]))
    for number, key in enumerate(keys.split(), 2):
        fields += sized(number, event[key].encode()) if key in event else b""
    message = sized(arm, fields)
    out.events += 1
    out.frame(len(message).to_bytes(4, "big") + message)
