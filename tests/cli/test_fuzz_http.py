"""agentwire fuzz, for programs that read HTTP: one stream, and a folder of tapes."""

import os
import re
import subprocess
import sys
import unittest

from harness import BUILD, EXAMPLES, Case, agui_call, agui_run, json_lines, jsonl, run, sse

CONSUMER = BUILD / "tests" / "fuzz-consumer"
EVENTS = agui_run(*agui_call("a", "brew", '{"leaf":"oo', "lo", 'ng 🍵"}'))
STREAM = sse(EVENTS).replace("\\ud83c\\udf75", "🍵")
KEY = "sk-0123456789abcdefghijklmnop"

# Two turns of an agent. If it is careless, it takes arguments that are not JSON for none.
APP = """
import json, os, socket, sys, time

def ask(messages):
    body = json.dumps({"messages": messages}).encode()
    server = socket.create_connection(("127.0.0.1", int(os.environ["AGENTWIRE_URL"].split(":")[2])))
    head = b"POST /run HTTP/1.0\\r\\nAuthorization: Bearer %s\\r\\nContent-Length: %d\\r\\n\\r\\n"
    server.sendall(head % (sys.argv[2].encode(), len(body)) + body)
    lines = server.makefile("rb").read().splitlines()
    assert b" 200 " in lines[0]
    events = [json.loads(line[5:]) for line in lines if line.startswith(b"data:")]
    try:
        return json.loads("".join(e["delta"] for e in events if e["type"] == "TOOL_CALL_ARGS"))
    except ValueError:
        return {} if sys.argv[1] == "careless" else sys.exit("refused")

ask(["Go, " + sys.argv[2], ask(["Go, " + sys.argv[2]])])
print(f"1 passed in {time.time() % 1:.4f}s")
"""


