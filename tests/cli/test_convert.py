"""agentwire convert"""

import itertools
import json
import select
import subprocess
import unittest

from harness import AGENTWIRE, BUILD, Case, agui_call, agui_run, json_lines, jsonl, run, sse

OTHERS = ("niminal", "ai-sdk", "openai-chat", "anthropic", "openai-responses", "gemini", "ollama")
WITH_WHOLE_CALLS = ("niminal", "gemini", "ollama")
COUNTS = ("input", "output", "cache_read")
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


def reply(*content):
    return jsonl([{"type": "message", "id": "m", "content": content, "stop_reason": "end_turn"}])


def blocks(*starts_and_deltas):
    """An Anthropic stream. Each block is its start, its delta, and what its stop adds."""
    records = [{"type": "message_start", "message": {"id": "m", "role": "assistant"}}]
    for index, (start, delta, stop) in enumerate(starts_and_deltas):
        records.append({"type": "content_block_start", "index": index, "content_block": start})
        records.append({"type": "content_block_delta", "index": index, "delta": delta})
        records.append({"type": "content_block_stop", "index": index, **stop})
    records.append({"type": "message_delta", "delta": {"stop_reason": "end_turn"}})
    return jsonl([*records, {"type": "message_stop"}])


def text_block(text, **stop):
    return {"type": "text", "text": ""}, {"type": "text_delta", "text": text}, stop


def response(*items):
    return jsonl([{"object": "response", "id": "r", "status": "completed", "output": items}])


def pi_thinks_and_calls():
    """Pi gives its signatures only at the end of the message."""
    thought = {"type": "thinking", "thinking": "Hm", "thinkingSignature": "S1"}
    call = {"type": "toolCall", "id": "a", "name": "f", "arguments": {"n": 1}}
    updates = [
        {"type": "thinking_start", "contentIndex": 0},
        {"type": "thinking_delta", "contentIndex": 0, "delta": "Hm"},
        {"type": "thinking_end", "contentIndex": 0, "content": "Hm"},
        {"type": "toolcall_start", "contentIndex": 1, "id": "a", "toolName": "f"},
        {"type": "toolcall_delta", "contentIndex": 1, "delta": '{"n":1}'},
        {"type": "toolcall_end", "contentIndex": 1, "toolCall": call},
    ]
    content = [thought, {**call, "thoughtSignature": "S2"}]
    message = {"role": "assistant", "content": content, "stopReason": "toolUse"}
    return jsonl(
        [
            {"type": "agent_start"},
            {"type": "turn_start"},
            {"type": "message_start", "message": {"role": "assistant", "content": []}},
            *({"type": "message_update", "assistantMessageEvent": update} for update in updates),
            {"type": "message_end", "message": message},
            {"type": "turn_end", "message": message, "toolResults": []},
            {"type": "agent_end", "messages": []},
        ]
    )


def signed(stream):
    """What `state` finds signed in a stream: each text or tool's name, with its signature."""
    done = run("state", stdin=stream)
    assert done.returncode == 0, done.stderr
    found = []
    for message in json.loads(done.stdout)["messages"]:
        found.append((message.get("content"), message.get("encryptedValue")))
        for call in message.get("toolCalls", []):
            found.append((call["function"]["name"], call.get("encryptedValue")))
    return [pair for pair in found if pair[1]]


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
            self.assertEqual(done.returncode, 1)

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

    def test_text_reasoning_counts_and_a_limit_read_back(self):
        usage = {"input_tokens": 5, "cache_read_input_tokens": 7, "output_tokens": 3}
        content = [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "Hi"}]
        message = {"type": "message", "content": content, "stop_reason": "max_tokens"}
        for target in "ai-sdk", "openai-chat", "openai-responses", "gemini", "ollama":
            with self.subTest(target):
                done = convert(target, jsonl([{**message, "usage": usage}]))
                self.assertEqual(run("lint", stdin=done.stdout).returncode, 0)
                last = {e["type"]: e for e in json_lines(run("events", stdin=done.stdout).stdout)}
                self.assertEqual((last["reasoning"]["text"], last["text"]["text"]), ("Hm", "Hi"))
                self.assertEqual(last["run_end"]["finish"], "length")
                counts = [last["usage"].get(f"{key}_tokens", 0) for key in COUNTS]
                self.assertEqual(counts, [12, 3, 0 if target == "ollama" else 7])
                self.assertEqual(b"dropped token counts" in done.stderr, target == "ollama")

    def test_ollama_has_no_finish_for_a_content_policy(self):
        done = convert("ollama", chat(chunk({"content": "Hi"}), finish="content_filter"))
        self.assertEqual(done.returncode, 1)
        self.assertIn("content policy", json_lines(done.stdout)[-1]["error"])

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
        for options in (["--to", "morse"], ["--to", "pi"], ["--framing", "xml"]):
            done = run("convert", *options, stdin=sse(agui_run()))
            self.assertEqual((done.returncode, done.stdout), (2, b""))

    def test_the_example_producer(self):
        for target in TARGETS:
            stream = run(target, program=BUILD / "produce").stdout
            self.assertEqual(whole(stream), [("weather", {"city": "Oslo"})])


