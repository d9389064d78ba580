"""agentwire convert"""

import json
import select
import subprocess
import unittest

from harness import AGENTWIRE, BUILD, Case, agui_call, agui_run, json_lines, jsonl, run, sse

OTHERS = ("niminal", "openai-chat", "anthropic")
TARGETS = ("ag-ui", *OTHERS)


def say(message_id, *deltas, role="assistant"):
    return [
        {"type": "TEXT_MESSAGE_START", "messageId": message_id, "role": role},
        *({"type": "TEXT_MESSAGE_CONTENT", "messageId": message_id, "delta": d} for d in deltas),
        {"type": "TEXT_MESSAGE_END", "messageId": message_id},
    ]


def snapshot(call_id, name, text):
    call = {"id": call_id, "type": "function", "function": {"name": name, "arguments": text}}
    message = {"id": "m", "role": "assistant", "toolCalls": [call]}
    return {"type": "MESSAGES_SNAPSHOT", "messages": [message]}


def chunk(delta, finish=None, response="chat-1"):
    return {"id": response, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}


def entry(index, text, call_id=None, name=None):
    head = {"id": call_id, "type": "function"} if call_id else {}
    function = {"arguments": text, **({"name": name} if name else {})}
    return chunk({"tool_calls": [{"index": index, **head, "function": function}]})


def chat(*chunks, finish="tool_calls"):
    return sse([chunk({"role": "assistant"}), *chunks, chunk({}, finish)]) + "data: [DONE]\n\n"


def niminal(*records):
    records = [{"type": "session_start"}, {"type": "run_start"}, *records, {"type": "run_end"}]
    records.append({"type": "session_end", "success": True})
    return jsonl({"version": 1, "session_id": "s", "turn_id": "t", **r} for r in records)


def convert(target, stream, *options):
    return run("convert", "--to", target, *options, stdin=stream)


def calls(stream):
    return json_lines(run("calls", stdin=stream).stdout)


def whole(stream):
    return [(call["name"], call["arguments"]) for call in calls(stream) if "arguments" in call]


def records_of(target, stream):
    return json_lines(convert(target, stream, "--framing", "jsonl").stdout)


