"""`agentwire proxy`, between clients and upstreams of our own on loopback."""

import base64
import gzip
import http.client
import json
import os
import resource
import signal
import ssl
import subprocess
import sys
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from types import SimpleNamespace
from urllib.parse import urlsplit

from harness import AGENTWIRE, ROOT, Case, json_lines, run, sse
from network import listening, refusing

KEY = "sk-proj-Zq81LmNv20TxKw93RbYe57Hd"
CHAT = "/v1/chat/completions"
# Nothing that could lead a run to a real provider is inherited.
ENV = {k: v for k, v in os.environ.items() if k == "PATH" or k.endswith("SAN_OPTIONS")}
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
TOOLS = [{"type": "function", "function": {"name": "weather", "parameters": SCHEMA}}]


def chunk(delta, finish=None):
    head = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    return sse(
        [{**head, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}]
    ).encode()


def saying(*texts):
    deltas = [chunk({"role": "assistant", "content": text}) for text in texts]
    return [*deltas, chunk({}, "stop"), b"data: [DONE]\n\n"]


def calling(arguments):
    function = {"name": "weather", "arguments": arguments}
    call = {"index": 0, "id": "call_1", "type": "function", "function": function}
    return [
        chunk({"role": "assistant", "tool_calls": [call]}),
        chunk({}, "tool_calls"),
        b"data: [DONE]\n\n",
    ]


def prompt(text, **more):
    return {"model": "m", "messages": [{"role": "user", "content": text}], **more}


