"""Every rule is raised by a stream here, and alone, unless its case names what comes with it."""

import json
import re
import unittest

from harness import ROOT, Case, agui_call, agui_run, json_lines, jsonl, run, sse


def event(kind, **fields):
    return {"type": kind, **fields}


def agui(*events, **finish):
    *records, last = agui_run(*events)
    return sse([*records, last | finish])


def text(part, **fields):
    return event(f"TEXT_MESSAGE_{part}", messageId="m", **fields)


def step(part, name):
    return event(f"STEP_{part}", stepName=name)


def snapshot(*messages):
    return event("MESSAGES_SNAPSHOT", messages=list(messages))


def stated_call(call_id, arguments):
    call = {"id": call_id, "type": "function", "function": {"name": "f", "arguments": arguments}}
    return {"id": "m", "role": "assistant", "toolCalls": [call]}


def with_tool(schema, *events):
    first, *rest = agui_run(*events)
    tools = [{"name": "f", "description": "", "parameters": schema}]
    request = {"threadId": "t", "runId": "r", "messages": [], "tools": tools}
    return sse([first | {"input": request}, *rest])


def patch(op, path, **fields):
    return event("STATE_DELTA", delta=[{"op": op, "path": path, **fields}])


def mcp(*messages):
    return jsonl({"jsonrpc": "2.0", "id": 1} | each for each in messages)


def niminal(*records, number=0, success=True):
    inside = [event("step_start"), *records, event("step_end")]
    records = [event("run_start"), *({"step": number} | each for each in inside), event("run_end")]
    records = [event("session_start"), *records, event("session_end", success=success)]
    return jsonl({"version": 1, "session_id": "s"} | each for each in records)


def tool(kind, tool_id="a", **fields):
    return event(f"tool_{kind}", tool_id=tool_id, tool_name="f", **fields)


def result(tool_id="a", output=""):
    return tool("result", tool_id, output=output, is_error=False)


def chunk(delta=None, finish=None, **fields):
    return {"choices": [{"index": 0, "delta": delta or {}, "finish_reason": finish}], **fields}


def chat(*chunks):
    return sse([chunk({"role": "assistant"}, id="c"), *chunks]) + "data: [DONE]\n\n"


def opening(arguments, **fields):
    function = {"name": "f", "arguments": arguments}
    return {"index": 0, "id": "a", "type": "function", "function": function} | fields


def more(arguments, **fields):
    return {"index": 0, "function": {"arguments": arguments}} | fields


def chat_calls(*entries, finish="tool_calls"):
    return chat(*(chunk({"tool_calls": [entry]}) for entry in entries), chunk(finish=finish))


def anthropic(*events):
    stop = event("message_delta", delta={"stop_reason": "end_turn"})
    events = [event("message_start", message={"id": "m"}), *events, stop, event("message_stop")]
    return "".join(f"event: {each['type']}\n{sse([each])}" for each in events)


def with_ids(*numbers):
    """An AG-UI run whose events have these ids, and differ as their ids do."""
    events = agui_run(*(event("RAW", event=number) for number in numbers[1:-1]))
    return "".join(
        f"id: {number}\n{sse([each])}" for number, each in zip(numbers, events, strict=True)
    )


PART = {"output_index": 0, "item_id": "m", "content_index": 0}


def response(kind, **fields):
    return event(f"response.{kind}", **fields)


def responses(*events):
    return sse([response("created", response={}), *events, response("completed", response={})])


def item(stage, **fields):
    return response(f"output_item.{stage}", output_index=0, item={"id": "i"} | fields)


def pi_turn(reason="stop", after=()):
    message = {"role": "assistant", "content": [], "stopReason": reason}
    return [
        event("agent_start"),
        event("message_start", message=message | {"stopReason": "pending"}),
        event("message_end", message=message),
        *after,
        event("agent_end", messages=[], willRetry=reason == "error"),
    ]


def pi(*events):
    return jsonl([event("session", version=3, id="s", cwd="/"), *events, event("agent_settled")])


def pi_gap():
    window = {"truncated": True, "totalLines": 90, "totalBytes": 900}
    window |= {"outputLines": 1, "outputBytes": 1}
    partial = {"content": [event("text", text="x")], "details": {"truncation": window}}
    ids = {"toolCallId": "a", "toolName": "f", "args": {}}
    running = [
        event("tool_execution_start", **ids),
        event("tool_execution_update", **ids, partialResult=partial),
    ]
    return pi(*pi_turn(after=running))


def gemini_path(path):
    call = {"name": "f", "partialArgs": [{"jsonPath": path, "numberValue": 1}]}
    content = {"parts": [{"functionCall": call}]}
    return sse([{"candidates": [{"content": content, "finishReason": "STOP"}]}])


