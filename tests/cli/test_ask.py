"""`agentwire ask`, against loopback AG-UI agents."""

import json
import unittest

from harness import BUILD, EXAMPLES, Case, agui_call, agui_run, run, sse
from network import refusing, serving

SCHEMA = EXAMPLES / "triage.schema.json"
GOOD = '{"category":"bug","priority":2,"summary":"It broke."}'
BAD = GOOD.replace("bug", "refund")


def submit(call_id, text, **more):
    return agui_call(call_id, "submit_result", text[:9], text[9:], **more)


def say(text):
    return [{"type": "TEXT_MESSAGE_CHUNK", "messageId": text, "role": "assistant", "delta": text}]


def words(url):
    return "ask", url, "--tool", "submit_result", "--schema", SCHEMA, "--prompt", "Triage it."


class Ask(Case):
    def ask(self, status, *runs, more=(), frame=sse, **options):
        """Each run is its events, or a function from the request's body to them."""
        rest = list(runs)

        def respond(request):
            events = rest.pop(0)
            return 200, frame(events(request.body) if callable(events) else events)

        with serving(respond) as (url, self.requests):
            done = run(*words(url), *more, **options)
        self.assertEqual((done.returncode, rest), (status, []), done.stderr)
        self.assertEqual(done.stdout.decode(), "" if status else GOOD + "\n")
        self.messages = self.requests[-1].body["messages"]
        self.roles = [message["role"] for message in self.messages]
        return done.stderr.decode()

    def test_the_request_offers_the_tool(self):
        more = "--bearer-env", "KEY", "--description", "Use me."
        errors = self.ask(0, agui_run(*submit("c", GOOD)), more=more, env={"KEY": "sesame"})
        (request,) = self.requests
        tool = {"name": "submit_result", "description": "Use me."}
        self.assertEqual(
            request.body["tools"], [{**tool, "parameters": json.loads(SCHEMA.read_text())}]
        )
        self.assertEqual((self.messages[0]["content"], errors), ("Triage it.", ""))
        self.assertEqual(request.headers["Authorization"], "Bearer sesame")

    def test_an_invalid_call_gets_its_faults_as_its_result(self):
        state = {"type": "STATE_SNAPSHOT", "snapshot": {"step": 1}}
        self.ask(0, agui_run(state, *submit("c1", BAD)), agui_run(*submit("c2", GOOD)))
        first, second = (request.body for request in self.requests)
        self.assertEqual(first["threadId"], second["threadId"])
        self.assertNotEqual(first["runId"], second["runId"])
        self.assertEqual(
            (self.roles, second["state"]), (["user", "assistant", "tool"], {"step": 1})
        )
        self.assertEqual(self.messages[1]["toolCalls"][0]["function"]["arguments"], BAD)
        self.assertEqual(self.messages[2]["toolCallId"], "c1")
        self.assertIn('/category: "refund" is not one of', self.messages[2]["content"])

    def test_every_pending_call_is_answered_in_place(self):
        calls = *agui_call("a", "read", "{}", result="ok"), *agui_call("b", "other", "{}")
        first = agui_run(*calls, *submit("c", GOOD), *submit("d", "{oops"), *say("Done."))
        self.ask(0, first, agui_run(*submit("e", GOOD)))
        self.assertEqual(self.roles, ["user", *["assistant", "tool"] * 4, "assistant", "user"])
        self.assertEqual([m["toolCallId"] for m in self.messages[2:9:2]], list("abcd"))
        self.assertEqual(self.messages[8]["content"], self.messages[-1]["content"])

    def test_the_thread_ends_with_the_feedback_once(self):
        start, *rest = submit("c", BAD)
        inside = {**start, "parentMessageId": "m"}, *rest
        for events, roles in [
            ((*say("m"), *say("n"), *inside), ["tool", "assistant", "user"]),
            ((*inside, *agui_call("d", "other", "{}")), ["tool", "assistant", "tool", "user"]),
            ((*inside, *say("m")), ["tool"]),
        ]:
            self.ask(0, agui_run(*events), agui_run(*submit("e", GOOD)))
            self.assertEqual(self.roles, ["user", "assistant", *roles])
            self.assertIn("/category", self.messages[-1]["content"])

    def test_an_agent_may_use_one_id_in_every_run(self):
        runs = [agui_run(*submit("c", text)) for text in (BAD, "{}", GOOD)]
        self.ask(0, *runs, more=("--retries", "2"))
        self.assertIn("is missing", self.messages[-1]["content"])

    def test_a_retry_is_read_in_any_framing(self):
        def protobuf(events):
            return [run("convert", "--framing", "protobuf", stdin=sse(events)).stdout]

        def numbered(events):
            return [f"id: {n}\n{sse([event])}" for n, event in enumerate(events)]

        for frame in protobuf, numbered:
            self.ask(0, agui_run(*submit("c1", BAD)), agui_run(*submit("c2", GOOD)), frame=frame)
            self.assertEqual(self.roles, ["user", "assistant", "tool"])

    def test_with_no_pending_call_the_user_asks_again(self):
        for events, expected in [
            (say("A bug."), "did not call"),
            (submit("c", BAD, result="Saved."), "/category"),
        ]:
            self.ask(0, agui_run(*events), agui_run(*submit("c2", GOOD)))
            self.assertEqual(self.roles[-1], "user")
            self.assertIn(expected, self.messages[-1]["content"])

    def test_an_old_call_in_a_snapshot_is_not_the_latest(self):
        def second(body, call_id, streamed):
            call = {"id": call_id, "type": "function"}
            call["function"] = {"name": "submit_result", "arguments": GOOD}
            messages = [*body["messages"], {"id": "m2", "role": "assistant", "toolCalls": [call]}]
            snapshot = {"type": "MESSAGES_SNAPSHOT", "messages": messages}
            return agui_run(*(submit(call_id, GOOD) if streamed else []), snapshot)

        for text in BAD, '{"category":':
            for case in ("c2", True), ("c2", False), ("c1", True), ("c1", False):
                with self.subTest((text, case)):
                    self.ask(
                        0, agui_run(*submit("c1", text)), lambda body, c=case: second(body, *c)
                    )

    def test_retries_are_counted(self):
        bad = [agui_run(*submit(f"c{n}", BAD)) for n in range(4)]
        self.assertIn("/category", self.ask(1, *bad[:2]))
        self.ask(1, bad[0], more=("--retries", "0"))
        self.ask(1, *bad, more=("--retries", "3"))
        self.assertEqual(self.roles, ["user", *["assistant", "tool"] * 3])

    def test_3_means_that_no_run_called_the_tool(self):
        self.assertIn("never called", self.ask(3, agui_run(*say("a")), agui_run(*say("b"))))
        for first in submit("c", BAD), submit("c", BAD, result="Saved."):
            self.assertIn("/category", self.ask(1, agui_run(*first), agui_run(*say("b"))))

    def test_a_run_that_did_not_end_normally_is_not_repeated(self):
        *start, end = agui_run(*submit("c", GOOD))
        self.ask(4, start)
        self.assertIn("quota", self.ask(1, [*start, {"type": "RUN_ERROR", "message": "quota"}]))
        waiting = {"type": "interrupt", "interrupts": [{"id": "i", "reason": "approval"}]}
        self.assertIn("interrupted", self.ask(3, [start[0], {**end, "outcome": waiting}]))
        self.assertIn(
            "cancelled", self.ask(3, [start[0], {**end, "outcome": {"type": "cancelled"}}])
        )

    def test_a_retry_is_judged_by_its_own_reply(self):
        first = agui_run(*submit("c1", BAD))
        self.assertIn("could not be read", self.ask(1, first, [], more=("--retries", "5")))
        self.ask(4, first, agui_run(*submit("c2", GOOD))[:2])
        stray = {"type": "TOOL_CALL_ARGS", "toolCallId": "x", "delta": "1"}
        self.assertRegex(self.ask(1, first, agui_run(stray)), r":3:\d+: error")

    def test_the_tool_and_the_prompt_may_come_from_files(self):
        tools, prompt = EXAMPLES / "tools.json", self.write("prompt", "\ufeffA\r\nB\r\n")
        with serving(lambda _: (200, sse(agui_run(*submit("c", GOOD))))) as (url, requests):
            done = run(*words(url)[:4], "--tools", tools, "--prompt-file", prompt)
        self.assertEqual((done.returncode, requests[0].body["messages"][0]["content"]), (0, "A\nB"))

    def test_a_refusal_exits_with_2_and_hides_the_token(self):
        with serving(lambda _: (401, '{"detail":"sesame is wrong"}')) as (url, _):
            done = run(*words(url), "--bearer-env", "KEY", env={"KEY": "sesame"})
        self.assertEqual(done.returncode, 2)
        self.assertIn(b"HTTP 401: ****** is wrong", done.stderr)
        with refusing() as url:
            self.assertEqual(run(*words(url)).returncode, 2)

    def test_the_example_in_c_gets_its_answer(self):
        replies = iter([submit("c1", BAD), submit("c2", GOOD)])
        with serving(lambda _: (200, sse(agui_run(*next(replies))))) as (url, _):
            done = run(SCHEMA, url, "Triage it.", program=BUILD / "ask_triage")
        self.assertEqual((done.returncode, done.stdout), (0, b"category: bug\n"))

    def test_usage_errors_send_nothing(self):
        self.write("part.json", '{"type":"object"}')
        outside = self.write("whole.json", '{"$ref":"part.json"}')
        with serving(lambda _: (500, "")) as (url, requests):
            for given, message in [
                (words(url)[:6], "--prompt"),
                (words(url)[:4] + words(url)[6:], "--schema"),
                (words("agent.sse"), "URL"),
                ((*words(url), "--prompt", " "), "empty"),
                ((*words(url), "--api", "grpc"), "--api"),
                ((*words(url), "--runtime", "r"), "--api introspection"),
                ((*words(url), "--schema", outside), "$defs"),
            ]:
                done = run(*given)
                self.assertEqual((done.returncode, requests), (2, []))
                self.assertIn(message, done.stderr.decode())


if __name__ == "__main__":
    unittest.main()
