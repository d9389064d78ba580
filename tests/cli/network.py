"""Servers for the tests of URLs, `record` and `replay`. All listen on loopback."""

import json
import os
import socket
import subprocess
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from ssl import SSLContext
from typing import Any

from harness import AGENTWIRE

os.environ["no_proxy"] = "*"


@contextmanager
def replaying(*arguments: str | Path) -> Iterator[tuple[str, subprocess.Popen[str]]]:
    """Give the URL and the process of `agentwire replay --listen`, which must exit cleanly."""
    command: list[str | Path] = [AGENTWIRE, "replay", "--listen", "127.0.0.1:0", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().strip(), server
        finally:
            server.terminate()
    assert server.returncode == 0, f"the server exited with {server.returncode}"


@contextmanager
def answering(
    status: int, body: bytes, tls: SSLContext | None = None
) -> Iterator[tuple[str, list[tuple[BaseHTTPRequestHandler, bytes]]]]:
    """Give the URL of a server with one answer, and the list of its requests and their bodies."""
    requests: list[tuple[BaseHTTPRequestHandler, bytes]] = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            requests.append((self, self.rfile.read(int(self.headers["Content-Length"] or 0))))
            self.send_response_only(status)
            self.send_header("Content-Type", "text/event-stream; charset=utf-8")
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_PUT = do_GET

    with listening(Handler, tls) as url:
        yield url, requests


@dataclass
class Request:
    method: str
    path: str
    headers: Message
    body: Any


@contextmanager
def serving(
    respond: Callable[[Request], tuple[int, str | Iterable[str | bytes]]],
    tls: SSLContext | None = None,
) -> Iterator[tuple[str, list[Request]]]:
    """The same for a JSON API. `respond` gives a status, and the body whole or in pieces."""
    requests: list[Request] = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"] or 0))
            request = Request(self.command, self.path, self.headers, json.loads(body or "null"))
            requests.append(request)
            status, pieces = respond(request)
            self.send_response_only(status)
            self.end_headers()
            with suppress(ConnectionError):
                for piece in [pieces] if isinstance(pieces, str) else pieces:
                    self.wfile.write(piece.encode() if isinstance(piece, str) else piece)

        do_POST = do_CONNECT = do_GET

    with listening(Handler, tls) as url:
        yield url, requests


@contextmanager
def listening(handler: type[BaseHTTPRequestHandler], tls: SSLContext | None) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def refusing() -> Iterator[str]:
    """Give the URL of a port that is held, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"
