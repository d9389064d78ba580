"""`agentwire ask --api introspection`, against loopback servers that behave as the vendor's client
libraries expect. The service itself is never reached."""

import json
import ssl
import subprocess
import unittest

from harness import Case, agui_run, run
from network import serving
from test_ask import BAD, GOOD, say, submit, words
from test_conversation import page, tool_span

TOKEN = "account-secret"
STARTED, FINISHED = agui_run()
DETACHED = {**FINISHED, "result": {"reason": "stream_close"}}
EXPIRED = 401, '{"code":"runner_expired"}'
TASKS = "/v1/tasks"
RUN_1 = f"{TASKS}/task%201/runs/run-1"
STREAM_1, STREAM_2 = f"{RUN_1}/stream", f"{TASKS}/task%201/runs/run-2/stream"
RUNTIMES = "/v1/runtimes?runtime=support%2Fagent&limit=1"


def frames(*events, first=1, end=FINISHED):
    named = [("c-0", STARTED), *enumerate(events, first), *([("c-1", end)] if end else [])]
    text = "".join(f"event: ag_ui\nid: {n}\ndata: {json.dumps(e)}\n\n" for n, e in named)
    return 200, "event: heartbeat\ndata: {}\n\n" + text


def ok(**body):
    return 200, json.dumps(body)


def scripted(replies):
    """Answers each path with the next reply in its list, and from then on with the last."""

    def respond(request):
        left = replies.get(request.path, [(404, '{"detail":"no such path"}')])
        return left.pop(0) if len(left) > 1 else left[0]

    return respond


