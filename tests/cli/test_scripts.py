"""Scripts, as they are read and served; strict serving; and `diff`."""

import json
import unittest
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from harness import Case, agui_call, agui_run, json_lines, jsonl, run, sse
from network import replaying

WEATHER = {"name": "weather", "arguments": {"city": "Oslo"}}
SCRIPT = jsonl([{"reasoning": "Hm."}, {"text": "Let me "}, {"text": "look."}, WEATHER])


def post(url, **body):
    try:
        with urlopen(Request(url, json.dumps(body).encode()), timeout=60) as reply:
            return reply.status, reply.read()
    except HTTPError as refusal:
        return refusal.code, refusal.read()


def calls(stream):
    return json_lines(run("calls", stdin=stream).stdout)


class Reading(Case):
    def test_a_script_is_a_reply(self):
        done = run("calls", stdin=SCRIPT)
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        self.assertEqual(
            calls(SCRIPT), [{"index": 0, "id": None, "status": "unchecked", **WEATHER}]
        )
        self.assertEqual(run("text", stdin=SCRIPT).stdout, b"Let me look.\n")
        self.assertEqual(run("lint", stdin=SCRIPT).returncode, 0)
        cut = run("convert", "--to", "openai-chat", stdin=SCRIPT + '{"finish":"length"}')
        self.assertIn(b'"finish_reason":"length"', cut.stdout)

    def test_lines_of_calls_come_back_as_they_were(self):
        stream = sse(
            agui_run(*agui_call("a", "f", '{"n":1.10}', result="ok"), *agui_call("b", "g"))
        )
        for options in [], ["--raw"]:
            lines = run("calls", *options, stdin=stream).stdout
            self.assertEqual(run("calls", *options, stdin=lines).stdout, lines)

    def test_a_call_that_was_not_whole_stays_so(self):
        for status in "malformed", "truncated":
            for arguments in (
                {"arguments": {}},
                {"arguments_text": "{}"},
                {"arguments_text": ""},
                {},
            ):
                line = jsonl([{"name": "f", "status": status, **arguments}])
                self.assertEqual([call["status"] for call in calls(line)], [status])
                for target in "openai-chat", "anthropic", "gemini", "ollama", "ag-ui":
                    written = run("convert", "--to", target, stdin=line).stdout
                    self.assertNotIn("unchecked", [c["status"] for c in calls(written)], target)

    def test_mistakes_are_named(self):
        mistakes = {
            '{"txt":"a"}': 'did you mean "text"?',
            '{"name":"f","args":{}}': 'did you mean "arguments"?',
            '{"name":"f","arguments":{},"text":"a"}': "each part has its own line",
            '{"name":"f","arguments":"{}"}': "as an object",
            '{"name":"f","arguments":{},"status":"fine"}': "no status of a call",
            '{"name":"f","arguments":{"a":1},"arguments_text":"{}"}': "differ",
            '{"name":1,"arguments":{}}': '"name"',
            '{"text":"a","text":"b"}': "twice",
            '{"text":1}': "a string",
            '{"finish":"lenght"}': "takes stop, length",
            '{"error":"a","status":200}': "400 to 599",
            '{"text":"a",}': "not JSON",
        }
        for line, message in mistakes.items():
            for script in f"{line}\n" + '{"text":"b"}\n', '{"text":"b"}\n' + f"{line}\n":
                with self.subTest(script):
                    done = run("calls", stdin=script)
                    self.assertEqual(done.returncode, 1)
                    self.assertIn(message, done.stderr.decode())
                    self.assertNotIn(b"unchecked", done.stdout)
                    self.assertEqual(run("replay", "--listen", "0", stdin=script).returncode, 2)


class Serving(Case):
    def test_each_reply_answers_one_request_and_has_its_own_ids(self):
        script = self.write("s", jsonl([{"text": "a"}, {"finish": "stop"}, WEATHER]))
        with replaying(script) as (url, _):
            for path in "elsewhere", "v1/messages/count_tokens", "model/m/converse":
                self.assertEqual(post(f"{url}/{path}")[0], 404)
            replies = [post(f"{url}/v1/messages?beta=true", stream=True)[1] for _ in range(3)]
            array = post(f"{url}/v1beta/models/m:streamGenerateContent")[1]
        self.assertEqual(run("text", stdin=replies[0]).stdout, b"a\n")
        self.assertEqual(len({call["id"] for reply in replies for call in calls(reply)}), 2)
        self.assertIsInstance(json.loads(array), list)

    def test_a_strict_server_fails_on_a_request_too_many_or_too_few(self):
        files = [self.write("s", SCRIPT), self.write("r", sse(agui_run()))]
        for count, statuses in (1, [200]), (3, [200, 200, 404]):
            with (
                self.assertRaisesRegex(AssertionError, "exited with 1"),
                replaying("--strict", *files) as (url, _),
            ):
                got = [post(f"{url}/api/chat")[0] for _ in range(count)]
            self.assertEqual(got, statuses)

    def test_a_list_of_models_uses_up_no_file(self):
        stream = sse(agui_run())
        with replaying("--strict", self.write("r", stream)) as (url, _):
            self.assertEqual(json.load(urlopen(f"{url}/v1/models", timeout=60))["data"], [])
            self.assertEqual(post(url), (200, stream.encode()))


