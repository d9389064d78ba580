"""Servers for the tests of URLs, `record` and `replay`. All listen on loopback."""

import os
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from ssl import SSLContext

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

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()
