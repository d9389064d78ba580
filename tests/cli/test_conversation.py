"""The reading commands on a saved conversation."""

import itertools
import json
import unittest

from harness import EXAMPLES, Case, json_lines, run

SCHEMA = EXAMPLES / "triage.schema.json"
FIRST = '{"category":"bug","priority":2,"summary":"First."}'
LAST = FIRST.replace("First", "Last")
BAD = FIRST.replace("bug", "refund")


def span(second, **gen_ai):
    time = f"2026-08-21T10:00:{second:02}Z"
    return {"trace_id": "t", "start_time": time, "attributes": {"gen_ai": gen_ai}}


def tool_span(second, arguments, call_id=None, name="submit_result", **more):
    call = {"id": call_id or f"c{second}", "arguments": arguments, **more}
    return span(second, operation={"name": "execute_tool"}, tool={"name": name, "call": call})


def chat_span(second, *parts, operation="chat"):
    output = {"messages": [{"role": "assistant", "parts": parts}]}
    return span(second, operation={"name": operation}, output=output)


def asked(call_id, text):
    return {
        "type": "tool_call",
        "id": call_id,
        "name": "submit_result",
        "arguments": json.loads(text),
    }


def page(*spans, has_more=False):
    return json.dumps({"object": "list", "data": spans, "has_more": has_more})