def forgotten():
    calls = [each for n in range(100_000) for each in agui_call(str(n), "f", "{}", result="")]
    return agui(*calls, snapshot(stated_call("0", "{}")))


START, FINISH = sse(agui_run()[:1]), sse(agui_run()[1:])
CALL = agui_call("a", "f", "{}")
RAW = event("RAW", event=1)
AGENT = [event("SUBAGENT_STARTED", subagentRunId="x", name="n")]
AGENT += [event("SUBAGENT_FINISHED", subagentRunId="x")]
TAGGED = {"subagentRunId": "x"}
STOP = chunk(finish="stop")
USAGE = {"usage": {"prompt_tokens": 1}}
TOOL_USE = event("tool_use", id="a", name="f", input={})
FUNCTION = {"type": "function_call", "id": "i", "call_id": "a", "name": "f"}
STATE = event("STATE_SNAPSHOT", snapshot={"a": ["x" * 1000]})
MCP_CALL = {"method": "tools/call", "params": {"name": "f"}}
MCP_RESULT = {"result": {"content": []}}
MCP_TOOLS = {"result": {"tools": [{"name": "f", "inputSchema": {}, "outputSchema": {}}]}}
INTERRUPT = {"id": "i", "reason": "r"}

# A rule's stream, or a tuple of that and what else it takes: options, and the other rules raised.
CASES = {
    "frame/line-ending": agui().replace("\n", "\r\n"),
    "frame/carriage-return": agui().replace("\n\n", "\r\n\n"),
    "frame/noise": START + "a log line\n\n" + FINISH,
    "frame/damaged": START + 'data: "delta":"x"}\n\n' + FINISH,
    "frame/missing-blank-line": START[:-1] + FINISH,
    "frame/unfinished-event": agui()[:-1],
    "frame/stray-data": agui() + "data: [DONE]\n\n",
    "frame/heartbeat": START + "event: heartbeat\ndata: {}\n\n" + FINISH,
    "frame/unnamed-event": re.sub("event: .*\n", "", anthropic()),
    "frame/unseen": START + jsonl([RAW]) + FINISH,
    "frame/cut-record": (START + FINISH[:20], "stream/truncated"),
    "frame/oversize": lambda: agui(event("RAW", event="x" * (10 << 20))),
    "json/syntax": START + "data: {'type':1}\n\n" + FINISH,
    "json/invalid-utf8": agui(text("CHUNK", delta="~")).encode().replace(b"~", b"\xff"),
    "json/lone-surrogate": agui(text("CHUNK", delta="\ud83d")),
    "json/repeated-key": agui(RAW).replace('"event"', '"event": 0, "event"'),
    "shape/no-type": agui({}),
    "shape/unknown-type": agui(event("OTHER")),
    "shape/misspelt-type": agui(event("Custom")),
    "shape/unreadable-field": agui({"delta": "x"}),
    "shape/missing-field": agui(text("START"), text("CONTENT"), text("END")),
    "shape/misspelt-field": agui(event("TEXT_MESSAGE_START", message_id="m"), text("END")),
    "shape/wrong-value": agui(RAW | {"timestamp": 1.5}),
    "shape/unknown-field": agui(RAW | {"extra": 1}),
    "shape/null": agui(result=None),
    "shape/unknown-variant": agui(outcome={"type": "other"}),
    "shape/retired": agui(event("THINKING_START"), event("THINKING_END")),
    "shape/sdk-field": chat_calls(opening("{}", type=None)),
    "shape/version": agui().replace('"runId"', '"protocolVersion": "2.0", "runId"', 1),
    "shape/no-choices": chat(chunk(), {"id": "c"}, STOP),
    "shape/message-beside-delta": chat({"choices": [{"delta": {}, "message": {}}]}, STOP),
    "order/no-run": sse(CALL) + FINISH,
    "order/outside-run": agui() + sse([RAW, RAW]),
    "order/run-in-run": START + agui(),
    "order/already-open": agui(CALL[0], *CALL),
    "order/not-open": agui(*agui_call("a", "f", "{", "}")[1:]),
    "order/stray-end": agui(text("END")),
    "order/left-open": agui(*CALL[:2]),
    "order/unpaired": agui(step("FINISHED", "s")),
    "order/success": niminal(success=False),
    "order/owner": agui(AGENT[0], text("START"), text("END", **TAGGED), AGENT[1]),
    "order/chunk": agui(event("TOOL_CALL_CHUNK", delta="{}")),
    "order/loose-chunk": agui(text("CHUNK"), text("CHUNK", role="user")),
    "order/step": niminal(event("message_delta", step=1, delta="x")),
    "order/step-number": niminal(number=1),
    "order/changed-id": agui(runId="other"),
    "order/reopened": agui(text("START"), text("END"), text("START"), text("END")),
    "order/unknown-parent": agui(CALL[0] | {"parentMessageId": ""}, *CALL[1:]),
    "order/unannounced-agent": agui(RAW | TAGGED),
    "order/ended-agent": agui(*AGENT, RAW | TAGGED),
    "order/no-span": agui(event("REASONING_MESSAGE_CHUNK", messageId="m")),
    "order/step-overlap": agui(*(step(p, n) for p in ("STARTED", "FINISHED") for n in "ab")),
    "order/resumed": sse([item("added", type="message"), response("completed", response={})]),
    "order/unannounced": anthropic(
        event("content_block_delta", index=0, delta=event("text_delta", text="x"))
    ),
    "order/unclosed": anthropic(event("content_block_start", index=0, content_block=TOOL_USE)),
    "order/no-finish": chat(chunk({"content": "x"})),
    "order/finish-repeated": chat(STOP, STOP),
    "order/after-finish": (
        chat(STOP | {"id": "c"}, chunk({"content": "x"}, id="c")),
        "order/no-finish",
    ),
    "order/no-done": chat(STOP).removesuffix("data: [DONE]\n\n"),
    "order/text-corrected": responses(
        item("added", type="message", id="m"),
        response("content_part.added", **PART, part=event("output_text", text="")),
        response("output_text.delta", **PART, delta="a"),
        item("done", type="message", id="m", content=[event("output_text", text="b")]),
    ),
    "order/usage-repeated": chat(chunk(**USAGE), chunk(**USAGE), STOP | USAGE),
    "call/invalid": with_tool({"required": ["x"]}, *CALL),
    "call/undecided": with_tool(
        {"pattern": "^(a|aa)+\\1$"}, *agui_call("a", "f", json.dumps("a" * 80 + "b"))
    ),
    "call/malformed": agui(*agui_call("a", "f", "{}{}")),
    "call/truncated": chat_calls(opening("{"), finish="length"),
    "call/reopened": agui(*agui_call("a", "f", "{"), *agui_call("a", "f", "}")),
    "call/repeated": agui(*CALL, *CALL),
    "call/id-reused": agui(*CALL, *agui_call("a", "g", "[]")),
    "call/corrected": agui(*CALL, snapshot(stated_call("a", "[]"))),
    "call/unknown": agui(agui_call("a", "f", result="")[-1]),
    "call/early-result": agui(*CALL[:2], agui_call("a", "f", result="")[-1], CALL[2]),
    "call/unusable-schema": with_tool({"type": 5}, *CALL),
    "call/no-arguments": agui(*agui_call("a", "f")),
    "call/undeclared-tool": with_tool({}, *agui_call("a", "g", "{}")),
    "call/pending": agui(*CALL, outcome={"type": "success", "pendingToolCallIds": ["b"]}),
    "call/stray-result": niminal(tool("call"), result() | {"tool_name": "g"}),
    "call/no-request": (mcp(MCP_RESULT), "call/unknown"),
    "call/no-response": mcp(MCP_CALL),
    "call/invalid-output": mcp(MCP_TOOLS, MCP_CALL, MCP_RESULT),
    "call/unanswered": niminal(tool("call")),
    "call/result-order": niminal(tool("call"), tool("call", "b"), result("b"), result()),
    "call/snapshot": niminal(
        tool("call"), *(tool("output_delta", delta=d) for d in ("a\n", "b\n")), result("a", "b\n")
    ),
    "call/index": chat_calls(opening("{}", index=-1)),
    "call/index-gap": chat_calls(opening("{}", index=1)),
    "call/header": chat_calls(opening("{}", id=None)),
    "call/header-repeated": chat_calls(opening("{"), more("}", id="a")),
    "call/renamed": chat_calls(opening("{"), more("}", id="b")),
    "call/duplicate-id": chat_calls(opening("[1]"), opening("[]", index=1)),
    "call/finish-stop": chat_calls(opening("{}"), finish="stop"),
    "call/arguments-type": chat_calls(opening({})),
    "call/arguments-null": chat_calls(opening("null")),
    "call/arguments-empty": chat_calls(opening("")),
    "call/arguments-placeholder": chat_calls(opening("{}"), more('{"a":1}')),
    "call/arguments-resent": chat_calls(opening('{"a":1}'), more('{"a":1}')),
    "call/arguments-cumulative": chat_calls(opening('{"a"'), more('{"a":1}')),
    "call/arguments-merged": chat_calls(opening('{"a":1}'), more('{"b":1}')),
    "call/no-deltas": responses(
        item("added", **FUNCTION),
        response("function_call_arguments.done", output_index=0, item_id="i", arguments="[]"),
        item("done", **FUNCTION, arguments="[]"),
    ),
    "call/partial-args": gemini_path("a"),
    "stream/unknown-call": (
        responses(*(item(s, type="new_call", id="i", call_id="c") for s in ("added", "done"))),
        "shape/unknown-variant",
    ),
    "call/output-gap": pi_gap(),
    "state/patch": agui(STATE, patch("remove", "/a"), patch("remove", "/a")),
    "state/no-snapshot": agui(patch("add", "/a", value=1), patch("remove", "/b")),
    "stream/failed": START + sse([event("RUN_ERROR", message="m")]),
    "stream/truncated": START,
    "stream/gap": agui(event("CUSTOM", name="resume_gap", value=1)),
    "stream/repeated-event": with_ids(1, 2, 2, 3),
    "stream/event-order": with_ids(5, 6, 3, 7),
    "stream/lost-call": chat_calls(),
    "stream/ambiguous-call": (
        chat_calls(opening("{}", id=None), opening("{}", id=None)),
        "call/index",
        "call/header",
    ),
    "stream/contradicted-call": chat_calls(
        opening("{"), more("", function={"name": "g", "arguments": "}"})
    ),
    "stream/cut-short": chat(chunk(finish="length")),
    "stream/empty": "",
    "stream/unrecognised": "some\nother\ntext\n",
    "stream/other-dialect": (chat(STOP) + agui(), "shape/no-type"),
    "stream/encoding": b"\0\0\0\x0d",
    "stream/http-error": 'HTTP/1.1 401 Unauthorized\r\n\r\n{"error":"no key"}',
    "stream/retried": pi(*pi_turn(reason="error"), *pi_turn()),
    "stream/maybe-retried": chat(
        chunk({"tool_calls": [opening("{}")]}),
        chunk({"role": "assistant"}),
        chunk(finish="tool_calls"),
    ),
    "stream/cut-tail": chat(STOP) + 'data: {"',
    "stream/other-choice": chat({"choices": [{"index": 1, "delta": {}}]}, STOP),
    "stream/cut-log": mcp(MCP_CALL, MCP_RESULT) + '{"',
    "stream/usage": agui(usage=[{"inputTokens": 1, "outputTokens": 1, "totalTokens": 3}]),
    "stream/interrupt-id": agui(outcome={"type": "interrupt", "interrupts": [INTERRUPT] * 2}),
    "limit/record": (agui(event("RAW", event="x" * 200)), "--max-record=100"),
    "limit/arguments": (agui(*CALL), "--max-arguments=1"),
    "limit/depth": (agui(event("RAW", event=[[[]]])), "--max-depth=2"),
    "limit/arguments-depth": (
        chat_calls(opening("[" * 9 + "]" * 9)),
        "--max-depth=8",
        "call/malformed",
    ),
    "limit/open": (agui(text("START"), *CALL), "--max-open=1", "stream/truncated"),
    "limit/history": forgotten,
    "limit/state": agui(STATE, *[patch("copy", "/a/-", **{"from": "/a"})] * 20),
    "limit/memory": (agui(*CALL), "--max-memory=1"),
}


