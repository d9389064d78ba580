"""Binary frames, made and taken apart without the library."""

import json
import struct
import zlib
from base64 import b64encode


def header(name, value, kind=7):
    data = value.encode() if isinstance(value, str) else value
    size = struct.pack(">H", len(data)) if kind in (6, 7) else b""
    return bytes([len(name)]) + name.encode() + bytes([kind]) + size + data


def with_crc(data):
    return data + struct.pack(">I", zlib.crc32(data))


def prelude(total, headers):
    return with_crc(struct.pack(">II", total, headers))


def message(headers, payload):
    data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    return with_crc(prelude(16 + len(headers) + len(data), len(headers)) + headers + data)


def event(name, payload, kind="event"):
    names = header(f":{kind}-type", name) + header(":content-type", "application/json")
    return message(names + header(":message-type", kind), payload)


def converse(records):
    return [event(*next(iter(record.items()))) for record in records]


def invoke(records):
    encoded = (b64encode(json.dumps(record).encode()).decode() for record in records)
    return [event("chunk", {"bytes": text, "p": "abc"}) for text in encoded]


def split_eventstream(stream):
    """The frames, whose lengths and checksums must be right."""
    frames = []
    while stream:
        frame, stream = (
            stream[: int.from_bytes(stream[:4], "big")],
            stream[int.from_bytes(stream[:4], "big") :],
        )
        assert frame[:12] == with_crc(frame[:8]) and frame == with_crc(frame[:-4]), frame
        frames.append(frame)
    return frames


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    if isinstance(value, float):
        return varint(number << 3 | 1) + struct.pack("<d", value)
    data = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


def sized(data):
    return struct.pack(">I", len(data)) + data


def proto_event(arm, *fields):
    """For the arms up to 16, whose enum is one less."""
    return sized(field(arm, field(1, field(1, arm - 1) if arm > 1 else b"") + b"".join(fields)))


def split_protobuf(stream):
    frames = []
    while stream:
        end = 4 + int.from_bytes(stream[:4], "big")
        assert end <= len(stream), stream
        frames.append(stream[:end])
        stream = stream[end:]
    return frames