class Introspection(Case):
    def ask(self, status, deployment, control=None, more=(), tls=None, token=TOKEN):
        deployment = {
            TASKS: [ok(task={"id": "task 1"}, run={"id": "run-1"})],
            f"{TASKS}/task%201/runs": [ok(run={"id": "run-2"})],
        } | deployment
        with serving(scripted(deployment)) as (endpoint, self.requests):
            sessions = [
                ok(session_token=f"session-secret-{n}", deployment={"endpoint": endpoint})
                for n in range(9)
            ]
            control = {RUNTIMES: [ok(records=[{"id": "rt"}])], "/v1/runtimes/rt/run": sessions} | (
                control or {}
            )
            with serving(scripted(control), tls) as (url, self.control_requests):
                env = {"INTROSPECTION_BASE_API_URL": url + "/", "INTROSPECTION_TOKEN": token}
                api = (
                    "--api",
                    "introspection",
                    "--runtime",
                    "support/agent",
                    "-H",
                    "X-Key: own-secret",
                )
                done = run("ask", *words(url)[2:], *api, *more, env=env)
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertEqual(done.stdout.decode(), "" if status else GOOD + "\n")
        self.assertNotIn(b"secret", done.stderr)
        for request in self.control_requests:
            self.assertEqual(request.headers.get_all("Authorization"), [f"Bearer {TOKEN}"])
        for request in self.requests:
            self.assertRegex(request.headers["Authorization"], r"^Bearer session-secret-\d$")
            self.assertEqual(str(request.headers).count("secret"), 1)
        return done.stderr.decode()

    def cursors(self):
        return [r.headers["Last-Event-ID"] for r in self.requests if r.path.endswith("/stream")]

    def test_a_task_is_started_and_named(self):
        errors = self.ask(0, {STREAM_1: [frames(*submit("c", GOOD, result="Saved."))]})
        self.assertEqual(errors, "agentwire: task task 1\n")
        self.assertEqual(
            [(r.method, r.body) for r in self.control_requests], [("GET", None), ("POST", {})]
        )
        self.assertEqual(self.requests[0].body, {"prompt": "Triage it."})

    def test_a_follow_up_run_says_what_was_wrong(self):
        for events, expected in (submit("c", BAD), "/category"), (say("Hm."), "did not call"):
            self.ask(0, {STREAM_1: [frames(*events)], STREAM_2: [frames(*submit("d", GOOD))]})
            self.assertEqual(self.requests[2].body["kind"], "prompt")
            self.assertIn(expected, self.requests[2].body["prompt"]["text"])
            self.assertEqual(self.cursors(), ["0", "0"])
        self.ask(3, {STREAM_1: [frames()], STREAM_2: [frames()]})

    def test_a_stream_is_resumed(self):
        call = submit("c", GOOD)
        for end, status in (DETACHED, "completed"), (None, "running"):
            parts = [frames(*call[:2], end=end), frames(*call[1:], first=2)]
            self.ask(0, {STREAM_1: [(429, "{}"), *parts], RUN_1: [ok(status=status)]})
            self.assertEqual(self.cursors(), ["0", "0", "2"])

    def test_a_recovery_snapshot_supplies_the_call(self):
        call = {
            "id": "c",
            "type": "function",
            "function": {"name": "submit_result", "arguments": GOOD},
        }
        snapshot = {
            "type": "MESSAGES_SNAPSHOT",
            "messages": [{"id": "m", "role": "assistant", "toolCalls": [call]}],
        }
        self.ask(
            0,
            {STREAM_1: [frames(*submit("c", GOOD)[:2], end=DETACHED), frames(snapshot, first=90)]},
        )

    def test_a_snapshot_that_lacks_an_open_call_leaves_it_cut(self):
        snapshot = {"type": "MESSAGES_SNAPSHOT", "messages": []}
        parts = [frames(*submit("c", GOOD)[:3], end=DETACHED), frames(snapshot, first=90)]
        self.ask(1, {STREAM_1: parts}, more=("--retries", "0"))

    def test_a_stream_without_an_end_is_judged_by_the_run(self):
        for status, expected in (
            ("completed", 4),
            ("awaiting_user", 4),
            ("failed", 1),
            ("cancelled", 1),
        ):
            self.ask(
                expected,
                {STREAM_1: [frames(*submit("c", GOOD), end=None)], RUN_1: [ok(status=status)]},
            )
            self.assertEqual(self.cursors(), ["0"])
        self.ask(
            4, {STREAM_1: [(200, "")], RUN_1: [ok(status="running")]}, more=("--reconnects", "1")
        )
        self.assertEqual(self.cursors(), ["0", "0"])

    def test_a_gap_leaves_no_answer(self):
        gap = {"type": "CUSTOM", "name": "resume_gap", "value": {}}
        self.ask(1, {STREAM_1: [frames(*submit("c", GOOD), gap)]})

    def test_a_stream_that_is_gone_is_read_from_the_conversation(self):
        items = {
            "/v1/conversations/task%201/items?limit=1000": [
                (200, page(tool_span(2, GOOD), tool_span(1, BAD)))
            ]
        }
        for status, expected in ("idle", 0), ("failed", 1), ("running", 2):
            self.ask(expected, {STREAM_1: [(410, "{}")], RUN_1: [ok(status=status)], **items})

    def test_an_expired_session_is_renewed(self):
        started = ok(task={"id": "task 1"}, run={"id": "run-1"})
        self.ask(0, {TASKS: [EXPIRED, started], STREAM_1: [EXPIRED, frames(*submit("c", GOOD))]})
        self.assertEqual([r.headers["Authorization"][-1] for r in self.requests], list("0112"))
        self.ask(2, {STREAM_1: [EXPIRED]})

    def test_each_failed_step_is_named(self):
        echo = 403, json.dumps({"detail": f"{TOKEN} may not"})
        for deployment, control, message in [
            ({}, {RUNTIMES: [ok(records=[])]}, 'no runtime "support/agent"'),
            ({}, {RUNTIMES: [echo]}, "/v1/runtimes: HTTP 403"),
            ({}, {RUNTIMES: [(200, "<html>")]}, "not JSON"),
            ({}, {"/v1/runtimes/rt/run": [ok(session_token="secret")]}, "/deployment/endpoint"),
            ({TASKS: [(422, '{"detail":"session-secret-0 is tired"}')]}, {}, "is tired"),
            ({TASKS: [ok(run={"id": "r"})]}, {}, "/task/id"),
            ({}, {}, "HTTP 404"),
        ]:
            self.assertIn(message, self.ask(2, deployment, control))

    def test_a_project_narrows_the_search(self):
        control = {RUNTIMES: [(500, "")], RUNTIMES + "&project=p": [ok(records=[{"id": "rt"}])]}
        self.ask(0, {STREAM_1: [frames(*submit("c", GOOD))]}, control, ("--project", "p"))

    def test_a_token_is_required(self):
        self.assertIn("INTROSPECTION_TOKEN", self.ask(2, {}, token=""))
        self.assertEqual(self.control_requests, [])

    def test_a_token_from_https_never_travels_in_the_clear(self):
        key, certificate = self.folder / "key", self.folder / "certificate"
        command = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext".split()
        command += ["subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
        subprocess.run(command, check=True, capture_output=True)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate, key)
        self.assertIn("not on https", self.ask(2, {}, more=("--cacert", certificate), tls=tls))
        self.assertEqual(self.requests, [])


if __name__ == "__main__":
    unittest.main()
