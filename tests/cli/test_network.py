"""URLs as input, and the replay server."""

import http.client
import json
import os
import re
import socket
import ssl
import struct
import subprocess
import unittest
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote, urlsplit

from harness import AGENTWIRE, ROOT, Case, agui_call, agui_run, jsonl, run, sse, untimed
from network import answering, replaying

FIXTURE = ROOT / "tests/data/recordings/version-1.jsonl"
STREAM = run("replay", "--speed", "0", FIXTURE).stdout
CALLS = untimed(run("calls", FIXTURE).stdout)


def replay_of(recording):
    return run("replay", "--speed", "0", stdin=recording).stdout.decode()


def asking(url):
    client = socket.create_connection(("127.0.0.1", urlsplit(url).port))
    client.sendall(b"GET / HTTP/1.1\r\nHost: x\r\n\r\n")
    return client


def get(url, headers=None, **more):
    try:
        reply = urllib.request.urlopen(urllib.request.Request(url, headers=headers or {}, **more))
    except urllib.error.HTTPError as refusal:
        reply = refusal
    with reply:
        return reply.status, reply.headers, reply.read()


class Urls(Case):
    def test_headers_and_body_come_from_options_files_and_the_environment(self):
        headers = self.folder / "headers"
        headers.write_bytes(b"\xef\xbb\xbfX-One: 1\r\nX-Two:2\r\n")
        options = ["-H", f"@{headers}", "-H", "X-Three: 3", "--header-env", "X-Four=FOUR"]
        options += ["--bearer-env", "TOKEN", "-X", "PUT", "-d", "@-"]
        with answering(200, STREAM) as (url, requests):
            done = run(
                "calls", *options, url, stdin=b"{}\n", env={**os.environ, "FOUR": "4", "TOKEN": "t"}
            )
        self.assertEqual((done.returncode, done.stdout, done.stderr), (0, CALLS, b""))
        [(request, body)] = requests
        self.assertEqual((request.command, body), ("PUT", b"{}"))
        names = "X-One X-Two X-Three X-Four Authorization Accept Content-Type".split()
        self.assertEqual(
            [request.headers[name] for name in names],
            ["1", "2", "3", "4", "Bearer t", "text/event-stream", "application/json"],
        )

    def test_no_secret_reaches_a_message_or_a_recording(self):
        out = self.folder / "out.jsonl"
        echo = b'{"message":"no to secret1 secret2 secret3"}'
        for status, body, expected in (401, echo, 2), (200, STREAM[:99], 1):
            with answering(status, body) as (url, _):
                target = url.replace("//", "//me:secret1@") + "/a?key=secret2"
                options = ["-H", "X-Key: secret3", "--reconnects", "0", target]
                read = run("calls", *options)
                recorded = run("record", "-o", out, *options)
            self.assertEqual(read.returncode, expected)
            self.assertIn(f"{url}/a".encode(), read.stderr)
            self.assertNotIn(b"secret", read.stderr + recorded.stderr)
            self.assertEqual(out.exists(), status == 200)
        self.assertNotIn("secret", out.read_text())
        self.assertEqual(json.loads(out.read_text().splitlines()[0])["url"], f"{url}/a")

    def test_bad_requests_are_refused_without_quoting_them(self):
        with answering(200, STREAM) as (url, requests):
            for options in (
                ["-H", "secret", url],
                ["-H", "A: secret\r\nB: 1", url],
                ["--bearer-env", "secret", url],
                ["-X", "GET /secret", url],
                [url.replace("http://", "ftp://me:secret@")],
            ):
                done = run("calls", *options)
                self.assertEqual(done.returncode, 2)
                self.assertNotIn(b"secret", done.stderr)
        self.assertEqual(requests, [])

    def test_a_certificate_must_be_trusted_and_name_the_host(self):
        pem, key = self.folder / "cert.pem", self.folder / "key.pem"
        options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test"
        names = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", pem, "-keyout", key]
        subprocess.run(["openssl", *options.split(), *names], check=True, capture_output=True)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(pem, key)
        with answering(200, STREAM, tls) as (url, requests):
            for arguments in [url], ["--cacert", pem, url.replace("127.0.0.1", "localhost")]:
                done = run("calls", *arguments)
                self.assertEqual(done.returncode, 2)
                self.assertIn(b"certificate", done.stderr)
            self.assertEqual(requests, [])
            self.assertEqual(run("calls", "--cacert", pem, url).stdout, CALLS)

    def test_a_stall_times_out(self):
        with replaying("--stall-after", "0", FIXTURE) as (url, _):
            done = run("calls", "--idle-timeout", "0.2", "--reconnects", "0", url)
        self.assertEqual(done.returncode, 2)
        self.assertIn(b"sent nothing for 0.2 s", done.stderr)

    def test_429_and_cuts_are_got_through(self):
        faults = ["--fail", "429", "--retry-after", "1", "--cut-after", "250"]
        with replaying(*faults, FIXTURE) as (url, _):
            done = run("calls", url)
        self.assertEqual((done.returncode, done.stdout), (0, CALLS))
        self.assertIn(b"HTTP 429: a planned failure; trying again in 1.", done.stderr)

    def test_a_broken_connection_is_recorded_as_such(self):
        out = self.folder / "out.jsonl"
        with replaying("--cut-after", "100", FIXTURE) as (url, _):
            self.assertEqual(run("record", "-o", out, url).returncode, 2)
        done = run("replay", out)
        self.assertEqual((done.returncode, done.stdout), (1, STREAM[:100]))
        with replaying(out) as (url, _), self.assertRaises(http.client.IncompleteRead):
            get(url)

    def test_the_ordinary_start_loads_no_network_library(self):
        libraries = subprocess.run(["ldd", AGENTWIRE], capture_output=True, text=True).stdout
        self.assertIn("libc.so", libraries)
        self.assertNotRegex(libraries, "curl|microhttpd|ssl|tls")


