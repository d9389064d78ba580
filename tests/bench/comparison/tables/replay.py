"""The replay server under many clients, and the pace of a replay."""

import asyncio
import json
import re
import subprocess
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from ..bench import Bench
from ..race import Command, Failure
from ..table import Cells, Table

CLIENTS = 200
PACED_EVENTS = 201
PACED_GAP_MS = 10
PACED_SECONDS = (PACED_EVENTS - 1) * PACED_GAP_MS / 1000
TOLERANCE = 0.05


@contextmanager
def serving(bench: Bench, arguments: Sequence[str | Path]) -> Iterator[tuple[int, int]]:
    """Give the server's port and process id."""
    command: Command = [bench.build / "agentwire", "replay", "--listen", "0", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = urlsplit(server.stdout.readline().strip() if server.stdout else "").port
            if not port:
                raise Failure("the replay server did not start")
            yield port, server.pid
        finally:
            server.terminate()


async def receive(reader: asyncio.StreamReader) -> tuple[int, float]:
    """Return the CRC of a chunked body, and the seconds from its first chunk to its last."""
    await reader.readuntil(b"\r\n\r\n")
    crc, times = 0, []
    while size := int(await reader.readline(), 16):
        crc = zlib.crc32(memoryview(await reader.readexactly(size + 2))[:size], crc)
        times.append(time.monotonic())
    return crc, times[-1] - times[0]


async def crowd(port: int, clients: int) -> list[tuple[int, float]]:
    """Connect every client before any of them asks."""
    connections = [await asyncio.open_connection("127.0.0.1", port) for _ in range(clients)]
    for _, writer in connections:
        writer.write(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
    try:
        return await asyncio.gather(*(receive(reader) for reader, _ in connections))
    except (OSError, ValueError, EOFError) as error:
        raise Failure(f"a client lost its reply: {error!r}") from error
    finally:
        for _, writer in connections:
            writer.close()


def serve(
    bench: Bench, arguments: Sequence[str | Path], expected: bytes, clients: int
) -> tuple[Cells, list[float]]:
    with serving(bench, arguments) as (port, pid):
        start = time.monotonic()
        replies = asyncio.run(crowd(port, clients))
        seconds = time.monotonic() - start
        peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]
    if {crc for crc, _ in replies} != {zlib.crc32(expected)}:
        raise Failure("a client received wrong bytes")
    cells = {
        "Clients": str(clients),
        "MB/s": f"{clients * len(expected) / 1e6 / seconds:,.0f}",
        "Server MB": f"{int(peak) * 1024 / 1e6:.0f}",
    }
    return cells, [span for _, span in replies]


def unpaced(as_recording: bool, bench: Bench) -> Cells:
    stream = bench.input("agui-tokens", megabytes=bench.megabytes / 16).path
    served = bench.cache / "replay-unpaced.jsonl" if as_recording else stream
    if as_recording:
        subprocess.run([bench.build / "agentwire", "record", "-fo", served, stream], check=True)
    return serve(bench, ["--speed", "0", served], stream.read_bytes(), CLIENTS)[0]


def paced_file(bench: Bench, as_recording: bool) -> tuple[Path, bytes]:
    times = [i * PACED_GAP_MS for i in range(PACED_EVENTS)]
    events = [f"data: {json.dumps({'type': 'RAW', 'timestamp': ms})}\n\n" for ms in times]
    lines = [
        {"agentwire": "recording", "version": 1},
        *({"us": ms * 1000, "text": text} for ms, text in zip(times, events, strict=True)),
        {"us": times[-1] * 1000, "end": "closed"},
    ]
    path = bench.cache / "replay-paced"
    path.write_text(
        "".join((f"{json.dumps(line)}\n" for line in lines) if as_recording else events)
    )
    return path, "".join(events).encode()


def pace_cell(spans: Sequence[float]) -> Cells:
    error = max((span / PACED_SECONDS - 1 for span in spans), key=abs)
    if abs(error) > TOLERANCE:
        raise Failure(f"the pace is off by {error:+.1%}")
    return {"Pace error": f"{error:+.2%}"}


def paced_over_http(clients: int, bench: Bench) -> Cells:
    path, expected = paced_file(bench, as_recording=True)
    cells, spans = serve(bench, [path], expected, clients)
    return {**cells, "MB/s": "", **pace_cell(spans)}


def paced_to_stdout(as_recording: bool, bench: Bench) -> Cells:
    path, expected = paced_file(bench, as_recording)
    command: Command = [bench.build / "agentwire", "replay", path]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as replay:
        lines = [(line, time.monotonic()) for line in replay.stdout or ()]
    if b"".join(line for line, _ in lines) != expected:
        raise Failure("the replay gave wrong bytes")
    return pace_cell([lines[-1][1] - lines[0][1]])


TABLES = [
    Table(
        "replay",
        "Replays, with every client's bytes checked. The clients share one Python process, which "
        "bounds the throughput. Pace error is the worst client's, over two seconds.",
        {
            "plain-unpaced": partial(unpaced, False),
            "recording-unpaced": partial(unpaced, True),
            "recording-paced-crowd": partial(paced_over_http, CLIENTS),
            "recording-paced": partial(paced_over_http, 1),
            "recording-to-stdout": partial(paced_to_stdout, True),
            "timestamps-to-stdout": partial(paced_to_stdout, False),
        },
    )
]