class Diff(Case):
    def diff(self, a, b, *options):
        done = run("diff", *options, self.write("a", a), "-", stdin=b)
        return done.returncode, done.stdout.decode().splitlines()

    def test_dialects_ids_and_spelling_do_not_count(self):
        for target in "openai-chat", "anthropic", "gemini":
            stream = run("convert", "--to", target, stdin=SCRIPT).stdout
            self.assertEqual(self.diff(SCRIPT, stream, "--text"), (0, []))
        a, b = '{"a":1.0,"b":["\\u00e9",1e2]}', '{"b": ["é", 100], "a": 1}'
        self.assertEqual(self.diff(*(f'{{"name":"f","arguments":{x}}}' for x in (a, b))), (0, []))

    def test_each_difference_has_its_pointer(self):
        a = jsonl([{"text": "a"}, {"name": "f", "arguments": {"n": 2**53, "a/b": [1], "x": None}}])
        b = jsonl([{"name": "g", "arguments": {"n": 2**53 + 1, "a/b": [1, 2], "\n": 0}}, WEATHER])
        status, lines = self.diff(a, b, "--text")
        self.assertEqual(
            (status, lines[:5], lines[5].split(" != ")[0], lines[6:]),
            (
                1,
                [
                    '/calls/0/name: "f" != "g"',
                    "/calls/0/arguments/n: 9007199254740992 != 9007199254740993",
                    "/calls/0/arguments/a~1b/1: nothing != 2",
                    "/calls/0/arguments/x: null != nothing",
                    '"/calls/0/arguments/\\n": nothing != 0',
                ],
                "/calls/1: nothing",
                ['/text: "a" != ""'],
            ),
        )
        self.assertEqual(self.diff(jsonl([WEATHER]), SCRIPT), (0, []))

    def test_doubt_is_never_equal(self):
        cut = sse(agui_run(*agui_call("a", "weather", '{"city":"Oslo"}'))[:-1])
        self.assertEqual(self.diff(cut, cut)[0], 1)
        self.assertEqual(self.diff("", "")[0], 1)
        self.assertEqual(self.diff(SCRIPT, jsonl([{**WEATHER, "status": "malformed"}]))[0], 1)
        self.assertEqual(run("diff", self.folder / "none", "-", stdin=SCRIPT).returncode, 2)


class Tapes(Case):
    def tape(self, request, status=200):
        asked = {"method": "POST", "path": "/v1/chat/completions", "body": request}
        header = {"agentwire": "recording", "version": 1, "status": status, "request": asked}
        reply = run("convert", "--to", "openai-chat", stdin=SCRIPT).stdout.decode()
        return self.write(
            "t", jsonl([header, {"us": 0, "text": reply}, {"us": 0, "end": "closed"}])
        )

    def test_the_request_validates_the_calls(self):
        def request(name, kind, **more):
            schema = {"properties": {"city": {"type": kind}}}
            return {"messages": [], "tools": [{"name": name, "parameters": schema}], **more}

        cases = [
            (request("weather", "string"), "valid"),
            (request("weather", "INTEGER"), "invalid"),
            (request("wether", "string", threadId="t"), "unchecked"),
            ({"messages": []}, "unchecked"),
            (request("wether", "string"), "invalid"),
        ]
        for body, status in cases:
            done = run("calls", self.tape(body))
            self.assertEqual(json.loads(done.stdout)["status"], status)
        self.assertIn(b'the nearest is "wether"', done.stderr)
        self.assertEqual(run("lint", self.folder / "t").returncode, 1)
        differs = run("diff", self.folder / "t", "-", stdin=SCRIPT)
        self.assertEqual(differs.stdout, b'/calls/0/status: "invalid" != "usable"\n')
        own = self.write("tools", json.dumps([{"name": "weather", "parameters": {}}]))
        self.assertEqual(run("calls", "--tools", own, self.folder / "t").returncode, 0)

    def test_replay_serves_a_tape_with_its_status(self):
        with replaying(self.tape({}, 429)) as (url, _):
            self.assertEqual(post(url)[0], 429)


if __name__ == "__main__":
    unittest.main()