class Translating(Case):
    def test_interleaved_calls_keep_their_order_and_their_numbers(self):
        first = agui_call("a", "f", '{"n":', "1.10}")
        second = agui_call("b", "g", '{"n":9007199254740993}')
        stream = sse(agui_run(*first[:2], *second, *first[2:]))
        for target in OTHERS:
            with self.subTest(target):
                done = convert(target, stream)
                self.assertEqual((done.returncode, done.stderr), (0, b""))
                lines = run("calls", "--eager", stdin=done.stdout).stdout
                self.assertRegex(lines, rb'"a".*{"n":1\.10}.*\n.*"b".*{"n":9007199254740993}')
        indexes = [r["index"] for r in records_of("anthropic", stream) if "index" in r]
        self.assertEqual(indexes, sorted(indexes))

    def test_a_call_that_is_named_late_keeps_its_place(self):
        stream = chat(entry(0, "{", "a"), entry(1, "{}", "b", "g"), entry(0, "}", name="f"))
        for target in ("ag-ui", "niminal", "anthropic"):
            self.assertEqual(whole(convert(target, stream).stdout), [("f", {}), ("g", {})])

    def test_turns_become_responses_or_steps(self):
        stream = sse(agui_run(*agui_call("a", "f", "{}", result="ok"), *say("m", "Done.")))
        stops = [r["delta"] for r in records_of("anthropic", stream) if "usage" in r]
        self.assertEqual([stop["stop_reason"] for stop in stops], ["tool_use", "end_turn"])
        self.assertEqual(convert("openai-chat", stream).stdout.count(b"[DONE]"), 2)
        steps = [r["step"] for r in records_of("niminal", stream) if r["type"] == "step_end"]
        self.assertEqual(steps, [0, 1])

    def test_results_follow_their_calls_to_new_ids(self):
        records = []
        for n in (1, 2):
            records.append({"type": "tool_call", "tool_id": "x", "tool_name": "f", "input": {}})
            records.append({"type": "tool_result", "tool_id": "x", "output": f"result {n}"})
        done = convert("ag-ui", niminal(*records))
        first, second = calls(done.stdout)
        self.assertEqual((first["id"], first["output"]), ("x", "result 1"))
        self.assertEqual((second["id"][:5], second["output"]), ("call_", "result 2"))
        self.assertIn(b"dropped reused call ids: 1", done.stderr)

    def test_new_ids_follow_from_the_run_id(self):
        stream = jsonl([{"message": {"role": "assistant", "content": "Hi"}, "done": True}])

        def message_id(run_id):
            done = convert("ag-ui", stream, "--framing", "jsonl", "--run-id", run_id)
            start, message, *_ = json_lines(done.stdout)
            self.assertEqual(start["runId"], run_id)
            return message["messageId"]

        self.assertEqual(message_id("one"), message_id("one"))
        self.assertNotEqual(message_id("one"), message_id("two"))

    def test_what_is_dropped_is_counted(self):
        call = agui_call("a", "f", "{}", result="ok")
        state = {"type": "STATE_SNAPSHOT", "snapshot": {}}
        done = convert(
            "anthropic", sse(agui_run(*say("u", "Hi", role="user"), *call, state, state))
        )
        self.assertEqual(done.returncode, 0)
        self.assertEqual(
            done.stderr.decode().splitlines(),
            [
                "agentwire: <stdin>: dropped messages that are not the assistant's: 1",
                "agentwire: <stdin>: dropped tool results: 1",
                "agentwire: <stdin>: dropped other events: 2",
            ],
        )

    def test_repeats_and_server_calls_are_not_for_a_client(self):
        call = agui_call("a", "f", '{"n":1}')
        for target in OTHERS:
            done = convert(target, sse(agui_run(*call, *call)))
            self.assertEqual(whole(done.stdout), [("f", {"n": 1})])
            self.assertIn(b"repeated calls: 1", done.stderr)
        block = {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {"q": 1}}
        message = {"type": "message", "content": [block], "stop_reason": "end_turn"}
        for target in ("ag-ui", "niminal", "openai-chat"):
            done = convert(target, jsonl([message]))
            self.assertEqual(calls(done.stdout), [])
            self.assertIn(b"server-side calls: 1", done.stderr)

    def test_arguments_that_are_no_object(self):
        stream = sse(agui_run(*agui_call("a", "f", "[1]")))
        self.assertEqual(whole(convert("openai-chat", stream).stdout), [("f", [1])])
        for target in ("niminal", "anthropic"):
            done = convert(target, stream)
            self.assertEqual(calls(done.stdout), [])
            self.assertIn(b"no whole object: 1", done.stderr)

    def test_usage_and_signatures(self):
        usage = {"input_tokens": 5, "cache_read_input_tokens": 7, "output_tokens": 3}
        content = [{"type": "thinking", "thinking": "Hm", "signature": "sig"}]
        message = {"type": "message", "content": content, "stop_reason": "end_turn", "usage": usage}
        there = convert("ag-ui", jsonl([message])).stdout
        back = records_of("anthropic", there)
        self.assertIn(
            {"type": "signature_delta", "signature": "sig"}, [r.get("delta") for r in back]
        )
        self.assertEqual({key: back[-2]["usage"][key] for key in usage}, usage)

    def test_it_writes_before_the_input_ends(self):
        stream = sse(agui_run(*agui_call("a", "f", '{"first":'))[:3]).encode()
        for target in ("ag-ui", "openai-chat", "anthropic"):
            command = [AGENTWIRE, "convert", "--to", target]
            pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
            with subprocess.Popen(command, bufsize=0, **pipes) as process:
                process.stdin.write(stream)
                self.assertTrue(select.select([process.stdout], [], [], 60)[0])
                self.assertIn(b"first", process.stdout.read(65536))
                process.communicate()

    def test_usage_errors(self):
        for options in (["--to", "morse"], ["--to", "gemini"], ["--framing", "xml"]):
            done = run("convert", *options, stdin=sse(agui_run()))
            self.assertEqual((done.returncode, done.stdout), (2, b""))

    def test_the_example_producer(self):
        for target in TARGETS:
            stream = run(target, program=BUILD / "produce").stdout
            self.assertEqual(whole(stream), [("weather", {"city": "Oslo"})])