class Echoes(Case):
    KEY = "sk-9fQ2/x7Lm+Vb4Rt8Zc1Hn6Wd"

    def ask(self, stream, command, *options):
        with answering(200, stream.encode()) as (url, _):
            return run(*command, *(option.replace("URL", url) for option in options))

    def test_a_credential_from_anywhere_stays_out_of_stderr_and_the_recording(self):
        stream = sse([agui_run()[0], {"type": "RUN_ERROR", "message": f"{self.KEY} of acme-corp"}])
        hidden = "*" * len(self.KEY) + " of acme-corp"
        for options in (
            ["-H", f"Authorization: Bearer {self.KEY}", "-H", "X-Tenant: acme-corp", "URL"],
            [f"URL/?tenant=acme-corp&key={quote(self.KEY, safe='')}"],
            ["-d", json.dumps({"tenant": "acme-corp", "llm": {"apiKey": self.KEY}}), "URL"],
            ["-d", "tenant=acme-corp", "-d", f"client_secret={quote(self.KEY)}", "URL"],
        ):
            with self.subTest(options):
                self.assertIn(hidden, self.ask(stream, ["calls"], *options).stderr.decode())
                recorded = self.ask(stream, ["record", "-o", "-"], *options)
                self.assertIn(hidden, recorded.stdout.decode())
                self.assertIn(b"repeats a credential", recorded.stderr)

    def test_a_result_keeps_what_its_recording_hides(self):
        stream = sse(agui_run(*agui_call("a", "f", '["', self.KEY[:4], self.KEY[4:], '"]')))
        options = "-H", f"X-Api-Key: {self.KEY}", "URL"
        live = self.ask(stream, ["calls"], *options)
        self.assertEqual(json.loads(live.stdout)["arguments"], [self.KEY])
        later = run("calls", stdin=self.ask(stream, ["record", "-o", "-"], *options).stdout)
        self.assertEqual(json.loads(later.stdout)["arguments"], ["*" * len(self.KEY)])

    def test_a_placeholder_is_no_credential(self):
        stream = sse(agui_run(*agui_call("a", "ollama", "{}")))
        done = self.ask(stream, ["record", "-o", "-"], "-H", "Authorization: Bearer ollama", "URL")
        self.assertEqual((replay_of(done.stdout), done.stderr), (stream, b""))

    def test_the_log_hides_the_credentials_of_a_body(self):
        kept = {"max_tokens": 5, "key": "a", "properties": {"password": {"type": "string"}}}
        bodies = [
            ({**kept, "api_key": "@"}, "[redacted]"),
            ({"a": [{"credentials": {"b": ["@"]}}], "headers": {"X-Key": "@"}}, "[redacted]"),
            ({"env": [{"name": "GITHUB_TOKEN", "value": "@"}]}, "[redacted]"),
            ({"url": "https://@@h/?a=1&key=@&b=2", "text": "use Bearer @ now"}, "[redacted]"),
            ({"arguments": '{"accessToken": "@", "n": 1}'}, "[redacted]"),
            ("a=1&password=@&b=2", "[redacted]"),
            ('{"api_key":"@","cut', "[redacted]"),
            ({"text": "my key is @."}, "*" * len(self.KEY)),
        ]
        for body, mark in bodies:
            text = body if isinstance(body, str) else json.dumps(body)
            secret = self.KEY if "*" in mark else "hunter"
            sent, shown = (re.sub("@(@?)", rf"{fill}\1", text) for fill in (secret, mark))
            with self.subTest(text), replaying("--log", "-", FIXTURE) as (url, server):
                get(url, {"X-Api-Key": self.KEY}, data=sent.encode())
                line = json.loads(server.stdout.readline())
                self.assertEqual(line.get("body_text") or json.dumps(line["body"]), shown)