class LostCalls(Case):
    def assert_fails(self, target, stream, reason):
        done = convert(target, stream)
        self.assertEqual(done.returncode, 1)
        self.assertIn(reason, done.stderr)
        reread = run("calls", stdin=done.stdout)
        self.assertRegex(reread.stderr, reason + rb".*\[stream/failed\]")
        return json_lines(reread.stdout)

    def test_null_becomes_an_object_only_where_it_must(self):
        stream = sse(agui_run(*agui_call("a", "f", " nu", "ll")))
        for target, expected in ("anthropic", {}), ("niminal", {}), ("openai-chat", None):
            done = convert(target, stream)
            self.assertEqual((done.returncode, whole(done.stdout)), (0, [("f", expected)]))

    def test_the_response_that_fails_is_that_of_the_call(self):
        first = agui_call("a", "f", "{}", result="ok")
        stream = sse(agui_run(*first, *agui_call("b", "g", "7"), *say("m", "Done.")))
        ends = [r["type"] for r in records_of("anthropic", stream)]
        self.assertEqual(
            [e for e in ends if e in ("message_stop", "error")], ["message_stop", "error"]
        )

    def test_free_text(self):
        stream = response({"type": "custom_tool_call", "call_id": "a", "name": "f", "input": "ls"})
        for target in "ag-ui", "ai-sdk", "openai-responses":
            self.assertEqual(whole(convert(target, stream).stdout), [("f", "ls")])
        for target in "openai-chat", "anthropic", *WITH_WHOLE_CALLS:
            self.assertEqual(self.assert_fails(target, stream, b"free text"), [])

    def test_a_namespace(self):
        call = {"type": "tool_use", "id": "a", "name": "f", "toolset_name": "crm", "input": {}}
        for target in "anthropic", "openai-responses":
            (kept,) = calls(convert(target, reply(call)).stdout)
            self.assertEqual(kept["namespace"], "crm")
        (message,) = json.loads(run("state", stdin=reply(call)).stdout)["messages"]
        self.assertEqual(message["toolCalls"][0]["metadata"], {"namespace": "crm"})
        for target in "ag-ui", "ai-sdk", "openai-chat", *WITH_WHOLE_CALLS:
            self.assertEqual(self.assert_fails(target, reply(call), b"namespace"), [])
            done = convert(target, reply({**call, "toolset_name": "f"}))
            self.assertEqual((done.returncode, whole(done.stdout)), (0, [("f", {})]))

    def test_a_built_in_tool(self):
        action = {"type": "exec", "command": ["ls"]}
        stream = response({"type": "local_shell_call", "call_id": "a", "action": action})
        for target in TARGETS:
            self.assertEqual(self.assert_fails(target, stream, b"built-in"), [])