class Rewriting(Case):
    def test_text_of_a_failed_attempt_is_not_written(self):
        stream = niminal(
            {"type": "message_delta", "delta": "Wrong"},
            {"type": "message", "role": "assistant", "content": "Right"},
        )
        self.assertEqual(run("text", stdin=convert("ag-ui", stream).stdout).stdout, b"Right\n")
        eager = convert("ag-ui", stream, "--eager")
        self.assertEqual(run("text", stdin=eager.stdout).stdout.split(), [b"Wrong", b"Right"])
        self.assertIn(b"withdrawals of written text: 1", eager.stderr)

    def test_a_snapshot_supplies_arguments_that_were_never_sent(self):
        stream = sse(agui_run(*agui_call("a", "f", result="ok"), snapshot("a", "f", '{"n":1}')))
        for target in OTHERS:
            self.assertEqual(whole(convert(target, stream).stdout), [("f", {"n": 1})])

    def test_a_call_without_arguments_stands(self):
        stream = sse(agui_run(*agui_call("a", "f", result="ok"), *agui_call("b", "g")))
        for target in OTHERS:
            self.assertEqual(whole(convert(target, stream).stdout), [("f", {}), ("g", {})])

    def test_replaced_arguments_make_one_whole_call(self):
        start, delta, end = agui_call("a", "f", '{"old":')
        stream = sse(agui_run(start, delta, snapshot("a", "f", '{"new":1}'), end))
        for target in OTHERS:
            self.assertEqual(whole(convert(target, stream).stdout), [("f", {"new": 1})])

    def test_a_correction_that_comes_too_late_fails_the_response(self):
        stream = sse(agui_run(*agui_call("a", "f", '{"n":1}'), snapshot("a", "f", '{"n":2}')))
        for target in OTHERS:
            done = convert(target, stream)
            self.assertIn(b"corrections of written calls: 1", done.stderr)
            self.assertIn(b"[stream/failed]", run("calls", stdin=done.stdout).stderr)


class Faults(Case):
    def test_a_call_that_lost_a_record_stays_malformed(self):
        events = agui_run(*agui_call("a", "f", '{"n":1', "}"))
        stream = sse(events[:3]) + 'data: {"type":"TOOL_CALL_ARGS","delta":"0\n\n' + sse(events[3:])
        for options in [["--to", target] for target in TARGETS] + [["--framing", "jsonl"]]:
            with self.subTest(options):
                done = run("convert", *options, stdin=stream)
                self.assertEqual((done.returncode, whole(done.stdout)), (1, []))
                self.assertEqual(run("calls", stdin=done.stdout).returncode, 1)

    def test_empty_text_at_a_limit_does_not_become_an_object(self):
        stream = chat(entry(0, "{}", "a", "f"), entry(1, "", "b", "g"), finish="length")
        for target in TARGETS:
            done = convert(target, stream)
            self.assertEqual((done.returncode, whole(done.stdout)), (1, [("f", {})]))

    def test_a_run_that_lost_a_call_or_another_dialect_fails(self):
        nameless = jsonl(agui_run({"type": "TOOL_CALL_CHUNK", "toolCallId": "a", "delta": "{}"}))
        foreign = jsonl([*agui_run(), *[{"message": {"content": "a"}, "done": False}] * 2])
        for stream in nameless, foreign:
            for target in OTHERS:
                with self.subTest(target, stream=stream):
                    reread = run("calls", stdin=convert(target, stream).stdout)
                    self.assertIn(b"part of the stream was lost", reread.stderr)

    def test_failures_and_cuts_stay(self):
        error = {"type": "RUN_ERROR", "message": "no credit"}
        events = agui_run(*say("m", "Hi"))
        cases = [
            (sse([*events[:-1], error]), rb"no credit \[stream/failed"),
            (sse([*events, error]), rb"no credit \[stream/failed"),
            (sse(events[:-1]) + "event: error\ndata: no credit\n\n", rb"no credit \[stream/failed"),
            (sse(events[:1]), b"stream/truncated"),
            (sse(events) + 'data: {"type":"RUN_ST', b"stream/(truncated|cut-tail)"),
        ]
        for options in [["--to", target] for target in TARGETS] + [["--framing", "jsonl"]]:
            for stream, sign in cases:
                with self.subTest(options=options, stream=stream):
                    done = run("convert", *options, stdin=stream)
                    self.assertEqual(done.returncode, 1)
                    self.assertRegex(run("calls", stdin=done.stdout).stderr, sign)


