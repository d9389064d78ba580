"""The proxy beside aimock: answering from what was recorded, and passing streams on."""

import json
import os
import re
import shutil
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from http.client import HTTPConnection
from pathlib import Path

from ..bench import NODE_PEERS, Bench
from ..race import Command, Failure
from ..table import Cells, Table, ratio

AIMOCK = NODE_PEERS / "node_modules/@copilotkit/aimock/dist/cli.js"
PATH = "/v1/chat/completions"
KEY = "sk-bench-0123456789abcdefghij"
HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
CONNECTIONS = 8
SECONDS = 2
STREAMS = 500
CHUNKS = 500
ANSWER = "The forecast calls for light rain in the morning and a clear, cool evening. " * 5

# Gives the command that listens on a port.
Server = Callable[[int], Command]


def body_of(number: int) -> str:
    messages = [
        {"role": "system", "content": "You answer questions about the weather. " * 10},
        {"role": "user", "content": f"What is the weather at station {number:05}?"},
    ]
    return json.dumps({"model": "gpt-4o", "stream": True, "messages": messages})


def word_of(number: int) -> str:
    return f"S{number:05}:"


def agentwire(bench: Bench, tapes: Path, *options: str) -> Server:
    command = [bench.build / "agentwire", "proxy", "--tapes", tapes]
    return lambda port: [*map(str, command), *options, "--listen", str(port)]


def aimock(fixtures: Path, *options: str) -> Server:
    command = [shutil.which("node"), AIMOCK, "--log-level", "silent", "-f", fixtures]
    return lambda port: [*map(str, command), *options, "-p", str(port)]


@contextmanager
def running(server: Server) -> Iterator[tuple[int, int]]:
    """Give the port and the process id, once it listens. It inherits no provider's address."""
    with socket.socket() as held, ExitStack() as stack:
        # The server can bind the port too, and no other process is given it meanwhile.
        held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        held.bind(("127.0.0.1", 0))
        port = held.getsockname()[1]
        quiet = subprocess.DEVNULL
        process = stack.enter_context(
            subprocess.Popen(server(port), env={"LANG": "C"}, stdout=quiet, stderr=quiet)
        )
        try:
            while not accepts(port):
                if process.poll() is not None:
                    raise Failure(f"{server(port)[:2]} did not start")
                time.sleep(0.0005)
            yield port, process.pid
        finally:
            process.terminate()


