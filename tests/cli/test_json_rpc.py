"""Logs of ACP and MCP, through the commands."""

import json
import unittest

from harness import ROOT, Case, json_lines, jsonl, run

SEEDS = ROOT / "fuzz/seeds/dialects"
NUMBER_Y = {"type": "object", "required": ["y"], "properties": {"y": {"type": "number"}}}


def log(*messages):
    return jsonl({"jsonrpc": "2.0"} | each for each in messages)


def update(kind, session="s", **members):
    params = {"sessionId": session, "update": {"sessionUpdate": kind, **members}}
    return {"method": "session/update", "params": params}


def say(text, session="s", **members):
    return update("agent_message_chunk", session, content={"type": "text", "text": text}, **members)


def turn(*updates):
    return log(*updates, {"id": 1, "result": {"stopReason": "end_turn"}})


def session(*results):
    tools = [{"name": "f", "inputSchema": {}, "outputSchema": NUMBER_Y}]
    messages = [{"id": 0, "result": {"tools": tools}}]
    for number, result in enumerate(results, 1):
        messages += [{"id": number, "method": "tools/call", "params": {"name": "f"}}]
        messages += [{"id": number, "result": {"content": [], **result}}]
    return log(*messages)


def calls(stream, *options):
    return json_lines(run("calls", *options, stdin=stream).stdout)


class Acp(Case):
    def test_sub_agents_are_kept_apart(self):
        inside = {"_meta": {"claudeCode": {"parentToolUseId": "task"}}}
        stream = turn(
            say("Main"),
            update("subagent_update", sessionId="child"),
            say("Child", "child"),
            say("Inner", **inside),
            update("tool_call", "child", toolCallId="a"),
            update("tool_call", toolCallId="b", **inside),
        )
        self.assertEqual(run("text", stdin=stream).stdout, b"Main\n")
        self.assertEqual([call["agent"] for call in calls(stream)], ["child", "task"])

    def test_no_schema_judges_arguments_that_were_not_sent(self):
        tools = self.write("tools.json", json.dumps([{"name": "f", "parameters": NUMBER_Y}]))
        stream = turn(
            update("tool_call", toolCallId="a", name="f", status="completed"),
            update("tool_call", toolCallId="b", name="f", rawInput={}),
            update("tool_call", toolCallId="c", name="f", rawInput={}, status="completed"),
            update("tool_call", toolCallId="d", name="f", rawInput={"y": 1}),
        )
        statuses = [call["status"] for call in calls(stream, "--tools", tools)]
        self.assertEqual(statuses, ["unchecked", "unchecked", "invalid", "valid"])

    def test_the_cost_is_a_running_total(self):
        costs = [{"amount": amount, "currency": "USD"} for amount in (1, 1, 3)]
        stream = turn(*(update("usage_update", used=9, size=99, cost=cost) for cost in costs))
        events = json_lines(run("events", stdin=stream).stdout)
        usage = [
            (each["cost_usd"], each["input_tokens"]) for each in events if each["type"] == "usage"
        ]
        self.assertEqual(usage, [(1, 0), (2, 0)])

    def test_the_answer_is_the_last_message(self):
        schema = self.write("schema.json", json.dumps(NUMBER_Y))
        stream = turn(say("Wait"), update("tool_call", toolCallId="a"), say('{"y"'), say(":1}"))
        self.assertEqual(run("result", "--schema", schema, stdin=stream).stdout, b'{"y":1}\n')


class Mcp(Case):
    def test_lint_holds_results_against_the_output_schema(self):
        results = [{"structuredContent": {"y": 1}}, {"isError": True}]
        results += [{"structuredContent": {"y": "one"}}, {}]
        findings = json_lines(run("lint", "--format=json", stdin=session(*results)).stdout)
        found = [(each["rule"], each["line"]) for each in findings]
        self.assertEqual(found, [("call/invalid-output", 7), ("call/invalid-output", 9)])
        self.assertIn("output /y", findings[0]["message"])

    def test_the_answer_is_the_last_result(self):
        words = ("result", "--schema", self.write("schema.json", json.dumps(NUMBER_Y)))
        good = {"structuredContent": {"y": 1}}
        for last in ({"structuredContent": {"y": 2}}, {"content": [{"text": '{"y":2}'}]}):
            self.assertEqual(run(*words, stdin=session(good, last)).stdout, b'{"y":2}\n')
        unanswered = log({"id": 9, "method": "tools/call", "params": {"name": "f"}})
        for stream in (
            session(good, {}),
            session(good | {"isError": True}),
            session(good) + unanswered,
        ):
            done = run(*words, stdin=stream)
            self.assertEqual((done.stdout, done.returncode > 0), (b"", True))

    def test_lines_may_say_their_direction(self):
        stream = session({}, {})
        time = "2026-01-02T03:04:05.678Z [files] [info] Message from "
        for sent, received in (
            ("STDIN: ", "STDOUT: "),
            ("--> ", "<-- "),
            ("[send] ", "[recv] "),
            (time + "client: ", time + "server: "),
        ):
            lines = stream.splitlines(keepends=True)
            saved = "".join((sent if '"method"' in line else received) + line for line in lines)
            self.assertEqual(calls(saved), calls(stream), sent)
        containers = "client | " + lines[1] + "server | " + lines[2]
        self.assertEqual(run("calls", stdin=containers).returncode, 2)


class Seeds(Case):
    def test_legal_variants_read_alike(self):
        for name in ("acp.jsonl", "acp-2.jsonl", "mcp.jsonl"):
            stream = (SEEDS / name).read_bytes()
            clean = (calls(stream), run("text", stdin=stream).stdout)
            for seed in range(15):
                variant = run("mutate", "--legal", "--seed", seed, stdin=stream).stdout
                self.assertEqual((calls(variant), run("text", stdin=variant).stdout), clean)


if __name__ == "__main__":
    unittest.main()