class Reframing(Case):
    def there_and_back(self, stream):
        lines = run("convert", "--framing", "jsonl", stdin=stream).stdout
        self.assertEqual(run("convert", "--framing", "sse", stdin=lines).stdout.decode(), stream)
        self.assertEqual(run("convert", stdin=lines).stdout, lines)
        return lines

    def test_records_keep_their_bytes(self):
        odd = '{"type":"CUSTOM",  "name":"\\u0041", "value":1.0e1 }'
        start, end = agui_run()
        lines = self.there_and_back(sse([start]) + f"data: {odd}\n\n" + sse([end]))
        self.assertEqual(lines.decode().splitlines()[1], odd)

    def test_chat_gets_each_done_back(self):
        second = [
            chunk({"role": "assistant", "content": "b"}, response="2"),
            chunk({}, "stop", "2"),
        ]
        stream = chat(chunk({"content": "a"}), finish="stop") + sse(second) + "data: [DONE]\n\n"
        self.assertEqual(len(json_lines(self.there_and_back(stream))), 5)

    def test_a_done_that_alone_ends_a_response_is_kept(self):
        lines = self.there_and_back(sse([entry(0, "{}", "a", "f")]) + "data: [DONE]\n\n")
        self.assertEqual(whole(lines), [("f", {})])

    def test_anthropic_gets_its_event_names_back(self):
        stream = convert("anthropic", sse(agui_run(*say("m", "Hi")))).stdout.decode()
        self.assertTrue(stream.startswith("event: message_start\ndata: {"))
        self.there_and_back(stream)

    def test_an_error_event_fails_its_run_once_in_json_lines(self):
        for start, own in [
            (sse([chunk({"content": "a"}, "stop")]), '{"error":{"message":"no"}}'),
            (sse(agui_run()), '{"type":"RUN_ERROR","message":"no"}'),
        ]:
            for data in own, "no", '{"code":"busy","message":"no","type":"server_error"}':
                with self.subTest(start, data=data):
                    stream = f"{start}event: error\ndata: {data}\n\n"
                    copy = run("convert", "--framing", "jsonl", stdin=stream).stdout
                    self.assertEqual(run("calls", stdin=copy).stderr.count(b"[stream/failed]"), 1)

    def test_only_what_is_no_record_is_replaced(self):
        def copy(stream):
            return run("convert", "--to=openai-chat", "--max-depth=8", stdin=stream).stdout.decode()

        deep_call = chat(entry(0, "[" * 9 + "]" * 9, "a", "f"))
        self.assertEqual(copy(deep_call), deep_call)
        deep_record = 'data: {"a":' + "[" * 9 + "]" * 9 + "}\n\n"
        self.assertEqual(
            copy(deep_call + deep_record), deep_call + 'data: {"unreadable record"}\n\n'
        )
        self.assertEqual(copy(deep_call + 'data: {"id'), deep_call + 'data: {"')

    def test_a_record_of_several_lines(self):
        events = agui_run(*say("m", "a  b"))
        pretty = json.dumps(events, indent=2).replace("\n", "\r\n")
        self.assertEqual(json_lines(run("convert", stdin=pretty).stdout), events)
        framed = run("convert", "--framing", "sse", stdin=pretty).stdout
        self.assertEqual(
            json_lines(run("convert", "--framing", "jsonl", stdin=framed).stdout), events
        )

    def test_sse_fields_stay(self):
        stream = "".join(f"id: {n}\nevent: ag_ui\n{sse([e])}" for n, e in enumerate(agui_run()))
        self.assertEqual(convert("ag-ui", stream).stdout.decode(), stream)


if __name__ == "__main__":
    unittest.main()
