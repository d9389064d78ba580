"""text, events, state and show."""

import contextlib
import json
import os
import pty
import re
import subprocess
import tty
import unittest

from harness import (
    AGENTWIRE,
    EXAMPLES,
    ROOT,
    Case,
    agui_call,
    agui_run,
    json_lines,
    jsonl,
    run,
    sse,
)

CONTROLS = "\x1b]0;x\x07\x9b31m\x7f\r\x08"
REWRITTEN = jsonl(
    [
        {"version": 1, "type": "session_start", "session_id": "s"},
        {"version": 1, "type": "run_start", "run_id": "r"},
        {"version": 1, "type": "message_delta", "delta": "Wrong"},
        {"version": 1, "type": "message", "role": "assistant", "content": "Right."},
        {"version": 1, "type": "run_end", "run_id": "r"},
        {"version": 1, "type": "session_end", "session_id": "s", "success": True},
    ]
)


def start(message_id, **more):
    return {"type": "TEXT_MESSAGE_START", "messageId": message_id, **more}


def say(message_id, delta):
    return {"type": "TEXT_MESSAGE_CONTENT", "messageId": message_id, "delta": delta}


def end(message_id):
    return {"type": "TEXT_MESSAGE_END", "messageId": message_id}


def message(message_id, text, **more):
    return [start(message_id, **more), say(message_id, text), end(message_id)]


def patch(*operations):
    return {"type": "STATE_DELTA", "delta": operations}


def printed(*words, events):
    return run(*words, stdin=sse(agui_run(*events))).stdout.decode()


class Terminal(Case):
    def on_terminal(self, *words, stream, **environment):
        ours, theirs = pty.openpty()
        tty.setraw(theirs)
        command = [AGENTWIRE, *words, self.write("stream", stream)]
        env = {**os.environ, "NO_COLOR": "", **environment}
        output = b""
        with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=env):
            os.close(theirs)
            with contextlib.suppress(OSError):
                while piece := os.read(ours, 65536):
                    output += piece
        os.close(ours)
        return output.decode()

    def test_no_control_of_the_stream_gets_through(self):
        arguments = json.dumps({CONTROLS: CONTROLS}, ensure_ascii=False)
        events = [
            {"type": "STEP_STARTED", "stepName": CONTROLS},
            *message(CONTROLS, CONTROLS),
            *agui_call(CONTROLS, CONTROLS, arguments, result=CONTROLS),
            *agui_call("c", "f", CONTROLS),
            {"type": "STATE_SNAPSHOT", "snapshot": CONTROLS},
            patch({"op": "remove", "path": "/" + CONTROLS}),
            {"type": CONTROLS},
            {"type": "RUN_ERROR", "message": CONTROLS, "code": CONTROLS},
        ]
        records = agui_run(*events)[:-1]
        stream = "".join(json.dumps(r, ensure_ascii=False) + "\n" for r in records)
        commands = ["text", "events --fields", "state", "show", "show --html", "calls", "lint"]
        commands += ["lint --format json", "lint --format sarif", "lint --format junit"]
        commands += ["convert", "convert --to anthropic", "replay --speed 0"]
        for words in commands:
            with self.subTest(words):
                output = self.on_terminal(*words.split(), stream=stream, NO_COLOR="1")
                self.assertIn("31m", output)
                self.assertNotRegex(output, "[\0-\x08\x0b-\x1f\x7f-\x9f]")

    def test_json_keeps_its_meaning(self):
        stream = sse(agui_run({"type": "STATE_SNAPSHOT", "snapshot": "@"}))
        output = self.on_terminal("state", stream=stream.replace("@", "\x7f\x9b"))
        self.assertEqual(json.loads(output)["state"], "\x7f\x9b")

    def test_text_streams_and_is_then_corrected(self):
        self.assertEqual(self.on_terminal("text", stream=REWRITTEN), "Wrong\nRight.\n")

    def test_show_dims_reasoning(self):
        thought = {"type": "REASONING_MESSAGE_CHUNK", "messageId": "r", "delta": "Hm"}
        self.assertIn("\x1b[2;3mHm\x1b[0m", self.on_terminal("show", stream=sse(agui_run(thought))))


class Text(Case):
    def test_only_the_main_assistant_is_printed(self):
        events = [
            *message("u", "asked", role="user"),
            {"type": "REASONING_MESSAGE_CHUNK", "messageId": "r", "delta": "thought"},
            {"type": "SUBAGENT_STARTED", "subagentRunId": "s", "name": "n"},
            *message("s", "aside", subagentRunId="s"),
            *message("a", "one\x1b"),
            *message("b", "two\n"),
        ]
        self.assertEqual(printed("text", events=events), "one\x1b\ntwo\n")

    def test_interleaved_messages_are_kept_apart(self):
        events = [start("a"), start("b"), say("b", "B1"), *message("c", "C"), say("a", "A")]
        events += [end("a"), say("b", "B2"), end("b")]
        self.assertEqual(printed("text", events=events), "A\nB1B2\nC\n")

    def test_messages_that_always_overlap_keep_their_order(self):
        events = [start("0")]
        for i in range(50):
            events += [start(f"{i + 1}"), say(f"{i + 1}", "a"), say(f"{i}", f"{i}"), end(f"{i}")]
        lines = printed("text", events=[*events, end("50")]).split()
        self.assertEqual(lines, ["0", *(f"a{i}" for i in range(1, 50)), "a"])

    def test_a_pipe_gets_only_the_final_text(self):
        self.assertEqual(run("text", stdin=REWRITTEN).stdout, b"Right.\n")

    def test_a_cut_stream_keeps_its_text_and_fails(self):
        done = run("text", stdin=sse(agui_run(*message("a", "half"))[:3]))
        self.assertEqual((done.returncode, done.stdout), (1, b"half\n"))