def reply(pieces, status=200, **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return status, {"Content-Type": "text/event-stream", **named}, pieces


@contextmanager
def upstream(respond, tls=None):
    """`respond` gives a reply(), in which a piece None drops the connection."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self):
            self.body = self.rfile.read(int(self.headers["Content-Length"] or 0))
            self.close_connection = True
            requests.append(self)
            status, headers, pieces = respond(self)
            has_body = self.command != "HEAD" and status != 204
            self.send_response_only(status)
            for header in [*headers.items(), *[("Transfer-Encoding", "chunked")] * has_body]:
                self.send_header(*header)
            with suppress(ConnectionError):
                self.end_headers()
                for piece in pieces if has_body else []:
                    if piece is None:
                        return
                    self.wfile.write(b"%x\r\n%b\r\n" % (len(piece), piece))
                self.wfile.write(b"0\r\n\r\n" * has_body)

        do_POST = do_HEAD = do_OPTIONS = do_DELETE = do_GET

    with listening(Handler, tls) as url:
        yield url, requests


def in_turn(*replies):
    left = iter(replies)
    return upstream(lambda _: next(left))


def echoing():
    return upstream(lambda request: reply([request.path.encode() + b" " + request.body]))


def connect(url):
    return closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=30))


def encoded(body):
    return json.dumps(body).encode() if isinstance(body, dict) else body


def send(url, body=None, path=CHAT, method="POST", **headers):
    with connect(url) as connection:
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request(method, path, encoded(body), named)
        response = connection.getresponse()
        return SimpleNamespace(
            status=response.status, headers=response.headers, body=response.read()
        )


def python(program):
    """A command that runs `program`, in which post(VARIABLE, path, text) gives a reply."""
    return (
        sys.executable,
        "-c",
        f"""
import os, sys, urllib.request
def post(variable, path, text=""):
    try:
        return urllib.request.urlopen(os.environ[variable] + path, text.encode())
    except urllib.error.HTTPError as error:
        return error
{program}""",
    )


class ProxyCase(Case):
    def setUp(self):
        super().setUp()
        self.tapes = self.folder / "deep" / "tapes"

    def names(self):
        return sorted(path.name for path in self.tapes.glob("*"))

    def contents(self):
        return {name: (self.tapes / name).read_bytes() for name in self.names()}

    @contextmanager
    def proxy(self, *words, status=0, **options):
        """Gives its URL and its process. Afterwards, self.said has its stderr."""
        command = [AGENTWIRE, "proxy", "--tapes", self.tapes, *words]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, text=True, env=ENV, **pipes, **options) as self.process:
            try:
                yield self.process.stdout.readline().strip()
            finally:
                self.process.terminate()
                self.said = self.process.communicate()[1]
        self.assertEqual(self.process.returncode, status, self.said)

    @contextmanager
    def recording(self, server, *words, **options):
        with server as (url, self.asked), self.proxy("--upstream", url, *words, **options) as proxy:
            yield proxy

    def replaying(self, *words, **options):
        return self.proxy("--mode", "replay", *words, **options)

    def record(self, *bodies, words=()):
        with self.recording(echoing(), *words) as url:
            return [send(url, body).body for body in bodies]

    def command(self, *words, **env):
        return run("proxy", "--tapes", self.tapes, *words, env=ENV | env, text=False)


class Matching(ProxyCase):
    def test_a_body_matches_as_a_value_and_a_query_in_any_order(self):
        with self.recording(echoing()) as url:
            first = send(url, b'{"a":1,"b":["\xc3\xa9",100]}', "/x?p=1&q=2").body
        with self.replaying(status=1) as url:
            self.assertEqual(
                send(url, b'{"b": ["\\u00e9", 1e2], "a": 1.0}', "/x?q=2&p=1").body, first
            )
            for other in [
                (b'{"a":1,"b":[100,"\xc3\xa9"]}', "/x?p=1&q=2"),
                (b'{"a":1,"b":["\xc3\xa9",100]}', "/x?p=1"),
            ]:
                self.assertEqual(send(url, *other).status, 404)

    def test_a_miss_names_the_nearest_tape_and_the_pointer(self):
        self.record(
            prompt("Weather in Oslo?"), prompt("Tell me a joke"), prompt("Weather in Oslo?", n=2)
        )
        with self.replaying(status=1) as url:
            miss = send(url, prompt("Weather in Bergen?"))
        message = json.loads(miss.body)["error"]["message"]
        self.assertEqual((miss.status, miss.headers["x-should-retry"]), (404, "false"))
        self.assertRegex(
            message, r"chat-completions-weather-in-oslo-\w{12}\.jsonl, which differs at"
        )
        self.assertIn(
            '/messages/0/content: the tape has "Weather in Oslo?", the request "Weather in Bergen',
            message,
        )
        self.assertIn(message, self.said)

    def test_equal_requests_go_in_order_and_then_the_last_repeats(self):
        replies = [reply([b"wait"], 429, Retry_After="1"), *(reply([b"%d" % n]) for n in range(11))]
        with self.recording(in_turn(*replies)) as url:
            for _ in replies:
                send(url, prompt("hi"))
        with self.replaying() as url:
            answers = [send(url, prompt("hi")) for _ in range(13)]
        self.assertEqual((answers[0].status, answers[0].headers["Retry-After"]), (429, "1"))
        self.assertEqual([int(one.body) for one in answers[1:]], [*range(11), 10])
        with self.replaying("--once", status=1) as url:
            self.assertEqual([send(url, prompt("hi")).status for _ in range(13)][-2:], [200, 404])

    def test_auto_repeats_an_old_tape_unless_that_invites_a_retry(self):
        with self.recording(in_turn(reply([b"busy"], 503))) as url:
            send(url, prompt("hi"))
        with self.recording(in_turn(reply([b"fine"]))) as url:
            self.assertEqual([send(url, prompt("hi")).body for _ in "12"], [b"busy", b"fine"])
        with self.recording(in_turn()) as url:
            self.assertEqual(
                [send(url, prompt("hi")).body for _ in "123"], [b"busy", b"fine", b"fine"]
            )

    def test_ignoring_applies_to_tapes_that_were_recorded_without_it(self):
        old = self.record(*({"rows": [{"at": at, "v": 1}]} for at in (5, 3, 9, 1)))
        with self.replaying("--ignore", "/rows/*/at", "--ignore", "?t", status=1) as url:
            new = [send(url, {"rows": [{"v": 1, "at": 0}]}, CHAT + "?t=7").body for _ in old]
            self.assertEqual(send(url, {"rows": [{"at": 5, "v": 2}]}).status, 404)
        self.assertEqual(new, old)
        self.assertIn("at /rows/0/v", self.said)

    def test_invented_ids_are_left_out_and_no_others(self):
        def bodies(n):
            return [
                {
                    "threadId": n,
                    "runId": n,
                    "messages": [{"id": n, "role": "user", "content": "a"}],
                },
                {"id": n, "trigger": "submit-message", "messages": [{"id": n, "parts": []}]},
                {"id": n, "messages": [{"role": "user", "content": "a"}]},
            ]

        self.record(*bodies("one"))
        with self.replaying(status=1) as url:
            self.assertEqual([send(url, body).status for body in bodies("two")], [200, 200, 404])

    def test_other_bodies_match_by_their_bytes_but_for_a_boundary(self):
        def form(mark, data):
            body = b"--%b\r\n\r\n%b\r\n--%b--\r\n" % (mark, data, mark)
            return {"body": body, "Content_Type": f"multipart/form-data; boundary={mark.decode()}"}

        everything = bytes(range(256))
        with self.recording(in_turn(reply([everything], Content_Type="application/x-odd"))) as url:
            send(url, **form(b"first1", everything))
        self.assertEqual(self.asked[0].body, form(b"first1", everything)["body"])
        with self.replaying(status=1) as url:
            again = send(url, **form(b"second22", everything))
            self.assertEqual(send(url, **form(b"first1", everything[1:])).status, 404)
        self.assertEqual(
            (again.body, again.headers["Content-Type"]), (everything, "application/x-odd")
        )


class Folder(ProxyCase):
    def test_recording_again_keeps_the_names_and_drops_what_is_left_over(self):
        self.record(prompt("a"), prompt("a"), prompt("b"))
        before = self.names()
        self.record(prompt("b"), prompt("a"), prompt("a"), words=["--mode", "record"])
        self.assertEqual((self.names(), len(self.asked)), (before, 3))
        self.record(prompt("a"), words=["--mode", "record"])
        self.assertEqual(self.names(), [name for name in before if "_2" not in name])

    def test_a_tape_follows_its_schema_and_every_command_reads_it(self):
        with self.recording(in_turn(reply(calling('{"city":"Oslo"}'), X_Request_Id="r1"))) as url:
            self.assertEqual(send(url, prompt("hi", tools=TOOLS)).headers["X-Request-Id"], "r1")
        [tape] = self.tapes.iterdir()
        self.assertNotIn("headers", json_lines(tape.read_bytes())[0])
        self.assertEqual(
            run(
                "validate", "--jsonl", "--schema", ROOT / "schemas/recording.schema.json", tape
            ).returncode,
            0,
        )
        [call] = json_lines(run("calls", tape).stdout)
        self.assertEqual(call["arguments"], {"city": "Oslo"})

    def test_a_tape_may_be_renamed_edited_and_saved_with_crlf(self):
        first, second = self.record(prompt("one"), prompt("two"))
        one, two = (self.tapes / name for name in self.names())
        one.rename(self.tapes / "mine.jsonl")
        two.write_bytes(
            b"\xef\xbb\xbf"
            + two.read_bytes().replace(b"\n", b"\r\n").replace(b'"two"', b'"three"', 1)
        )
        (self.tapes / "README.md").write_text("Not a tape.")
        (self.tapes / "old.jsonl").write_bytes(
            (ROOT / "tests/data/recordings/version-1.jsonl").read_bytes()
        )
        with self.replaying("--strict") as url:
            self.assertEqual(
                [send(url, prompt(text)).body for text in ("one", "three")], [first, second]
            )

    def test_recording_again_finds_a_tape_by_what_it_holds(self):
        self.record(prompt("one", at=1))
        self.record(prompt("one", at=2), words=["--mode", "record", "--ignore", "/at"])
        [tape] = self.tapes.iterdir()
        edited = tape.read_bytes().replace(b'"one"', b'"two"', 1)
        tape.write_bytes(edited)
        self.record(prompt("one", at=1), words=["--mode", "record"])
        self.assertEqual((tape.read_bytes(), len(self.names())), (edited, 2))

    def test_a_damaged_tape_is_named_and_never_played(self):
        self.record(prompt("hi"))
        [(name, whole)] = self.contents().items()
        head, piece, end = whole.splitlines(keepends=True)
        for damaged in [
            b"",
            head[:60],
            head + piece,
            head + b"oops\n" + end,
            b"<<<<<<< ours\n" + whole,
        ]:
            (self.tapes / name).write_bytes(damaged)
            with self.subTest(damaged), self.recording(in_turn(), status=2) as url:
                self.assertEqual(send(url, prompt("hi")).status, 500)
            self.assertIn(name, self.said)
        self.record(prompt("hi"), words=["--mode", "record"])
        self.assertEqual(self.names(), [name])

    def test_a_tape_that_is_deleted_meanwhile_is_recorded_again(self):
        self.record(prompt("hi"))
        with self.recording(in_turn(reply([b"new"]))) as url:
            send(url, prompt("hi"))
            [tape] = self.tapes.iterdir()
            tape.unlink()
            self.assertEqual(send(url, prompt("hi")).body, b"new")
        self.assertEqual(self.names(), [tape.name])

    def test_processes_share_a_folder_and_lose_nothing(self):
        together = threading.Barrier(6)

        def respond(request):
            if request.body == b"same":
                together.wait(30)
            return reply([b"%d" % request.client_address[1]])

        def one(n):
            program = python(
                f"for t in 'same', 'own {n}': print(int(post('AGENTWIRE_URL', '/', t).read()))"
            )
            return self.command("--upstream", url, "--", *program).stdout.split()

        with upstream(respond) as (url, _), ThreadPoolExecutor(6) as pool:
            seen = list(pool.map(one, range(6)))
        with self.replaying("--strict") as url:
            self.assertCountEqual(
                [send(url, b"same", "/").body for _ in seen], [same for same, _ in seen]
            )
            self.assertEqual(
                [send(url, b"own %d" % n, "/").body for n in range(6)], [own for _, own in seen]
            )

    def test_no_failure_loses_an_old_tape(self):
        def fill_disk():
            resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

        self.record(prompt("hi"))
        before = self.contents()
        big = [b"x" * 3000] * 3
        with self.recording(
            in_turn(reply(big)), "--mode", "record", status=2, preexec_fn=fill_disk
        ) as url:
            self.assertEqual(send(url, prompt("hi")).body, b"".join(big))
        with self.recording(in_turn(reply([b"half", None])), "--mode", "record", status=1) as url:
            self.assertRaises(http.client.IncompleteRead, send, url, prompt("hi"))
        with (
            refusing() as gone,
            self.proxy("--upstream", gone, "--mode", "record", status=1) as url,
        ):
            self.assertEqual(send(url, prompt("hi")).status, 502)
        for number, status in (signal.SIGTERM, 0), (signal.SIGKILL, -9):
            stalled = upstream(lambda request: reply(stall_after([b"half"], request)))
            with (
                self.recording(stalled, "--mode", "record", status=status) as url,
                connect(url) as client,
            ):
                client.request("POST", CHAT, encoded(prompt("hi")))
                client.getresponse().read(4)
                self.process.send_signal(number)
                self.process.wait(30)
        self.assertEqual(self.contents(), before)


class Failures(ProxyCase):
    ASKS = "sys.exit(all(post('AGENTWIRE_URL', '/').status != 200 for _ in range({tries})))"

    def ask(self, *statuses, words=(), tries=1):
        """Runs a test that passes if one of its tries does. Gives the exit status."""
        with in_turn(*(reply([b"x"], status) for status in statuses)) as (url, asked):
            program = python(self.ASKS.format(tries=tries))
            done = self.command("--upstream", url, *words, "--", *program)
        self.assertEqual(len(asked), len(statuses))
        return done.returncode

    def statuses(self):
        return [json_lines(tape)[0]["status"] for tape in self.contents().values()]

    def test_a_failure_replaces_no_other_reply(self):
        with self.recording(in_turn(reply(saying("a")))) as url:
            send(url)
        before = self.contents()
        overloaded = b'data: {"error":{"message":"overloaded"}}\n\n'
        for failure in [
            *(reply([b"no"], status) for status in (400, 401, 429, 500)),
            reply(saying("b")[:1]),
            reply([saying("b")[0], overloaded]),
        ]:
            with self.recording(in_turn(failure), "--mode", "record", status=1) as url:
                self.assertEqual(send(url).body, b"".join(failure[2]))
            self.assertEqual(self.contents(), before)

    def test_a_retry_is_recorded_again_and_not_lost(self):
        again = "--mode", "record"
        self.assertEqual(self.ask(429, 200, tries=2), 0)
        self.assertEqual(
            (self.ask(429, 200, words=again, tries=2), self.statuses()), (0, [429, 200])
        )
        with self.recording(in_turn(reply([b"x"], 429)), *again) as url:
            send(url, b"", "/")
        self.assertEqual(self.statuses(), [429, 200])
        self.assertEqual(self.ask(503, 200, words=again, tries=2), 0)
        self.assertEqual(self.statuses()[0], 200)

    def test_what_failed_a_test_is_asked_again(self):
        self.assertEqual(self.ask(429, 429, 429, tries=3), 1)
        self.assertEqual(self.ask(words=["--mode", "replay", "--strict"], tries=3), 1)
        self.assertEqual(self.ask(401, tries=1), 1)
        self.assertEqual((self.ask(200, tries=3), self.statuses()), (0, [200]))
        self.assertEqual(self.ask(), 0)

    def test_a_failure_that_a_test_expects_stays(self):
        with in_turn(reply([b"no"], 401)) as (url, asked):
            for _ in "12":
                done = self.command("--upstream", url, "--", *python("post('AGENTWIRE_URL', '/')"))
                self.assertEqual((done.returncode, len(asked)), (0, 1))

    def test_without_a_test_a_refused_key_is_tried_again(self):
        with self.recording(in_turn(reply([b"no"], 401))) as url:
            send(url)
        with refusing() as gone, self.proxy("--upstream", gone) as url:
            self.assertEqual(send(url).body, b"no")
        with self.recording(in_turn(reply([b"yes"]))) as url:
            send(url)
        self.assertEqual(self.statuses(), [200])


def stall_after(pieces, request, hung_up=None):
    yield from pieces
    request.rfile.read(1)
    if hung_up:
        hung_up.set()
    yield None


class Relaying(ProxyCase):
    def test_each_piece_is_passed_on_before_the_next_exists(self):
        was_read = threading.Semaphore(0)

        def pieces():
            for piece in b"one", b"two":
                self.assertTrue(was_read.acquire(timeout=30))
                yield piece

        with self.recording(in_turn(reply(pieces()))) as url, connect(url) as client:
            client.request("GET", "/")
            response = client.getresponse()
            for piece in b"one", b"two":
                was_read.release()
                self.assertEqual(response.read(3), piece)
            response.read()

    def test_a_client_that_does_not_read_holds_the_upstream_back(self):
        blocked = threading.Event()

        def flood(request):
            request.connection.settimeout(0.5)
            with suppress(TimeoutError):
                request.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
                for _ in range(1000):
                    request.wfile.write(b"x" * 100_000)
                return reply([])
            blocked.set()
            return reply([None])

        with self.recording(upstream(flood)) as url, connect(url) as client:
            client.request("GET", "/")
            self.assertTrue(blocked.wait(30))

    def test_a_hang_up_ends_the_upstream_request_and_keeps_only_a_whole_reply(self):
        for pieces, tapes in (saying("a")[:1], 0), (saying("a"), 1):
            ended = threading.Event()
            server = upstream(lambda request, p=pieces, e=ended: reply(stall_after(p, request, e)))
            with self.recording(server) as url:
                with connect(url) as client:
                    client.request("POST", CHAT, b"{}")
                    client.getresponse().read(len(b"".join(pieces)))
                self.assertTrue(ended.wait(30))
            self.assertEqual(len(self.names()), tapes)
        with self.replaying() as url:
            self.assertEqual(send(url, b"{}").body, b"".join(saying("a")))

    def test_a_test_that_passes_by_hanging_up_replays(self):
        program = "print(post('AGENTWIRE_URL', '/').read(4))"
        with upstream(lambda request: reply(stall_after([b"half"], request))) as (url, _):
            self.command("--upstream", url, "--", *python(program + "; sys.exit(1)"))
            self.assertEqual(self.names(), [])
            self.command("--upstream", url, "--", *python(program))
        done = self.command("--mode", "replay", "--", *python(program))
        self.assertEqual((done.returncode, done.stdout), (0, b"b'half'\n"))

    def test_a_reply_that_broke_breaks_again(self):
        for proxy in self.recording(in_turn(reply([b"half", None]))), self.replaying():
            with proxy as url, self.assertRaises(http.client.IncompleteRead) as raised:
                send(url)
            self.assertEqual(raised.exception.partial, b"half")

    def test_large_and_compressed_replies_are_stored_decoded(self):
        text = b"".join(b"line %d\n" % n for n in range(300_000))
        for proxy in (
            self.recording(in_turn(reply([gzip.compress(text)], Content_Encoding="gzip"))),
            self.replaying(),
        ):
            with proxy as url:
                got = send(url, Accept_Encoding="gzip")
            self.assertTrue(got.body == text)
            self.assertIsNone(got.headers["Content-Encoding"])

    def test_tls_is_verified_and_a_burst_comes_through_whole(self):
        pem = self.folder / "server.pem"
        subject = "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"
        key = "-newkey", "ed25519", "-nodes", "-keyout", pem
        run("req", "-x509", *key, *subject, "-out", pem, program="openssl")
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(pem)
        burst = b"".join(saying(*map(str, range(500))))
        was_read = threading.Event()

        def pieces():
            yield burst
            self.assertTrue(was_read.wait(30))

        with upstream(lambda _: reply(pieces()), tls) as (base, asked):
            with self.proxy("--upstream", base, status=1) as url:
                self.assertEqual((send(url).status, asked), (502, []))
            with self.proxy("--upstream", base, "--cacert", pem) as url, connect(url) as client:
                client.request("POST", CHAT)
                response = client.getresponse()
                self.assertTrue(response.read(len(burst)) == burst)
                was_read.set()
                response.read()

    def test_one_connection_carries_every_kind_of_request(self):
        def respond(request):
            return reply(
                [request.body + b"."], 204 if request.command in ("DELETE", "OPTIONS") else 200
            )

        for proxy in (
            self.recording(upstream(respond)),
            self.replaying("--strict"),
            self.replaying("--chunk", "1"),
        ):
            with proxy as url, connect(url) as client:
                client.connect()
                first, seen = client.sock, []
                for method, body, headers in [
                    ("HEAD", None, {}),
                    ("OPTIONS", None, {}),
                    ("DELETE", None, {}),
                    ("POST", iter([b"in ", b"chunks"]), {}),
                    ("POST", b"expected", {"Expect": "100-continue"}),
                    ("GET", None, {}),
                ]:
                    client.request(method, "/", body, headers)
                    response = client.getresponse()
                    seen.append((response.status, response.read()))
                self.assertIs(client.sock, first)
            self.assertEqual(
                seen,
                [
                    (200, b""),
                    (204, b""),
                    (204, b""),
                    (200, b"in chunks."),
                    (200, b"expected."),
                    (200, b"."),
                ],
            )

    def test_a_body_past_the_limit_is_refused_before_it_is_sent(self):
        with self.recording(in_turn(), status=1) as url:
            self.assertEqual(send(url, b"", Content_Length=str(2**26 + 1)).status, 413)
            self.assertEqual(send(url, iter([b"x" * 2**20] * 65)).status, 413)

    def test_only_the_upstream_is_ever_asked(self):
        with echoing() as (other, strays):
            host = urlsplit(other).netloc

            def respond(request):
                places = {"/base/away": f"{other}/x?sig=abc", "/base/near": "/base/new?a=1"}
                return reply([b"moved"], 307, Location=places.get(request.path, "new"))

            with (
                upstream(respond) as (base, asked),
                self.proxy("--upstream", base + "/base/", status=1) as url,
            ):
                send(url, path=f"{other}/a", Host=host)
                send(url, path=f"//{host}/b")
                self.assertEqual(
                    [send(url, path=path).status for path in (f"@{host}/", "/%2e%2e/c")], [400, 400]
                )
                self.assertEqual(send(url, path="/away").headers["Location"], f"{other}/x?sig=abc")
                self.assertEqual(send(url, path="/near").headers["Location"], "/new?a=1")
        self.assertEqual(
            [one.path for one in asked], ["/base/a", f"/base//{host}/b", "/base/away", "/base/near"]
        )
        self.assertEqual(urlsplit(url).hostname, "127.0.0.1")
        self.assertEqual((strays, asked[0].headers["Host"]), ([], urlsplit(base).netloc))
        self.assertNotIn(b"sig=abc", b"".join(self.contents().values()))

    def test_a_tape_that_pauses_holds_up_neither_another_nor_the_end(self):
        with self.recording(in_turn(reply([b"a"]), reply([b"b"]))) as url:
            send(url, prompt("long")), send(url, prompt("short"))
        for tape, us in zip(sorted(self.tapes.iterdir()), (10**10, 50_000), strict=True):
            head, piece, end = json_lines(tape.read_bytes())
            lines = {**head, "paced": True}, piece, {**piece, "us": us}, {**end, "us": us}
            tape.write_text("".join(json.dumps(line) + "\n" for line in lines))
        with self.replaying() as url, connect(url) as client:
            client.request("POST", CHAT, encoded(prompt("long")))
            self.assertEqual(client.getresponse().read(1), b"a")
            self.assertEqual(send(url, prompt("short")).body, b"bb")

    def test_a_tape_takes_faults(self):
        pieces = saying("a", "b")
        with self.recording(in_turn(reply(pieces))) as url:
            send(url)
        with self.replaying("--fail", "429", "--cut-after-events", "2", "--chunk", "random") as url:
            self.assertEqual(send(url).status, 429)
            with self.assertRaises(http.client.IncompleteRead) as raised:
                send(url)
        self.assertEqual(raised.exception.partial, b"".join(pieces[:2]))


class Secrets(ProxyCase):
    def assert_hidden(self, *secrets):
        stored = self.said + "".join(self.names()) + b"".join(self.contents().values()).decode()
        for secret in secrets:
            for at in range(len(secret) - 5):
                self.assertNotIn(secret[at : at + 6], stored)

    def test_no_credential_is_stored_and_the_tapes_match_without_one(self):
        in_query, in_body = "AIzaSyD4fGh7JkL0pQw2ErT5", "b0dyT0ken9XcVb3NmAs6"
        echo = saying("It is ", KEY[:2], KEY[2:13], KEY[13:], f" {in_query} {in_body}")
        split = [part for piece in echo for part in (piece[:-75], piece[-75:]) if part]

        def converse(url, key, query, token):
            def turn(body):
                return send(
                    url, {**body, "api_key": token}, CHAT + query, Authorization=f"Bearer {key}"
                )

            said = run("text", stdin=turn(prompt("Say it")).body).stdout.decode()
            return said, turn(prompt(f"You said {said}")).body

        with self.recording(
            in_turn(reply(split, Set_Cookie=f"k={KEY}"), reply([b"ok"])), "--show"
        ) as url:
            said, _ = converse(url, KEY, f"?key={in_query}", in_body)
        self.assertIn(KEY, said)
        self.assertEqual(self.asked[0].headers["Authorization"], f"Bearer {KEY}")
        self.assert_hidden(KEY, in_query, in_body)
        with self.replaying("--strict") as url:
            said, second = converse(url, "none", "", "x")
        self.assertRegex(said, r"^It is \*+ \*+ \*+\n$")
        self.assertEqual(second, b"ok")

    def test_a_scrubbed_tape_matches_whatever_stands_for_the_secret(self):
        scrub = ["--scrub", r"ACCT-\d+"]
        self.record(prompt("Close ACCT-8837261 now"), words=scrub)
        self.assert_hidden("ACCT-8837261")
        for words, text in (
            (scrub, "Close ACCT-1 now"),
            ([], "Close ACCT-8837261 now"),
            ([], "Close it now"),
        ):
            with self.replaying(*words) as url:
                self.assertEqual(send(url, prompt(text)).status, 200)
        with self.replaying(status=1) as url:
            self.assertEqual(send(url, prompt("Open ACCT-8837261 now")).status, 404)
        self.assert_hidden("ACCT-8837261")

    def test_the_key_of_another_provider_is_hidden_too(self):
        program = python(
            "post('AGENTWIRE_URL', '/', 'env: ' + os.environ['GEMINI_API_KEY']).read()"
        )
        with echoing() as (url, asked):
            done = self.command("--upstream", url, "--", *program, GEMINI_API_KEY=KEY)
        self.said = done.stderr.decode()
        self.assertEqual((asked[0].body.decode(), len(self.names())), (f"env: {KEY}", 1))
        self.assert_hidden(KEY)

    def test_a_credential_is_hidden_however_it_travels(self):
        basic = base64.b64encode(f"bob:{KEY}".encode()).decode()
        form = f'--b\r\nContent-Disposition: form-data; name="api_key"\r\n\r\n{KEY}\r\n--b--\r\n'
        echo = reply([KEY.encode()])
        moved = reply([KEY.encode()], 302, Location=f"/next?token={KEY}")
        with self.recording(in_turn(echo, echo, moved)) as url:
            send(url, Authorization=f"Basic {basic}")
            send(url, form.encode(), Content_Type="multipart/form-data; boundary=b")
            send(url)
        self.assertEqual(len(self.names()), 3)
        self.assert_hidden(KEY)

    def test_a_compressed_request_is_stored_decoded_or_not_at_all(self):
        packed = gzip.compress(encoded(prompt("hi", api_key=KEY)))
        with self.recording(in_turn(reply([b"gzip"]), reply([b"other"]))) as url:
            send(url, packed, Content_Encoding="gzip")
            send(url, KEY.encode(), Content_Encoding="x-other")
        self.assertEqual(self.asked[0].body, packed)
        self.assert_hidden(KEY)
        with self.replaying(status=1) as url:
            self.assertEqual(send(url, prompt("hi", api_key="x")).body, b"gzip")
            self.assertEqual(send(url, KEY.encode(), Content_Encoding="x-other").body, b"other")
            self.assertEqual(
                send(url, KEY.lower().encode(), Content_Encoding="x-other").status, 404
            )

    def test_a_miss_quotes_no_credential(self):
        self.record(prompt("hello"))
        with self.replaying(status=1) as url:
            self.said = send(url, prompt(KEY), f"{CHAT}?key={KEY}", X_Api_Key=KEY).body.decode()
            self.assert_hidden(KEY)
            send(url, prompt(KEY), X_Api_Key=KEY)
        self.assert_hidden(KEY)


class Command(ProxyCase):
    VARIABLES = "OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "OLLAMA_HOST"

    def test_each_variable_keeps_its_own_upstream_and_tapes(self):
        def program(names):
            return python(
                f"for name in {names}: print(post(name, '/models').read().decode().strip())"
            )

        with echoing() as (url, _):
            earlier = f"{url}/o/v1", f"{url}/a/", f"{url}/g?x=1", url.removeprefix("http://")
            done = self.command(
                "--", *program(self.VARIABLES), **dict(zip(self.VARIABLES, earlier, strict=True))
            )
        paths = [b"/o/v1/models", b"/a/models", b"/g/models?x=1", b"/models"]
        self.assertEqual(done.stdout.split(), paths)
        done = self.command("--mode", "replay", "--strict", "--", *program(self.VARIABLES[::-1]))
        self.assertEqual((done.returncode, done.stdout.split()), (0, paths[::-1]))

    def test_a_miss_has_the_shape_of_its_provider(self):
        program = python(f"for name in {self.VARIABLES}: print(post(name, '/x').read().decode())")
        misses = json_lines(self.command("--mode", "replay", "--", *program).stdout)
        self.assertIn("no tape", misses[0]["error"]["message"])
        self.assertEqual(misses[1]["error"]["type"], "not_found_error")
        self.assertEqual(misses[2]["error"]["status"], "NOT_FOUND")
        self.assertIn("no tape", misses[3]["error"])

    def test_the_version_in_a_base_url_is_neither_lost_nor_doubled(self):
        program = python("print(post('OPENAI_BASE_URL', '/models').read().decode())")
        with echoing() as (url, _):
            for base, path in (
                ("", b"/v1/models"),
                ("/v1/", b"/v1/models"),
                ("/api/v4", b"/api/v4/models"),
            ):
                done = self.command("--mode", "record", "--upstream", url + base, "--", *program)
                self.assertEqual(done.stdout.strip(), path)
        self.assertEqual(len(self.names()), 1)

    def test_ci_replays_with_stand_in_keys_and_other_proxies_are_passed_by(self):
        with echoing() as (url, asked), echoing() as (other, strays):
            program = python(
                "print(post('AGENTWIRE_URL', '/').status, *map(os.getenv, sys.argv[1:]))"
            )
            words = "--upstream", url, "--", *program, "OPENAI_API_KEY", "ANTHROPIC_API_KEY"
            done = self.command(*words, CI="true", ANTHROPIC_AUTH_TOKEN="t", http_proxy=other)
            self.assertEqual((done.returncode, done.stdout, asked), (1, b"404 offline None\n", []))
            done = self.command(*words, CI="false", http_proxy=other)
            self.assertEqual((done.returncode, done.stdout, strays), (0, b"200 None None\n", []))

    def test_the_exit_status(self):
        self.record(prompt("unused"))
        for words, status in [
            (["--", "sh", "-c", "exit 7"], 7),
            (["--", "sh", "-c", "kill -9 $$"], 137),
            (["--", "true"], 0),
            (["--strict", "--", "true"], 1),
            (["--", "/no/such/program"], 2),
            (["true"], 2),
            (["--ignore", "user", "--", "true"], 2),
        ]:
            self.assertEqual(self.command("--mode", "replay", *words).returncode, status, words)

    def test_a_signal_goes_to_the_command_which_is_served_to_its_end(self):
        self.record(b"bye")
        program = python(f"""
import signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
print("ready", flush=True)
signal.sigwait([signal.SIGTERM])
sys.exit(post('AGENTWIRE_URL', '{CHAT}', 'bye').status - 195)""")
        with self.replaying("--", *program, status=5) as said:
            self.assertEqual(said, "ready")


class Review(ProxyCase):
    def test_show_draws_a_reply_before_it_ends(self):
        pieces = saying("Well begun.\n")[:1]
        stalled = upstream(lambda request: reply(stall_after(pieces, request)))
        with self.recording(stalled, "--show") as url, connect(url) as client:
            client.request("POST", CHAT, b"{}")
            self.assertTrue(any("Well begun." in line for line in self.process.stderr))

    def test_lint_checks_calls_against_the_request_and_show_draws_them(self):
        listing = reply([b'{"data":[]}'], Content_Type="application/json")
        server = in_turn(
            reply(calling('{"city":"Oslo"}')),
            listing,
            reply([b"no"], 429),
            reply(calling('{"city":5}')),
        )
        good, bad = prompt("good", tools=TOOLS), prompt("bad", tools=TOOLS)
        with server as (base, _):
            with self.proxy("--upstream", base, "--lint", "--show") as url:
                send(url, good), send(url, None, "/v1/models", "GET"), send(url, bad)
            self.assertIn("Oslo", self.said)
            with self.proxy("--upstream", base, "--lint", status=1) as url:
                send(url, bad), send(url, bad)
        with self.replaying("--lint", "--show", status=1) as url:
            send(url, good), send(url, bad), send(url, bad)
        self.assertIn("Oslo", self.said)
        self.assertRegex(self.said, r"bad-\w+_2\.jsonl:.*error.*/city")


if __name__ == "__main__":
    unittest.main()