def accepts(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


# Replaying


def load(bench: Bench, port: int, count: int, seconds: int) -> float:
    # A stride takes a short run through all of the folder, and not only through its start.
    numbers = [i * 7919 % count for i in range(count)]
    requests = "".join(f"{word_of(number)} {body_of(number)}\n" for number in numbers)
    words = [bench.build / "agentwire-http-load", port, min(CONNECTIONS, count), seconds]
    done = subprocess.run(
        list(map(str, words)), input=requests, capture_output=True, text=True, check=False
    )
    if done.returncode:
        raise Failure(done.stderr[:500])
    return float(json.loads(done.stdout)["per_second"])


def first_reply_ms(server: Server, number: int) -> float:
    start = time.perf_counter()
    with running(server) as (port, _):
        client = HTTPConnection("127.0.0.1", port)
        client.request("POST", PATH, body_of(number), {"Content-Type": "application/json"})
        reply = client.getresponse().read().decode()
        elapsed = time.perf_counter() - start
        client.close()
    if word_of(number) not in reply:
        raise Failure(f"the first reply is wrong: {reply[:200]}")
    return elapsed * 1000


def per_second(bench: Bench, servers: Sequence[Server], count: int) -> list[float]:
    """They take turns, so that a busy spell of the machine does not fall on one alone."""
    with ExitStack() as stack:
        ports = [stack.enter_context(running(server))[0] for server in servers]
        rounds = [
            [load(bench, port, count, SECONDS) for port in ports] for _ in range(bench.rounds)
        ]
    return [max(speeds) for speeds in zip(*rounds, strict=True)]


def replaying(count: int, bench: Bench) -> Cells:
    """The tapes are recorded from aimock, so both send the same streams."""
    with tempfile.TemporaryDirectory() as folder:
        fixtures, tapes = Path(folder, "fixtures.json"), Path(folder, "tapes")
        listed = [
            {
                "match": {"userMessage": f"station {n:05}?"},
                "response": {"content": f"{word_of(n)} {ANSWER}"},
            }
            for n in range(count)
        ]
        fixtures.write_text(json.dumps({"fixtures": listed}))
        with running(aimock(fixtures)) as (source, _):
            recorder = agentwire(bench, tapes, "--upstream", f"http://127.0.0.1:{source}")
            with running(recorder) as (port, _):
                load(bench, port, count, 0)
        os.sync()
        servers = agentwire(bench, tapes, "--mode", "replay"), aimock(fixtures)
        ours, theirs = per_second(bench, servers, count)
        our_ms, their_ms = (
            min(first_reply_ms(server, count // 2) for _ in range(3 * bench.rounds))
            for server in servers
        )
    return {
        "agentwire /s": f"{ours:,.0f}",
        "aimock /s": f"{theirs:,.0f}",
        "Ratio": ratio(ours, theirs),
        "agentwire ms": f"{our_ms:.1f}",
        "aimock ms": f"{their_ms:.1f}",
        "Share": f"{our_ms / their_ms:.1%}",
    }


# Recording


def event(delta: dict[str, str], finish: str | None = None) -> bytes:
    choice = {"index": 0, "delta": delta, "finish_reason": finish}
    chunk = {"id": "c", "object": "chat.completion.chunk", "model": "gpt-4o", "choices": [choice]}
    return f"data: {json.dumps(chunk)}\n\n".encode()


def read_until(source: socket.socket, mark: bytes) -> None:
    seen = b""
    while mark not in seen:
        if not (more := source.recv(65536)):
            raise Failure(f"a stream ended before {mark!r}: {seen[-200:]!r}")
        seen += more


def send_chunk(to: socket.socket, data: bytes) -> None:
    to.sendall(b"%x\r\n%b\r\n" % (len(data), data))


def relay(upstream: socket.socket, port: int, streams: int, chunks: int) -> list[float]:
    """Play both ends of streams that are all open at once. Return each chunk's seconds."""
    delays = []
    with ExitStack() as stack:
        ends = []
        for number in range(streams):
            body = body_of(number)
            head = f"POST {PATH} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {KEY}\r\n"
            client = stack.enter_context(socket.create_connection(("127.0.0.1", port), 30))
            client.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
            server = stack.enter_context(upstream.accept()[0])
            server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            read_until(server, b"}]}")
            server.sendall(HEAD)
            ends.append((server, client))
        for number in range(chunks):
            data = event({"content": f"word{number}."})
            time.sleep(0.002)
            for server, client in ends:
                start = time.perf_counter()
                send_chunk(server, data)
                read_until(client, b"word%d." % number)
                delays.append(time.perf_counter() - start)
        for server, client in ends:
            send_chunk(server, event({}, "stop") + b"data: [DONE]\n\n")
            send_chunk(server, b"")
            read_until(client, b"\r\n0\r\n\r\n")
    return delays


def peak_megabytes(process: int) -> float:
    [kilobytes] = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())
    return int(kilobytes) * 1024 / 1e6


def recording(streams: int, chunks: int, bench: Bench) -> Cells:
    cells = {}
    with (
        socket.create_server(("127.0.0.1", 0)) as upstream,
        tempfile.TemporaryDirectory() as folder,
    ):
        upstream.settimeout(30)
        url = f"http://127.0.0.1:{upstream.getsockname()[1]}"
        tapes, fixtures = Path(folder, "tapes"), Path(folder, "fixtures")
        fixtures.mkdir()
        servers: Sequence[tuple[str, Server]] = [
            ("agentwire", agentwire(bench, tapes, "--upstream", url)),
            ("aimock", aimock(fixtures, "--record", "--provider-openai", url)),
        ]
        for name, server in servers:
            with running(server) as (port, process):
                delays = relay(upstream, port, streams, chunks)
                cells[f"{name} ms"] = f"{statistics.median(delays) * 1000:.3f}"
                cells[f"{name} MB"] = f"{peak_megabytes(process):.0f}"
        if len(list(tapes.iterdir())) != streams:
            raise Failure("a tape is missing")
    return cells


TABLES = [
    Table(
        "proxy-replay",
        f"Streamed replies a second over {CONNECTIONS} connections, each checked; and the time from"
        " the start of the server to the end of its first reply.",
        {f"{count}-tapes": partial(replaying, count) for count in (10, 10_000)},
    ),
    Table(
        "proxy-record",
        "While recording: the median time from the upstream's write to the client's read,"
        " and the server's peak memory.",
        {
            "1-stream": partial(recording, 1, CHUNKS),
            f"{STREAMS}-streams": partial(recording, STREAMS, 20),
        },
    ),
]
