"""agentwire calls and result, and the README's example."""

import itertools
import os
import select
import subprocess
import unittest

from harness import AGENTWIRE, BUILD, EXAMPLES, Case, agui_call, agui_run, json_lines, run, sse

SCHEMA = EXAMPLES / "triage.schema.json"
GOOD = '{"category":"bug","priority":1,"summary":"x"}'
BAD = '{"category":"refund","priority":9,"summary":"x"}'


def good(summary):
    return GOOD.replace('"x"', f'"{summary}"')


def submit(call_id, text):
    return agui_call(call_id, "submit_result", text)


def snapshot(**texts):
    calls = [
        {"id": key, "function": {"name": "submit_result", "arguments": text}}
        for key, text in texts.items()
    ]
    message = {"id": "m", "role": "assistant", "toolCalls": calls}
    return {"type": "MESSAGES_SNAPSHOT", "messages": [message]}


class Calls(Case):
    def test_prints_a_line_a_call(self):
        done = run("calls", "--tools", EXAMPLES / "tools.json", EXAMPLES / "triage.sse")
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        self.assertEqual(
            done.stdout,
            b'{"index":0,"id":"c2","name":"submit_result","status":"valid","arguments":'
            b'{"category":"billing","priority":2,"summary":"Charged twice for one order"},'
            b'"output":"Saved.","is_error":false,"started_ms":1767000000260,"duration_ms":120}\n',
        )

    def test_keeps_numbers_and_strings_as_written(self):
        text = '{ "n": 9007199254740993, "x": 1.50, "s": "a \\u00e9" }'
        done = run("calls", stdin=sse(agui_run(*agui_call("a", "f", text))))
        self.assertIn(b'{"n":9007199254740993,"x":1.50,"s":"a \\u00e9"}', done.stdout)

    def test_an_invalid_call_has_errors_and_fails(self):
        stream = sse(agui_run(*submit("a", BAD)))
        done = run("calls", "--tools", EXAMPLES / "tools.json", stdin=stream)
        (call,) = json_lines(done.stdout)
        self.assertEqual((done.returncode, call["status"]), (1, "invalid"))
        places = [error["instanceLocation"] for error in call["errors"]]
        self.assertEqual(places, ["/category", "/priority"])
        self.assertRegex(done.stderr, rb"^<stdin>:7:7: error: .*refund.* \[call/invalid\]\n")

    def test_lines_come_in_order_of_first_appearance(self):
        calls = [agui_call(str(i), "f", "{}", result="ok") for i in range(9)]
        events = [e for call in calls for e in call[:-1]] + [c[-1] for c in reversed(calls[1:])]
        done = run("calls", stdin=sse(agui_run(*events)))
        self.assertEqual([call["index"] for call in json_lines(done.stdout)], list(range(9)))

    def test_megabytes_can_wait_for_a_late_result(self):
        events, outputs = [], []
        for wave in "ab":
            late = agui_call(wave, "f", "{}", result=wave)
            rest = [f"{wave}{i}:" * 5000 for i in range(200)]
            calls = [agui_call(text[:5], "f", "{}", result=text) for text in rest]
            events += [*late[:-1], *itertools.chain(*calls), late[-1]]
            outputs += [wave, *rest]
        for folder in self.folder, self.folder / "none":
            done = run("calls", stdin=sse(agui_run(*events)), env={"TMPDIR": str(folder)})
            self.assertTrue([call["output"] for call in json_lines(done.stdout)] == outputs)

    def test_only_a_call_that_stays_unusable_fails(self):
        calls = [event for i in range(130) for event in submit(f"c{i}", BAD)]
        for kept, status in (None, 0), (0, 1), (64, 1), (129, 1):
            mended = snapshot(**{f"c{i}": BAD if i == kept else GOOD for i in range(130)})
            stream = sse(agui_run(*calls, mended))
            done = run("calls", "--eager", "--tools", EXAMPLES / "tools.json", stdin=stream)
            self.assertEqual(done.returncode, status, kept)

    def test_a_call_with_an_empty_name_is_malformed(self):
        call = {"type": "tool_call", "tool_id": "a", "tool_name": "", "input": {}}
        niminal = [{"type": "session_start", "version": 1}, {"type": "run_start"}, call]
        for records in agui_run(*agui_call("a", "", "{}")), niminal:
            (line,) = json_lines(run("calls", stdin=sse(records)).stdout)
            self.assertEqual(line["status"], "malformed")
            self.assertEqual(line["errors"][0]["error"], "the call has no name")

    def test_selects_a_tool_and_names_the_file(self):
        events = agui_call("a", "f", "{") + agui_call("b", "g", "{}")
        path = self.write("run.sse", sse(agui_run(*events)))
        done = run("calls", "--tool", "g", path, path)
        found = [(call["index"], call["file"]) for call in json_lines(done.stdout)]
        self.assertEqual((done.returncode, found), (0, [(1, str(path))] * 2))

    def test_eager_prints_while_the_stream_is_open(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen([AGENTWIRE, "calls", "--eager"], **pipes) as child:
            child.stdin.write(sse(agui_run(*agui_call("a", "f", "[]"))[:-1]).encode())
            child.stdin.flush()
            self.assertTrue(select.select([child.stdout], [], [], 60)[0])
            self.assertIn(b'"arguments":[]', child.stdout.readline())

    def test_input_that_is_no_stream_is_named(self):
        text = sse(agui_run())
        for data, cause in [
            (text.encode("utf-16-le"), b"UTF-16"),
            (b"\0asm\1\0\0\0", b"binary"),
            (b'HTTP/1.1 401 Unauthorized\r\n\r\n{"error":{"message":"bad key"}}', b"bad key"),
        ]:
            done = run("calls", stdin=data)
            self.assertEqual(done.returncode, 1)
            self.assertIn(cause, done.stderr)

    def test_trouble_is_status_2(self):
        for words, hint in [
            (["calls", self.folder / "missing"], b"No such file"),
            (["calls", "--tols", "x"], b"did you mean --tools"),
            (["calls", "--from", "agui"], b"ag-ui"),
            (["calls", "--max-depth", "0"], b"out of range"),
            (["calls", "--choice", "4G"], b"out of range"),
            (["lint", "--format", "xml"], b'takes text|json|sarif|junit, not "xml"'),
            (["replay", "localhost:8000/agent"], b"a URL starts with http://"),
            (["calls", "a\nb"], b"a\\nb: No such file"),
            (["cals"], b'did you mean "calls"'),
            (["--verison"], b'did you mean "--version"'),
            (["--tools", "x", "calls"], b"a command comes before its options"),
            ([EXAMPLES / "triage.sse"], b"as in: agentwire show "),
            (["calls", "--tools", SCHEMA], b"one schema, which needs a tool's name"),
            (["calls", "--max", "1"], b"ambiguous: it starts --max-record and --max-arguments"),
            (["calls", "--schema", "x"], b"--schema is an option of result, not of calls"),
            (["calls", "localhost:8000/agent"], b"a URL starts with http://"),
        ]:
            done = run(*words)
            self.assertEqual(done.returncode, 2)
            self.assertIn(hint, done.stderr)

    def test_a_url_without_its_scheme_keeps_its_secrets(self):
        for path in "agent.test/run?key=secret", "me:secret@agent.test/run":
            done = run("calls", path)
            self.assertRegex(done.stderr, rb"^agentwire: agent.test/run: .* a URL starts with http")
        saved = self.write("run?id=1", sse(agui_run(*agui_call("a", "f", "{}"))))
        self.assertEqual(json_lines(run("calls", saved, saved).stdout)[0]["file"], str(saved))

    def test_a_misspelt_tool_is_named(self):
        done = run("calls", "--tool", "submit_reslt", EXAMPLES / "triage.sse")
        self.assertEqual((done.returncode, done.stdout), (0, b""))
        self.assertIn(b"did you mean submit_result?", done.stderr)
        self.assertEqual(run("calls", "--tool", "bash", EXAMPLES / "triage.sse").stderr, b"")

    def test_tools_without_any_schema_draw_a_warning(self):
        tools = self.write("tools.json", '[{"name":"submit_result","params":{"type":"null"}}]')
        done = run("calls", "--tools", tools, EXAMPLES / "triage.sse")
        self.assertIn(b'gives no schema; each belongs under "parameters"', done.stderr)

    def test_a_closed_pipe_is_quiet_and_a_full_disk_is_not(self):
        reading, closed = os.pipe()
        os.close(reading)
        full = os.open("/dev/full", os.O_WRONLY)
        for target, status, loud in [(closed, 0, False), (full, 2, True)]:
            command = [AGENTWIRE, "calls", EXAMPLES / "triage.sse"]
            done = subprocess.run(command, stdout=target, stderr=subprocess.PIPE, check=False)
            os.close(target)
            self.assertEqual((done.returncode, bool(done.stderr)), (status, loud))


class Result(Case):
    def result(self, stream, *options):
        done = run("result", "--schema", SCHEMA, "--tool", "submit_result", *options, stdin=stream)
        return done.returncode, done.stdout.decode()

    def test_the_latest_call_decides(self):
        self.assertEqual(
            self.result(sse(agui_run(*submit("a", BAD), *submit("b", GOOD)))), (0, GOOD + "\n")
        )
        worsened = sse(agui_run(*submit("a", GOOD), *submit("b", BAD)))
        self.assertEqual(self.result(worsened), (1, ""))
        self.assertEqual(self.result(worsened, "--last-valid"), (0, GOOD + "\n"))

    def test_each_failure_has_its_status(self):
        events = agui_run(*submit("a", GOOD))
        self.assertEqual(self.result(sse(agui_run())), (3, ""))
        self.assertEqual(self.result(sse(events[:-1])), (4, ""))
        self.assertEqual(
            self.result(sse([*events, {"type": "RUN_ERROR", "message": "x"}])), (1, "")
        )
        self.assertEqual(self.result("plain text\n"), (1, ""))

    def test_without_an_answer_the_tools_that_were_called_are_named(self):
        for names, options, said in [
            ("fgf", ["--tool", "h"], b"calls f, g\n"),
            (["f\ng"], ["--tool", "h"], b"calls f\\ng\n"),
            ("abcdefghi", ["--tool", "z"], b"calls a, b, c, d, e, f, g, h and more\n"),
            ("f", [], b"calls f; if the answer is in a call, give --tool\n"),
        ]:
            events = [e for i, name in enumerate(names) for e in agui_call(str(i), name, "{}")]
            done = run("result", "--schema", SCHEMA, *options, stdin=sse(agui_run(*events)))
            self.assertEqual(done.returncode, 3)
            self.assertIn(said, done.stderr)

    def test_a_lost_record_may_have_been_a_later_call(self):
        events = agui_run(*submit("a", GOOD))
        self.assertEqual(
            self.result(sse(events[:-1]) + 'data: {"ty\n\n' + sse(events[-1:])), (1, "")
        )

    def test_feedback_names_each_fault(self):
        status, text = self.result(sse(agui_run(*submit("a", BAD))), "--feedback")
        self.assertEqual(status, 1)
        for part in ["submit_result", "/category", '"billing"', "/priority"]:
            self.assertIn(part, text)

    def test_without_a_tool_the_last_message_is_the_answer(self):
        texts = [("m", "Let me see."), ("n", GOOD[:9]), ("n", GOOD[9:])]
        chunks = [{"type": "TEXT_MESSAGE_CHUNK", "messageId": i, "delta": d} for i, d in texts]
        done = run("result", "--schema", SCHEMA, stdin=sse(agui_run(*chunks)))
        self.assertEqual((done.returncode, done.stdout.decode()), (0, GOOD + "\n"))

    def test_a_missed_call_that_a_snapshot_brings_keeps_its_place(self):
        other = GOOD.replace("1", "2")
        *begun, end = submit("b", GOOD)
        for events, options, expected in [
            ([*begun, end, snapshot(a=other, b=GOOD)], [], (0, GOOD + "\n")),
            ([*begun, snapshot(a=other, b=GOOD), end], [], (0, GOOD + "\n")),
            ([*begun, end, snapshot(a=other, b=GOOD)], ["--last-valid"], (0, GOOD + "\n")),
            ([*begun, end, snapshot(b=GOOD, c=other)], [], (0, other + "\n")),
            ([*begun, end, snapshot(a=BAD, b=GOOD, c=other)], [], (0, other + "\n")),
            ([*submit("b", BAD), snapshot(a=GOOD, b=BAD)], [], (1, "")),
            ([*submit("b", BAD), snapshot(a=GOOD, b=BAD)], ["--last-valid"], (0, GOOD + "\n")),
        ]:
            self.assertEqual(self.result(sse(agui_run(*events)), *options), expected, events)

    def assert_order(self, events, texts):
        """`texts` are the calls as they stand in the end, in their true order."""
        valid = [(0, text + "\n") for text in texts if text != BAD]
        stream = sse(agui_run(*events))
        self.assertEqual(self.result(stream), (1, "") if texts[-1] == BAD else valid[-1], events)
        self.assertEqual(self.result(stream, "--last-valid"), [(1, ""), *valid][-1], events)

    def test_the_answers_do_not_depend_on_how_each_call_came(self):
        ways = list(itertools.product(["streamed", "missed", "corrected"], [True, False]))
        for calls in itertools.product(ways, repeat=3):
            events, texts = [], {}
            for key, (way, valid) in zip("abc", calls, strict=True):
                texts[key] = good(key) if valid else BAD
                if way != "missed":
                    events += submit(key, texts[key] if way == "streamed" else good("stale"))
            self.assert_order([*events, snapshot(**texts)], list(texts.values()))

    def test_calls_keep_their_order_over_several_snapshots(self):
        a, b, c = (good(key) for key in "abc")
        last = submit("z", BAD)
        for events, texts in [
            ([*last, snapshot(b=b, z=BAD), snapshot(a=a, b=b, z=BAD)], [a, b, BAD]),
            ([*last, snapshot(a=a, z=BAD), snapshot(a=a, b=b, z=BAD)], [a, b, BAD]),
            ([snapshot(c=c), snapshot(a=a, b=b, c=c)], [a, b, c]),
            ([*last, *submit("c", c), snapshot(a=a, z=BAD)], [a, BAD, c]),
            ([*last, snapshot(a=a, z=BAD), *submit("b", b), *submit("y", BAD)], [a, b, BAD]),
        ]:
            self.assert_order(events, texts)

    def test_a_schema_file_that_is_none_is_named(self):
        for text, cause in [
            ('{"name":"f","parameters":{"type":"object"}}', 'holds one under "parameters"'),
            ('{"tools":[{"name":"f"}]}', 'holds one under "tools"'),
            ("```json\n{}\n```", "Markdown code fence"),
            ('{"enum":[1,\n]}', "no comma after the last item"),
            ("// Triage\n{}", "no comments"),
            ("{'type':'object'}", "no single quotes"),
            ('{"uniqueItems":True}', "spells it true"),
        ]:
            done = run("result", "--schema", self.write("s.json", text), EXAMPLES / "triage.sse")
            self.assertEqual((done.returncode, done.stdout), (2, b""))
            self.assertIn(cause, done.stderr.decode())

    def test_what_only_looks_like_json_is_named(self):
        chunk = {"type": "TEXT_MESSAGE_CHUNK", "messageId": "m", "delta": f"```\n{GOOD}\n```"}
        done = run("result", "--schema", SCHEMA, "--feedback", stdin=sse(agui_run(chunk)))
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"Markdown code fence", done.stdout)

    def test_a_later_stream_of_another_dialect_is_not_passed_over(self):
        stream = sse(agui_run(*submit("a", GOOD)))
        later = [{"version": 1, "type": kind} for kind in ["session_start", "run_start"]]
        self.assertEqual(self.result(stream + sse(later)), (1, ""))
        gemini = sse([{"candidates": [{"finishReason": "STOP"}]}])
        chat = sse([{"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]}])
        for first in [stream, gemini, chat]:
            self.assertIn(b"are niminal", run("calls", stdin=first + sse(later)).stderr)
        self.assertEqual(self.result(stream + sse([{"type": "ping"}] * 3)), (0, GOOD + "\n"))

    def test_a_servers_last_words_are_shown(self):
        done = run("result", "--schema", SCHEMA, stdin=sse([agui_run()[0], {"error": "no quota"}]))
        self.assertEqual(done.returncode, 4)
        self.assertIn(b"no quota", done.stderr)

    def test_an_answer_without_a_schema_is_refused(self):
        done = run("result", "--tool", "submit_result", EXAMPLES / "triage.sse")
        self.assertEqual((done.returncode, done.stdout), (2, b""))

    def test_the_example_prints_typed_values(self):
        stream = (EXAMPLES / "triage-retry.sse").read_bytes()
        done = run(SCHEMA, program=BUILD / "triage", stdin=stream)
        expected = b'category: billing\npriority: 2\nsummary: "Charged twice for one order"\n'
        self.assertEqual((done.returncode, done.stdout), (0, expected))
        self.assertEqual(run(SCHEMA, program=BUILD / "triage", stdin=stream[:-40]).returncode, 1)


if __name__ == "__main__":
    unittest.main()
