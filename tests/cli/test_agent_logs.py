"""The commands on the streams and saved logs of Claude Code and Codex."""

import json
import tempfile
import unittest
import uuid
from pathlib import Path

from harness import ROOT, json_lines, jsonl, run

SEEDS = sorted((ROOT / "fuzz/seeds/dialects").glob("c[lo][ad]*.jsonl"))
STREAM = ROOT / "fuzz/seeds/dialects/claude-code.jsonl"
SESSION = ROOT / "fuzz/seeds/dialects/claude-code-session.jsonl"


def calls(stream):
    latest = {call["index"]: call for call in json_lines(run("calls", stdin=stream).stdout)}
    return [(c["name"], c["status"], c.get("arguments")) for _, c in sorted(latest.items())]


def line(kind, *blocks, **fields):
    return {"type": kind, "message": {"content": list(blocks)}, **fields}


def saved(kind, **payload):
    return {"type": kind, "payload": payload}


def turn(name, total, last):
    turn_id = str(uuid.uuid5(uuid.NAMESPACE_OID, name))
    counts = {"total_token_usage": total, "last_token_usage": last}
    return [
        saved("event_msg", type="task_started", turn_id=turn_id),
        saved("response_item", type="message", role="assistant", content=[{"text": "so"}]),
        saved(
            "event_msg",
            type="token_count",
            info={key: {"input_tokens": count} for key, count in counts.items()},
        ),
        saved("event_msg", type="task_complete"),
    ]


class Samples(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def result(self, *records):
        schema = self.folder / "schema.json"
        schema.write_text('{"required":["x"]}')
        done = run("result", "--schema", schema, stdin=jsonl(records))
        return json.loads(done.stdout) if done.returncode == 0 else None

    def test_result_is_the_structured_output(self):
        end = {"type": "result", "subtype": "success", "session_id": "s"}
        chat = line("assistant", {"type": "text", "text": "Done."}, session_id="s")
        self.assertEqual(self.result(chat, end | {"structured_output": {"x": 1}}), {"x": 1})
        self.assertIsNone(self.result(chat, end | {"structured_output": {"y": 1}}))
        self.assertEqual(self.result(end | {"result": '{"x":2}'}), {"x": 2})

    def test_result_of_a_session_is_the_call_that_was_accepted(self):
        def attempt(number, is_error):
            name, call_id = "StructuredOutput", str(number)
            call = {"type": "tool_use", "id": call_id, "name": name, "input": {"x": number}}
            result = {"type": "tool_result", "tool_use_id": call_id, "is_error": is_error}
            return line("assistant", call, parentUuid=None), line("user", result)

        chat = line("assistant", {"type": "text", "text": "Done."})
        self.assertEqual(self.result(*attempt(1, False), *attempt(2, True), chat), {"x": 1})

    def test_a_sub_agent_keeps_its_own_calls(self):
        messages = json.loads(run("state", STREAM).stdout)["messages"]
        owners = {c["id"]: m.get("subagentRunId") for m in messages for c in m.get("toolCalls", [])}
        self.assertEqual(owners, {"a": None, "b": "a"})

    def test_an_old_sidechain_is_named_by_its_call(self):
        task = {"type": "tool_use", "id": "a", "name": "Task", "input": {"prompt": "Go."}}
        records = [
            line("assistant", task, parentUuid=None, uuid="1"),
            line("user", {"type": "text", "text": "Go."}, isSidechain=True, uuid="2"),
            line("assistant", task | {"id": "b"}, isSidechain=True, parentUuid="2"),
        ]
        found = json_lines(run("calls", stdin=jsonl(records)).stdout)
        self.assertEqual({call["id"]: call.get("agent") for call in found}, {"a": None, "b": "a"})

    def test_an_amended_call_is_converted_as_it_ran(self):
        stream = STREAM.read_bytes().replace(b'"prompt":"Count."', b'"prompt":"Add.","n":1')
        self.assertEqual(calls(stream)[0], ("Agent", "unchecked", {"prompt": "Add.", "n": 1}))
        for target in ("ag-ui", "niminal", "openai-chat", "anthropic", "openai-responses"):
            converted = run("convert", "--to", target, stdin=stream).stdout
            self.assertEqual(calls(converted), calls(stream), target)

    def test_legal_variants_keep_the_calls_and_text(self):
        for path in SEEDS:
            for seed in map(str, range(8)):
                variant = run("mutate", "--legal", "--seed", seed, path).stdout
                self.assertEqual(calls(variant), calls(path.read_bytes()))
                self.assertEqual(run("text", stdin=variant).stdout, run("text", path).stdout)

    def test_a_copy_does_not_hide_a_damaged_line(self):
        for path in SEEDS:
            lines = path.read_bytes().splitlines(keepends=True)
            damaged = b"".join([*lines[:3], b'{"type":]\n', *lines[3:]])
            dialect = "codex" if "codex" in path.name else "claude-code"
            copy = run("convert", "--to", dialect, stdin=damaged).stdout
            self.assertEqual(run("calls", stdin=copy).returncode, 1, path.name)

    def test_totals_have_their_model_and_cost(self):
        def end(tokens, cost):
            totals = {"m[1m]": {"inputTokens": tokens, "costUSD": cost}}
            return {"type": "result", "session_id": "s", "modelUsage": totals}

        events = json_lines(run("events", stdin=jsonl([end(1, 0.25), end(3, 1)])).stdout)
        found = [(e["model"], e["cost_usd"]) for e in events if e["type"] == "usage"]
        self.assertEqual(found, [("m", 0.25), ("m", 0.75)])

    def test_a_total_that_goes_back_counts_each_request_once(self):
        def spent(*records):
            events = json_lines(run("events", stdin=jsonl(records)).stdout)
            return sum(e["input_tokens"] for e in events if e["type"] == "usage")

        parent = [saved("session_meta", id="p"), *turn("1", 100, 100), *turn("2", 250, 150)]
        fork = saved("session_meta", id="f", forked_from_id="p")
        self.assertEqual(spent(*parent, *parent), 250)
        self.assertEqual(spent(*parent, fork, *parent, *turn("3", 257, 7)), 257)
        self.assertEqual(spent(*parent, fork, *turn("3", 107, 7)), 257)
        self.assertEqual(spent(*parent, *turn("3", 107, 7), *turn("4", 253, 3)), 260)
        self.assertEqual(spent(*parent, *turn("3", 7, 7)), 257)
        self.assertEqual(spent(*parent, saved("session_meta", id="q"), *parent[1:]), 500)

    def test_copies_and_forks_count_once(self):
        parent = [saved("session_meta", id="p"), *turn("1", 100, 100)]
        fork = saved("session_meta", id="f", forked_from_id="p")
        logs = {
            "parent": parent,
            "replaying": [fork, *parent, *turn("2", 120, 20)],
            "inheriting": [fork, *turn("3", 103, 3)],
        }
        for name, records in logs.items():
            (self.folder / f"{name}.jsonl").write_text(jsonl(records))
        (self.folder / "session.jsonl").write_bytes(SESSION.read_bytes())
        early = SESSION.read_bytes().splitlines(keepends=True)[:3]
        (self.folder / "early-copy.jsonl").write_bytes(b"".join(early))
        tokens = json.loads(run("stats", "--json", self.folder).stdout)["tokens"]
        self.assertEqual((tokens["input"], tokens["output"]), (123 + 3 * 59, 37))


if __name__ == "__main__":
    unittest.main()