class Ids(Case):
    def ids_in(self, target, *ids):
        events = [event for one in ids for event in agui_call(one, "f", "{}")]
        done = convert(target, sse(agui_run(*events)))
        self.assertEqual(done.returncode, 0)
        return [call["id"] for call in calls(done.stdout)]

    def test_ids_become_legal_and_stay_apart(self):
        ids = ["a.b", "a:b", "a_b", "é" * 40, "x" * 70 + "1", "x" * 70 + "2", "y" * 40, "y" * 64]
        for target, form, kept in [
            ("anthropic", r"[A-Za-z0-9_-]{1,64}", ["a_b", "y" * 40, "y" * 64]),
            ("openai-chat", r".{1,40}", ["a.b", "a:b", "a_b", "y" * 40]),
        ]:
            written = self.ids_in(target, *ids)
            self.assertEqual(len(set(written)), len(ids))
            self.assertEqual([one for one in written if one in ids], kept)
            for one in written:
                self.assertRegex(one, f"^{form}$")
            self.assertEqual(self.ids_in(target, *reversed(ids)), written[::-1])

    def test_a_new_id_does_not_take_that_of_another_call(self):
        (made,) = self.ids_in("anthropic", "a.b")
        self.assertEqual(len(set(self.ids_in("anthropic", made, "a.b"))), 2)


class Signatures(Case):
    def test_those_that_come_after_their_message(self):
        stream = pi_thinks_and_calls()
        both = [("Hm", "S1"), ("f", "S2")]
        self.assertEqual(signed(stream), both)
        for target, expected in ("ag-ui", both), ("openai-chat", both), ("anthropic", both[:1]):
            with self.subTest(target):
                self.assertEqual(signed(convert(target, stream).stdout), expected)
        eager = convert("anthropic", stream, "--eager")
        self.assertIn(b"dropped signatures: 2", eager.stderr)

    def test_one_just_behind_its_message(self):
        events = [
            {"type": f"REASONING_MESSAGE_{part}", "messageId": name, **more}
            for name in ("one", "two")
            for part, more in (("START", {}), ("CONTENT", {"delta": name}), ("END", {}))
        ]
        value = {"subtype": "message", "entityId": "two", "encryptedValue": "S"}
        stream = sse(agui_run(*events, {"type": "REASONING_ENCRYPTED_VALUE", **value}))
        self.assertEqual(signed(convert("anthropic", stream).stdout), [("two", "S")])

    def test_gemini_takes_only_base64(self):
        for signature, expected in ("c2k=", [("Hm", "c2k=")]), ('{"id":1}', []):
            done = convert(
                "gemini", reply({"type": "thinking", "thinking": "Hm", "signature": signature})
            )
            self.assertEqual(signed(done.stdout), expected)
            self.assertEqual(b"dropped signatures: 1" in done.stderr, not expected)

    def test_those_with_no_text(self):
        hidden = [{"type": "redacted_thinking", "data": data} for data in ("S2", "S3")]
        stream = reply({"type": "thinking", "thinking": "Hm", "signature": "S1"}, *hidden)
        expected = [("Hm", "S1"), ("", "S2"), ("", "S3")]
        self.assertEqual(signed(stream), expected)
        for target in "ag-ui", "openai-chat", "anthropic", "openai-responses", "gemini":
            with self.subTest(target):
                there = convert(target, stream).stdout
                self.assertEqual(signed(there), expected)
                back = [r.get("content_block") for r in records_of("anthropic", there)]
                self.assertEqual([block for block in back if block][1:], hidden)