class Conversation(Case):
    def result(self, text, status=0, expected=LAST, more=("--schema", SCHEMA)):
        done = run("result", "--tool", "submit_result", *more, stdin=text)
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertEqual(done.stdout.decode(), "" if status else expected + "\n")

    def test_the_first_item_is_the_latest_in_every_shape(self):
        spans = [tool_span(3, "{}", name="read"), tool_span(2, LAST), tool_span(1, FIRST)]
        for text in [
            page(*spans),
            page(*spans[:2], has_more=True) + "\n" + page(spans[2]),
            json.dumps({"id": "task", "items": spans}, indent=2),
            json.dumps(spans),
            "\ufeff" + json.dumps(spans, indent=2).replace("\n", "\r\n"),
            json.dumps([{**item, "start_time": "same"} for item in spans]),
            json.dumps(spans[::-1]),
        ]:
            with self.subTest(text):
                self.result(text)

    def test_the_latest_start_is_the_latest_in_any_order(self):
        spans = [span(0), tool_span(1, FIRST), tool_span(2, BAD), tool_span(2, LAST, "c3")]
        spans[3]["start_time"] = spans[3]["start_time"].replace("Z", ".5Z")
        for order in itertools.permutations(spans):
            with self.subTest(order):
                self.result(json.dumps(order))

    def test_times_of_two_zones_leave_the_order_as_listed(self):
        spans = [tool_span(4, LAST), tool_span(3, BAD), tool_span(2, BAD), tool_span(1, FIRST)]
        times = ["20:00+01", "10:00+01", "50:00+02", "40:00+02"]
        for item, time in zip(spans, times, strict=True):
            item["start_time"] = f"2026-10-25T02:{time}:00"
        self.result(page(*spans))

    def test_attributes_may_be_dotted(self):
        attributes = {"gen_ai.tool.name": "submit_result", "gen_ai.tool.call.arguments": LAST}
        self.result(json.dumps([{"attributes": attributes}]))

    def test_an_older_call_never_stands_in_for_the_latest(self):
        old = tool_span(1, FIRST)
        self.result(page(tool_span(2, BAD), old), 1)
        self.result(page(tool_span(2, LAST[:-5]), old), 1)
        self.result(page(tool_span(2, None), old), 1)
        self.result(page(chat_span(2, asked("c2", BAD)), old), 1)
        self.result(page(span(2, output={"messages": "[...]"}), old), 1)
        self.result(page({"trace_id": "t", "attributes": "lost"}, old), 1)
        self.result("[\n" + json.dumps(tool_span(2, LAST))[:-9] + ",\n" + json.dumps(old) + "]", 1)
        self.result(page(tool_span(2, BAD), old), 0, FIRST, ("--schema", SCHEMA, "--last-valid"))

    def test_no_call_differs_from_a_missing_page(self):
        other = tool_span(1, "{}", name="read")
        self.result(page(other), 3)
        self.result(page(), 3)
        self.result(page(other, has_more=True), 1)
        self.result(page(tool_span(2, LAST), has_more=True))

    def test_a_cut_file_is_truncated(self):
        spans = [tool_span(2, LAST), tool_span(1, FIRST)]
        for text in page(*spans)[:-40], json.dumps(spans)[:-40], json.dumps(spans)[:-1]:
            self.result(text, 4)

    def test_a_call_on_two_spans_is_one_call(self):
        text = page(
            chat_span(5, {"type": "text", "content": "Done."}),
            tool_span(4, LAST, "b", result="Saved."),
            {**tool_span(3, BAD, "a"), "status": {"code": "Error"}},
            chat_span(2, asked("a", BAD), asked("b", LAST)),
            chat_span(1, {"type": "text", "content": "Done."}, operation="invoke_agent"),
        )
        calls = json_lines(run("calls", stdin=text).stdout)
        seen = [(call["id"], call["output"], call["is_error"]) for call in calls]
        self.assertEqual(seen, [("a", "", True), ("b", "Saved.", False)])
        self.assertEqual(run("text", stdin=text).stdout.strip(), b"Done.")
        self.result(text)

    def test_an_id_used_twice_is_two_calls(self):
        turns = [tool_span(4, LAST, "c"), chat_span(3, asked("c", LAST))]
        text = page(*turns, tool_span(2, FIRST, "c"), chat_span(1, asked("c", FIRST)))
        self.assertEqual(len(json_lines(run("calls", stdin=text).stdout)), 2)
        self.result(text)

    def listed(self, *spans):
        done = run("calls", stdin=page(*spans[::-1]))
        calls = [(call["id"], call.get("output")) for call in json_lines(done.stdout)]
        return calls, done.stderr.decode()

    def test_either_span_may_lack_the_id(self):
        for of_model, of_tool in itertools.product(["ab", [None] * 2, ["", ""], "cc"], repeat=2):
            if of_model[0] and of_tool[0] and of_model != of_tool:
                continue
            with self.subTest((of_model, of_tool)):
                ran = [tool_span(2, FIRST, result="1"), tool_span(3, LAST, result="2")]
                for item, call_id in zip(ran, of_tool, strict=True):
                    item["attributes"]["gen_ai"]["tool"]["call"]["id"] = call_id
                model = chat_span(1, asked(of_model[0], FIRST), asked(of_model[1], LAST))
                calls, stderr = self.listed(model, *ran)
                ids = [a or b or None for a, b in zip(of_model, of_tool, strict=True)]
                self.assertEqual(
                    [(i or None, out) for i, out in calls], [(ids[0], "1"), (ids[1], "2")]
                )
                self.assertEqual(stderr, "")

    def test_without_ids_arguments_pair_calls_before_their_order_does(self):
        model = chat_span(1, asked(None, FIRST), asked(None, BAD), asked(None, LAST))
        ran = [tool_span(2, LAST, "c", result="3"), tool_span(3, "{}", "b", result="2")]
        calls, stderr = self.listed(model, *ran, tool_span(4, FIRST, "a", result="1"))
        self.assertEqual(calls, [("a", "1"), ("b", "2"), ("c", "3")])
        self.assertIn("no id ties a run", stderr)

    def test_calls_with_different_ids_or_of_different_turns_stay_apart(self):
        ran = tool_span(3, LAST, "b", result="1")
        calls, _ = self.listed(chat_span(1, asked("a", LAST)), ran)
        self.assertEqual([call_id for call_id, _ in calls], ["a", "b"])
        calls, _ = self.listed(
            chat_span(1, asked(None, LAST)), chat_span(2, asked(None, LAST)), ran
        )
        self.assertEqual([call_id for call_id, _ in calls], [None, "b"])

    def test_the_schema_may_come_from_the_conversation(self):
        tools = [{"name": "submit_result", "parameters": json.loads(SCHEMA.read_text())}]
        for arguments, status in (LAST, 0), (BAD, 1):
            self.result(
                page(tool_span(2, arguments), span(1, tool={"definitions": tools})), status, more=()
            )


if __name__ == "__main__":
    unittest.main()