class Rules(Case):
    page = run("lint", "--list-rules").stdout.decode()
    lint_severities = dict(re.findall(r"^\| `(.+?)` \| (.+?) \|", page, re.MULTILINE))

    def test_the_manual_lists_the_rules(self):
        advice = "run: agentwire lint --list-rules > docs/rules.md"
        self.assertEqual((ROOT / "docs/rules.md").read_text(encoding="utf-8"), self.page, advice)

    def test_every_rule_has_a_case(self):
        table = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("lib/**/rules.def"))
        rules = re.findall(r'^RULE\(\w+, "(.+?)"', table, re.MULTILINE)
        self.assertCountEqual(CASES, rules)
        self.assertCountEqual(self.lint_severities, rules)

    def raised_by(self, rule, stream, options):
        if self.lint_severities[rule] == "none":
            self.assertEqual(run("lint", stdin=stream).stdout, b"")
            lines = json_lines(run("events", stdin=stream).stdout)
            return [line for line in lines if line["type"] == "diagnostic"]
        return json_lines(run("lint", "--format=json", *options, stdin=stream).stdout)

    def test_each_case_raises_its_rule(self):
        for rule, case in CASES.items():
            stream, *rest = case if isinstance(case, tuple) else [case]
            options = [word for word in rest if word.startswith("--")]
            with self.subTest(rule):
                found = self.raised_by(rule, stream() if callable(stream) else stream, options)
                expected = {rule, *rest} - {*options}
                self.assertEqual({finding["rule"] for finding in found}, expected, found[:3])


if __name__ == "__main__":
    unittest.main()