class Rewriting(Case):
    def test_withdrawn_text_is_never_joined_to_what_replaces_it(self):
        stream = blocks(text_block("Wrong", incomplete=True), text_block("Right"))
        for target, status in ("ag-ui", 0), ("niminal", 0), ("openai-chat", 1):
            with self.subTest(target):
                done = convert(target, stream)
                reread = run("text", stdin=done.stdout)
                self.assertEqual(reread.stdout.split(), [b"Wrong", b"Right"])
                self.assertEqual((done.returncode, reread.returncode), (status, status))
        (message,) = json.loads(run("state", stdin=stream).stdout)["messages"]
        self.assertEqual(message["content"], "Right")
        self.assertIn(b"  Wrong\n  (withdrawn)\n", run("show", stdin=stream).stdout)
        self.assertIn(b'"status":"withdrawn"', run("show", "--html", stdin=stream).stdout)

    def test_text_of_a_failed_attempt_is_not_written(self):
        stream = niminal(
            {"type": "message_delta", "delta": "Wrong"},
            {"type": "message", "role": "assistant", "content": "Right"},
        )
        self.assertEqual(run("text", stdin=convert("ag-ui", stream).stdout).stdout, b"Right\n")
        eager = convert("ag-ui", stream, "--eager")
        self.assertEqual(run("text", stdin=eager.stdout).stdout.split(), [b"Wrong", b"Right"])
        self.assertIn(b"withdrawals of written text: 1", eager.stderr)
        self.assertEqual(convert("anthropic", stream, "--eager").returncode, 1)

    def test_arguments_that_a_servers_schema_may_change_wait_for_their_end(self):
        call = {"toolCallId": "a", "toolName": "f"}
        stream = sse(
            [
                {"type": "tool-input-start", **call},
                {"type": "tool-input-delta", "toolCallId": "a", "inputTextDelta": '{"x":1}'},
                {"type": "tool-input-available", **call, "input": {"n": 5}},
                {"type": "finish"},
            ]
        )
        for target in "ag-ui", *OTHERS:
            done = convert(target, stream)
            self.assertEqual((done.returncode, whole(done.stdout)), (0, [("f", {"n": 5})]))
        self.assertEqual(convert("anthropic", stream, "--eager").returncode, 1)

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
            done = convert(target, stream)
            self.assertEqual(whole(done.stdout), [("f", {"new": 1})])
            status = 0 if target in WITH_WHOLE_CALLS else 1
            reread = run("calls", stdin=done.stdout)
            self.assertEqual((done.returncode, reread.returncode), (status, status))

    def test_a_correction_that_comes_too_late_fails_the_response(self):
        stream = sse(agui_run(*agui_call("a", "f", '{"n":1}'), snapshot("a", "f", '{"n":2}')))
        for target in OTHERS:
            done = convert(target, stream)
            self.assertEqual(done.returncode, 1)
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

    def test_whatever_breaks_the_input_fails_the_output(self):
        events = agui_run(*agui_call("a", "f", '{"n":1', "0", "}"))

        def numbered(*ids):
            return "".join(f"id: {n}\n{sse([events[n]])}" for n in ids)

        streams = {
            "a skipped id": numbered(0, 1, 2, 4, 5, 6),
            "a repeated id": numbered(0, 1, 2, 3, 4, 5, 6).replace("id: 4", "id: 3"),
            "a start sent twice": sse([*events[:2], *events[1:]]),
            "a damaged first record": 'data: {"type":"RUN_ST?\n\n' + sse(events),
        }
        options = [["--to", target] for target in TARGETS] + [["--framing", "jsonl"], []]
        for (name, stream), words in itertools.product(streams.items(), options):
            with self.subTest(name, options=words):
                done = run("convert", *words, stdin=stream)
                reread = run("calls", stdin=done.stdout)
                self.assertEqual((done.returncode, reread.returncode), (1, 1))

    def test_a_loss_between_turns_fails_the_later_one_too(self):
        events = agui_run(*agui_call("a", "f", "{}", result="ok"), *say("m", "Done."))
        stream = sse(events[:5]) + 'data: {"type":"TOOL?\n\n' + sse(events[5:])
        self.assertEqual(records_of("anthropic", stream)[-1]["type"], "error")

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

    def test_a_run_that_ends_only_after_its_error_fails_once(self):
        records = [{"type": "start"}, {"type": "error", "errorText": "no"}]
        self.assertEqual(
            json_lines(self.there_and_back(sse(records) + "data: [DONE]\n\n")), records
        )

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

    def test_a_whole_reply_becomes_a_stream_only_with_to(self):
        stream = jsonl([{"choices": [{"message": {"content": "Hi"}, "finish_reason": "stop"}]}])
        deltas = [r["choices"][0]["delta"] for r in records_of("openai-chat", stream)]
        self.assertEqual(deltas, [{"role": "assistant"}, {"content": "Hi"}, {}])
        self.assertEqual(run("convert", stdin=stream).stdout.decode(), stream)
        self.assertEqual(records_of("openai-responses", response())[0]["type"], "response.created")

    def test_sse_fields_stay(self):
        stream = "".join(f"id: {n}\nevent: ag_ui\n{sse([e])}" for n, e in enumerate(agui_run()))
        self.assertEqual(convert("ag-ui", stream).stdout.decode(), stream)


if __name__ == "__main__":
    unittest.main()