class Server(Case):
    def test_files_answer_in_turn_with_their_content_types(self):
        event = b'{"type":"RUN_STARTED","threadId":"t","runId":"r"}'
        lines = b'{"version":1,"type":"session_start","session_id":"1"}\n'
        files = [FIXTURE, self.write("ag-ui", event + b"\n"), self.write("niminal", lines)]
        with replaying("--once", *files) as (url, server):
            get(url, method="HEAD")
            replies = [get(f"{url}/any", data=b"{}") for _ in files]
            self.assertEqual(server.wait(timeout=60), 0)
        self.assertEqual(
            [(headers["Content-Type"], body) for _, headers, body in replies],
            [
                ("text/event-stream", STREAM),
                ("text/event-stream", b"data: " + event + b"\n\n"),
                ("application/x-ndjson", lines),
            ],
        )

    def test_any_layout_of_json_keeps_its_calls(self):
        events = agui_run(*agui_call("a", "f", "[1]"))
        for text, content_type in [
            ("".join(json.dumps(event, indent=2) + "\n" for event in events), "text/event-stream"),
            ("".join(map(json.dumps, events)), "application/x-ndjson"),
            (jsonl(events[:1]) + sse(events[1:]), "application/x-ndjson"),
        ]:
            with self.subTest(text), replaying(self.write("run", text)) as (url, _):
                done = run("calls", url)
                self.assertEqual((done.returncode, json.loads(done.stdout)["arguments"]), (0, [1]))
                self.assertEqual(get(url)[1]["Content-Type"], content_type)

    def test_last_event_id_resumes(self):
        with replaying(FIXTURE) as (url, _):
            rest = STREAM[STREAM.index(b"id: 4") :]
            self.assertEqual(get(url, {"Last-Event-ID": "3"})[2], rest)
            self.assertEqual(get(url, {"Last-Event-ID": "5"})[0], 204)
            self.assertEqual(get(url, {"Last-Event-ID": "other"})[2], STREAM)

    def test_a_cut_client_resumes_its_own_file(self):
        with replaying("--cut-after-events", "3", FIXTURE, self.write("next", b"x")) as (url, _):
            self.assertEqual(run("calls", url).stdout, CALLS)
            self.assertEqual(get(url)[2], b"x")

    def test_many_clients_are_served_while_others_leave(self):
        with replaying("--chunk", "random", FIXTURE) as (url, _):
            for _ in range(5):
                with asking(url) as leaver:
                    leaver.recv(1)
                    leaver.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            with ThreadPoolExecutor(20) as pool:
                self.assertEqual({body for _, _, body in pool.map(get, [url] * 20)}, {STREAM})

    def test_a_client_that_leaves_ends_its_stall(self):
        with replaying("--once", "--stall-after-events", "1", FIXTURE) as (url, server):
            with urllib.request.urlopen(url) as reply:
                self.assertEqual(reply.readline(), b"id: 1\n")
            self.assertEqual(server.wait(timeout=60), 0)

    def test_a_client_that_has_shut_down_its_side_gets_everything(self):
        for pause in ["--delay", "10"], ["--stall-after-events", "1", "--stall", "1500"]:
            with replaying("--speed", "0", *pause, FIXTURE) as (url, _), asking(url) as client:
                client.shutdown(socket.SHUT_WR)
                with http.client.HTTPResponse(client) as reply:
                    reply.begin()
                    self.assertEqual(reply.read(), STREAM)

    def test_a_whole_reply_is_served_as_json(self):
        choice = {"index": 0, "finish_reason": "stop"}
        gemini = {"candidates": [{"content": {"parts": [{"text": "a"}]}, "finishReason": "STOP"}]}
        for reply, query, content_type in [
            ({"choices": [{**choice, "message": {"content": "a"}}]}, "", "application/json"),
            ({"choices": [{**choice, "delta": {"content": "a"}}]}, "", "text/event-stream"),
            ({"data": [{"embedding": [0.5]}]}, "", "application/json"),
            (gemini, "", "application/json"),
            (gemini, "?alt=sse", "text/event-stream"),
        ]:
            text = json.dumps(reply, indent=2)
            with self.subTest(text), replaying(self.write("reply", text)) as (url, _):
                _, headers, body = get(f"{url}/{query}")
                self.assertEqual(headers["Content-Type"], content_type)
                self.assertEqual(body.decode() == text, content_type == "application/json")

    def test_stalled_clients_do_not_each_hold_a_large_event(self):
        def resident_kib(server):
            status = Path(f"/proc/{server.pid}/status").read_text()
            return int(re.search(r"VmRSS:\s*(\d+)", status)[1])

        events = agui_run(*agui_call("a", "f", json.dumps("é" * 1_000_000)))
        with replaying(self.write("run", jsonl(events))) as (url, server), ExitStack() as stack:
            self.assertEqual(get(url)[2].decode(), sse(events))
            before = resident_kib(server)
            for _ in range(10):
                stack.enter_context(asking(url)).recv(20_000, socket.MSG_WAITALL)
            self.assertLess(resident_kib(server) - before, 20_000)

    def test_a_large_event_changes_no_fault_and_no_resuming(self):
        events = [f"id: {n}\ndata: {'é' * size}\n\n" for n, size in enumerate([1, 300_000, 1])]
        file = self.write("run", "".join(events))
        with replaying("--delay", "1", "--cut-after-events", "2", file) as (url, _):
            with self.assertRaises(http.client.IncompleteRead) as cut:
                get(url)
            self.assertEqual(cut.exception.partial.decode(), "".join(events[:2]))
            self.assertEqual(get(url, {"Last-Event-ID": "1"})[2].decode(), events[2])

    def test_cors_is_off_unless_asked_for(self):
        asks = {"Access-Control-Request-Headers": "authorization"}
        for options, allowed in ([], None), (["--cors"], "*"):
            with replaying(*options, FIXTURE) as (url, _):
                preflight = get(url, asks, method="OPTIONS")[1]
                self.assertEqual(get(url)[1]["Access-Control-Allow-Origin"], allowed)
        self.assertEqual(preflight["Access-Control-Allow-Headers"], "authorization")

    def test_the_log_has_the_requests_without_their_secrets(self):
        log = self.folder / "log"
        secrets = dict.fromkeys(["Authorization", "Cookie", "X-Goog-Api-Key"], "secret")
        with replaying("--log", log, "--fail", "500", FIXTURE) as (url, _):
            get(f"{url}/a?key=secret", {**secrets, "X-Case": "7"}, data=b'{\n"n": 1}')
            get(url, data=b"a=\xff")
        self.assertNotIn("secret", log.read_text())
        first, second = map(json.loads, log.read_text().splitlines())
        self.assertEqual((first["path"], first["body"], first["status"]), ("/a", {"n": 1}, 500))
        self.assertEqual(first["headers"]["x-case"], "7")
        self.assertEqual((second["body_text"], second["file"]), ("a=\ufffd", str(FIXTURE)))

    def test_trouble_is_reported_before_a_url_is_printed(self):
        with replaying(FIXTURE) as (url, _):
            for address, file in (urlsplit(url).netloc, FIXTURE), ("70000", FIXTURE), ("0", ROOT):
                done = run("replay", "--listen", address, file)
                self.assertEqual((done.returncode, done.stdout), (2, b""))


if __name__ == "__main__":
    unittest.main()