class Events(Case):
    def test_fields_come_on_request(self):
        stream = sse(agui_run(*agui_call("c", "f", '{"a":"x', 'y","n":1.0}')))
        plain = [event["type"] for event in json_lines(run("events", stdin=stream).stdout)]
        self.assertEqual(
            plain,
            ["run_start", "call_start", "call_delta", "call_delta", "call", "call_done", "run_end"],
        )
        events = json_lines(run("events", "--fields", stdin=stream).stdout)
        self.assertEqual([e["text"] for e in events if e["type"] == "field_text"], ["x", "y"])
        ends = [(e["pointer"], e.get("value")) for e in events if e["type"] == "field_end"]
        self.assertEqual(ends, [("/a", "xy"), ("/n", 1.0), ("", None)])

    def test_an_unusable_call_fails(self):
        self.assertEqual(
            run("events", stdin=sse(agui_run(*agui_call("c", "f", "{")))).returncode, 1
        )


class State(Case):
    def test_a_patch_that_does_not_apply_is_a_warning(self):
        add = {"op": "add", "path": "/a", "value": 1}
        done = run("state", stdin=sse(agui_run(patch(add, {"op": "remove", "path": "/b"}))))
        self.assertEqual((done.returncode, done.stdout), (0, b'{"messages":[],"state":{}}\n'))
        self.assertRegex(done.stderr.decode(), r'^<stdin>:3:\d+: warning: .*"/b".*\[state/patch\]')

    def test_a_chain_of_copies_is_refused(self):
        copies = [{"op": "copy", "from": "", "path": f"/{i}"} for i in range(99)]
        done = run("state", "--max-memory", "1M", stdin=sse(agui_run(patch(*copies))))
        self.assertEqual((done.returncode, json.loads(done.stdout)["state"]), (1, {}))
        self.assertIn(b"[limit/state]", done.stderr)

    def test_another_dialect_gives_its_final_text(self):
        messages = json.loads(run("state", stdin=REWRITTEN).stdout)["messages"]
        self.assertEqual([(m["role"], m["content"]) for m in messages], [("assistant", "Right.")])


class Show(Case):
    def test_the_manual_shows_a_real_transcript(self):
        done = run("show", "--tools", EXAMPLES / "tools.json", EXAMPLES / "triage-retry.sse")
        self.assertEqual((done.returncode, done.stderr), (1, b""))
        self.assertIn(f"```\n{done.stdout.decode()}```", (ROOT / "docs/viewing.md").read_text())

    def test_parallel_calls_are_kept_apart(self):
        first = agui_call("a", "f", '{"x":"1', '2"}')
        second = agui_call("b", "g", '{"y":[3', "4,{}]}")
        events = [event for pair in zip(first, second, strict=True) for event in pair]
        self.assertRegex(
            printed("show", events=events),
            r"● f  a\n    x: 12\n  · unchecked.*\n\n"
            r"● g  b\n    y/0: 34\n    y/1: {}\n  · unchecked",
        )

    def test_a_name_cannot_forge_a_line(self):
        events = agui_call("c\n  ✓ valid", "f\n── finished", '{"k\\n":1}')
        self.assertIn(
            "● f\\n── finished  c\\n  ✓ valid\n    k\\n: 1\n", printed("show", events=events)
        )

    def test_a_result_without_its_call_is_drawn(self):
        result = agui_call("c", "f", result="late")[-1]
        self.assertIn("○ result  c\n  │ late\n", printed("show", events=[result]))

    def test_long_text_is_shortened_unless_full(self):
        events = agui_call("c", "f", json.dumps({"s": "é" * 600}), result="line\n" * 20)
        output = printed("show", events=events)
        self.assertEqual(re.findall(r"… (\d+) more bytes", output), ["200", "40"])
        output = printed("show", "--full", events=events)
        self.assertEqual((output.count("é"), output.count("│ line")), (600, 20))

    def test_a_field_is_drawn_before_its_call_ends(self):
        with subprocess.Popen(
            ["timeout", "60", AGENTWIRE, "show"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as show:
            show.stdin.write(sse(agui_run(*agui_call("c", "f", '{"a":"so far'))[:3]).encode())
            show.stdin.flush()
            output = b""
            while b"so far" not in output and (piece := show.stdout.read1()):
                output += piece
            self.assertTrue(output.endswith(b"a: so far"), output)
            self.assertIn(b"truncated", show.communicate()[0])

    def test_the_page_has_the_calls_of_tolerant_reading(self):
        begun, start_call, first, second, *rest = agui_run(*agui_call("c", "f", '{"a"', ":1}"))
        detached = {**rest[-1], "result": {"reason": "stream_close"}}
        records = [begun, start_call, first, detached, begun, second, *rest]
        stream = "".join(f"event: ag_ui\n{sse([record])}" for record in records)
        page = run("show", "--html", stdin=stream).stdout.decode()
        calls = [json.loads(row) for row in re.findall(r'{"kind":"call".*', page)]
        self.assertEqual([(c["status"], c["text"][0]) for c in calls], [("unchecked", '{"a":1}')])

    def test_a_finding_that_only_lint_minds_does_not_fail_the_page(self):
        stream = sse(agui_run({"type": "CUSTOM", "name": "x", "value": 1, "timestamp": 1.5}))
        done = run("show", "--html", stdin=stream.replace("\n", "\r\n"))
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        self.assertIn(b"frame/", done.stdout)


if __name__ == "__main__":
    unittest.main()
