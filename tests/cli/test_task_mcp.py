"""`agentwire task --mcp`, message by message. The official client is in tests/interop."""

import json
import os
import subprocess
import threading
import unittest
from contextlib import contextmanager

from harness import AGENTWIRE, Case, json_lines, jsonl, run
from network import refusing, serving
from test_task import LONG, SCHEMA, prompt, says

VERSION = "io.modelcontextprotocol/protocolVersion"


def request(number, method, **params):
    return {"jsonrpc": "2.0", "id": number, "method": method, "params": params}


def call(number, **arguments):
    arguments = {"kind": "free", "instruction": "Do it.", **arguments}
    return request(number, "tools/call", name="local_task", arguments=arguments)


def cancel(number):
    return {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": number}}


def inner(reply):
    (block,) = reply["result"]["content"]
    found = json.loads(block["text"])
    assert reply["result"].get("isError", False) == ("error" in found)
    return found


class Server(Case):
    def exchange(self, messages, *more, respond=lambda _: says("ok")):
        """The lines of stdout, when stdin ends after these messages."""
        text = messages if isinstance(messages, (str, bytes)) else jsonl(messages)
        with serving(respond) as (url, self.requests):
            words = "task", "--mcp", "--model", "m", "--url", url, *more
            done = run(*words, stdin=text, cwd=self.folder)
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        return json_lines(done.stdout)

    def codes(self, messages):
        return [(r["id"], r.get("error", {}).get("code")) for r in self.exchange(messages)]


class Protocol(Server):
    def test_the_version_is_the_clients_or_else_the_newest_with_a_handshake(self):
        asked = ["2024-11-05", "2025-06-18", "2026-07-28", "1999-01-01"]
        replies = self.exchange([request(0, "initialize", protocolVersion=v) for v in asked])
        self.assertEqual(
            [reply["result"]["protocolVersion"] for reply in replies],
            [*asked[:2], "2025-11-25", "2025-11-25"],
        )
        self.assertEqual(replies[0]["result"]["capabilities"], {"tools": {}})

    def test_a_request_may_name_its_own_version(self):
        methods = [("server/discover", "2026-07-28"), ("tools/list", "2026-07-28"), ("ping", "3")]
        found, listed, refused = self.exchange(
            [request(1, method, _meta={VERSION: version}) for method, version in methods]
        )
        self.assertIn("2026-07-28", found["result"]["supportedVersions"])
        self.assertLessEqual(
            {"resultType": "complete", "ttlMs": 0}.items(), listed["result"].items()
        )
        self.assertEqual(refused["error"]["code"], -32022)
        self.assertEqual(
            refused["error"]["data"],
            {"supported": found["result"]["supportedVersions"], "requested": "3"},
        )

    def test_ids_come_back_as_they_were(self):
        ids = [0, "0", "é\n", 2**70]
        replies = self.exchange([request(number, "ping") for number in ids])
        self.assertEqual(replies, [{"jsonrpc": "2.0", "id": n, "result": {}} for n in ids])

    def test_notifications_and_replies_get_no_answer(self):
        quiet = [
            {"jsonrpc": "2.0", "method": "notifications/initialized"},
            {"jsonrpc": "2.0", "method": "notifications/cancelled"},
            {key: value for key, value in call(1).items() if key != "id"},
            {"jsonrpc": "2.0", "id": 1, "result": {}},
            {"jsonrpc": "2.0", "id": None, "error": {"code": -32700, "message": "no"}},
            cancel(7),
        ]
        self.assertEqual((self.exchange(quiet), self.requests), ([], []))

    def test_each_wrong_message_gets_its_error(self):
        cases = [
            (request(1, "resources/list"), (1, -32601)),
            (request(2, "tools/call", name="other"), (2, -32602)),
            (request(3, "tools/call"), (3, -32602)),
            (request(4, "initialize"), (4, -32602)),
            ({**request(5, "ping"), "jsonrpc": 2.0}, (5, -32600)),
            (request(6, 7), (6, -32600)),
            (request(None, "ping"), (None, -32600)),
            (request([8], "ping"), (None, -32600)),
            ([], (None, -32600)),
            ("ping", (None, -32600)),
        ]
        self.assertEqual(self.codes([message for message, _ in cases]), [c for _, c in cases])

    def test_a_line_that_is_not_json_costs_only_itself(self):
        ping = json.dumps(request(1, "ping")).encode()
        for bad in b'{"id":', b'"\xff"', b"[" * 100000, b'"' + b"x" * (17 << 20) + b'"':
            text = b"\r\n" + bad + b"\n" + ping + b"\r\n \n" + ping
            self.assertEqual(self.codes(text), [(None, -32700), (1, None), (1, None)])

    def test_a_batch_is_answered_as_one(self):
        (replies,) = self.exchange([[call(1), request(2, "ping"), cancel(9), 4], [cancel(9)]])
        self.assertEqual([reply["id"] for reply in replies], [2, None, 1])

    def test_wrong_options_stop_it_at_once(self):
        for more in ["--kind", "free"], ["--root", "missing"], ["--num-ctx", "9"], ["--model="]:
            done = run("task", "--mcp", "--model", "m", *more, stdin=jsonl([request(1, "ping")]))
            self.assertEqual((done.returncode, done.stdout), (2, b""), more)


class Calls(Server):
    def test_a_result_has_its_members_in_order(self):
        self.write("a.txt", "one")
        asked = call(1, kind="classify", text="Hi", files=["a.txt"], jsonSchema=SCHEMA)
        (reply,) = self.exchange([asked], respond=lambda _: says('{"mood":"sad"}'))
        self.assertEqual(
            " ".join(inner(reply)),
            "kind result chunks reduceRounds promptTokens outputTokens durationMs",
        )
        self.assertEqual(inner(reply)["result"], {"mood": "sad"})
        self.assertEqual(prompt(self.requests[0]), "Do it.\n\nHi\n\n--- a.txt ---\none")
        self.assertEqual(self.requests[0].body["format"], SCHEMA)

    def test_wrong_arguments_reach_no_model(self):
        wrong = [
            {"kind": "guess"},
            {"kind": "classify", "text": ""},
            {"instruction": ""},
            {"instruction": "a\0b"},
            {"text": None},
            {"files": "a.txt"},
            {"files": [""]},
            {"files": ["a.txt\0"]},
            {"files": ["a.txt"] * 9},
            {"jsonSchema": "{}"},
            {"jsonSchema": {"type": 7}},
            {"jsonSchema": {"$ref": "a.txt"}},
            {"model": "other"},
        ]
        self.write("a.txt", "{}")
        calls = [call(n, **arguments) for n, arguments in enumerate(wrong)]
        calls += [request(98, "tools/call", name="local_task", arguments=[])]
        calls += [request(99, "tools/call", name="local_task")]
        errors = [inner(reply)["error"] for reply in self.exchange(calls)]
        self.assertEqual((errors, self.requests), (["invalid_argument"] * len(calls), []))

    def test_files_stay_under_the_root_which_is_the_working_folder_unless_given(self):
        inside = self.folder / "inside"
        inside.mkdir()
        (inside / "link").symlink_to(self.write("a.txt", "private"))
        os.mkfifo(inside / "pipe")
        outside = ["../a.txt", "../missing", "link", str(self.folder / "a.txt")]
        missing = ["missing/a.txt", "pipe", "."]
        calls = [call(n, files=[path]) for n, path in enumerate(outside + missing)]
        replies = self.exchange(calls, "--root", inside)
        self.assertEqual(
            [inner(reply)["error"] for reply in replies],
            ["outside_workspace"] * len(outside) + ["file_not_found"] * len(missing),
        )
        self.assertNotIn(str(inside), str(replies))
        (reply,) = self.exchange([call(1, files=["../a.txt"])])
        self.assertEqual((inner(reply)["error"], self.requests), ("outside_workspace", []))

    def test_a_server_that_is_away_fails_only_the_call(self):
        with refusing() as url:
            first, second = self.exchange([call(1), call(2)], "--url", url)
        self.assertEqual({inner(first)["error"], inner(second)["error"]}, {"backend_unavailable"})

    def test_progress_is_told_only_under_a_token(self):
        plain, watched = (call(n, kind="summarize", text=LONG) for n in (1, 2))
        watched["params"]["_meta"] = {"progressToken": "p"}
        first, *notes, second = self.exchange([plain, watched])
        self.assertEqual((first["id"], second["id"]), (1, 2))
        self.assertEqual(
            [(note["params"]["progressToken"], note["params"]["progress"]) for note in notes],
            [("p", n + 1) for n in range(inner(second)["chunks"] + 1)],
        )


class WhileACallRuns(Case):
    @contextmanager
    def holding_the_first_request(self, first):
        """Gives a function that sends messages, and one that reads a reply."""
        arrived, self.release = threading.Event(), threading.Event()

        def respond(_):
            if not arrived.is_set():
                arrived.set()
                self.release.wait(60)
            return says("ok")

        def send(*messages):
            server.stdin.write(jsonl(messages))
            server.stdin.flush()

        with serving(respond) as (url, self.requests):
            command = [AGENTWIRE, "task", "--mcp", "--model", "m", "--url", url]
            pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
            with subprocess.Popen(command, text=True, **pipes) as server:
                try:
                    send(first)
                    self.assertTrue(arrived.wait(60))
                    yield send, lambda: json.loads(server.stdout.readline())
                    server.stdin.close()
                    self.assertEqual((server.stdout.read(), server.wait()), ("", 0))
                finally:
                    self.release.set()

    def test_a_ping_is_answered_and_other_calls_wait(self):
        with self.holding_the_first_request(call(1)) as (send, read):
            send(*map(call, range(2, 66)), cancel("1"), request(0, "ping"))
            self.assertEqual(inner(read())["error"], "resource_limit")
            self.assertEqual((read()["id"], len(self.requests)), (0, 1))
            self.release.set()
            self.assertEqual([read()["id"] for _ in range(64)], list(range(1, 65)))

    def test_a_cancelled_call_gets_no_reply_and_holds_up_nothing(self):
        with self.holding_the_first_request(call(1)) as (send, read):
            send(call(2, text="two"), call(3, text="three"), cancel(2), cancel(1))
            self.assertEqual(read()["id"], 3)
        self.assertEqual([prompt(r) for r in self.requests], ["Do it.", "Do it.\n\nthree"])


if __name__ == "__main__":
    unittest.main()