class Http(Case):
    def fuzz(self, *words):
        return run("fuzz", *words, cwd=self.folder)

    def rerun(self, done):
        (line,) = re.findall(r"^  (agentwire proxy .*)$", done.stdout.decode(), re.MULTILINE)
        path = {**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"}
        return subprocess.run(
            line, shell=True, cwd=self.folder, env=path, capture_output=True, check=False
        )

    def saved(self):
        (path,) = self.folder.glob("fuzz-*.stream")
        return json_lines(path.read_bytes())


class OneStream(Http):
    def fuzz(self, *words, stream=STREAM):
        return super().fuzz("--http", self.write("run.sse", stream), *words)

    def test_a_saved_finding_comes_in_the_same_pieces(self):
        done = self.fuzz("--only", "pieces", "--", CONSUMER, "ag-ui", "decodes-each-read")
        self.assertRegex(done.stdout, rb"^changed output on a legal variant")
        self.assertEqual(["base64" in line for line in self.saved()], [False, True, True, False])
        self.assertRegex(self.rerun(done).stdout, rb'ng \?+"')

    def test_a_saved_finding_ends_in_the_same_way(self):
        for change, end, refusal in [("reset", "broken", b"dropped"), ("cut", "closed", b"no end")]:
            script = f"'{CONSUMER}' ag-ui 2>&1; true"
            done = self.fuzz("--only", change, "--shrink-time", 0, "--", "sh", "-c", script)
            self.assertRegex(done.stdout, rb"^accepted a broken stream \(it stops short\)")
            self.assertEqual(self.saved()[-1]["end"], end)
            self.assertIn(refusal, self.rerun(done).stdout)
            next(self.folder.glob("fuzz-*.stream")).unlink()

    def test_a_retry_gets_the_same_variant(self):
        once = f"'{CONSUMER}' ag-ui 2>&1"
        script = f'[ "$({once})" = "$({once})" ] || kill -ABRT $$; {once}'
        done = self.fuzz("--runs", 25, "--calls", "--", "sh", "-c", script)
        self.assertRegex(done.stdout, rb"^nothing found in 25 ")

    def test_json_lines_are_served_as_the_dialects_clients_expect(self):
        done = self.fuzz("--runs", 5, "--", CONSUMER, "ag-ui", stream=jsonl(EVENTS))
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_a_response_in_a_har_file_is_served(self):
        consumer = ["sh", "-c", f"'{BUILD}/agentwire' text $AGENTWIRE_URL"]
        done = Http.fuzz(
            self, "--http", "--legal", "--runs", 2, EXAMPLES / "browser.har", "--", *consumer
        )
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_a_command_that_asks_for_nothing_is_trouble(self):
        done = self.fuzz("--", "cat")
        self.assertEqual(done.returncode, 2)
        self.assertIn(b"makes no request", done.stderr)


class Tapes(Http):
    def setUp(self):
        super().setUp()
        self.app = [sys.executable, "-S", self.write("app.py", APP)]
        second = sse(agui_run(*agui_call("b", "pour", '{"cups"', ":2}")))
        files = [self.write("1.sse", STREAM), self.write("2.sse", second)]
        with subprocess.Popen(
            [BUILD / "agentwire", "replay", "--listen", "0", *files], stdout=subprocess.PIPE
        ) as server:
            words = [
                "--tapes",
                "tapes",
                "--mode",
                "record",
                "--upstream",
                server.stdout.readline().decode().strip(),
            ]
            done = run("proxy", *words, "--", *self.app, "careful", KEY, cwd=self.folder)
            server.terminate()
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_a_broken_call_that_goes_into_the_next_request_is_a_finding(self):
        before = {path: path.read_bytes() for path in self.folder.glob("tapes/*")}
        done = self.fuzz(
            "--only", "unfinished", "--runs", 6, "tapes", "--", *self.app, "careless", KEY
        )
        self.assertRegex(
            done.stdout, rb"(?s)^accepted a broken stream .*, of tapes/.*next request.*/messages/1"
        )
        self.assertEqual(self.rerun(done).returncode, 0)
        saved = [path.read_text() for path in self.folder.glob("fuzz-*.tapes/*")]
        self.assertEqual([KEY in tape for tape in saved], [False] * 3)
        self.assertEqual(before, {path: path.read_bytes() for path in self.folder.glob("tapes/*")})

    def test_saved_tapes_pass_once_the_program_is_fixed(self):
        done = self.fuzz(
            "--only", "multi-line", "--seed", 3, "tapes", "--", *self.app, "careful", KEY
        )
        self.assertIn(b"JSONDecodeError", self.rerun(done).stderr)
        joined = 're.sub(rb"(?<!\\n)\\ndata:", b"", server.makefile("rb").read())'
        fixed = APP.replace('server.makefile("rb").read()', joined)
        self.write("app.py", fixed.replace("import json,", "import re, json,"))
        self.assertEqual(self.rerun(done).returncode, 0)

    def test_each_exchange_is_varied(self):
        found = set()
        for seed in (1, 3):
            options = ["--only", "bad-json", "--seed", seed, "--shrink-time", 0]
            done = self.fuzz(*options, "tapes", "--", *self.app, "careful", KEY)
            found.add(re.match(rb"crash: .*, of (.*)", done.stdout)[1])
        self.assertEqual(len(found), 2)

    def test_refusals_and_the_time_that_tests_take_are_no_findings(self):
        done = self.fuzz(
            "--only",
            "unfinished,recut,pieces",
            "--runs",
            10,
            "tapes",
            "--",
            *self.app,
            "careful",
            KEY,
        )
        self.assertEqual((done.returncode, done.stderr), (0, b""))

    def test_a_request_with_no_tape_is_trouble(self):
        self.write("app.py", APP.replace("Go, ", "Stop, "))
        done = self.fuzz("tapes", "--", *self.app, "careful", KEY)
        self.assertEqual(done.returncode, 2)
        self.assertIn(b"/messages/0", done.stderr)
        options = ["--ignore", "/messages/0", "--only", "recut", "--runs", 2]
        self.assertEqual(
            self.fuzz(*options, "tapes", "--", *self.app, "careful", KEY).returncode, 0
        )


if __name__ == "__main__":
    unittest.main()
