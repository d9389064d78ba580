"""docs/examples/agent.c and `agentwire ask`, with each provider's API on loopback."""

import itertools
import json
import unittest

from harness import BUILD, EXAMPLES, Case, json_lines, jsonl, run
from network import replaying, serving

PATHS = {
    "anthropic": "/v1/messages",
    "openai-chat": "/v1/chat/completions",
    "openai-responses": "/v1/responses",
    "gemini": "/v1beta/models/m:streamGenerateContent?alt=sse",
    "ollama": "/api/chat",
}
KEY = "k-3f9a1c77d20b4e65"


def call(name, **arguments):
    return {"name": name, "arguments": arguments}


def reply(api, *parts, run_id="r"):
    return run("convert", "--to", api, "--run-id", run_id, stdin=jsonl(parts)).stdout.decode()


def history(body):
    return json.dumps(body.get("messages") or body.get("input") or body["contents"])


def answering_in_turn(replies):
    rest = iter(replies)
    return serving(lambda _: (200, next(rest)))


class Agent(Case):
    turns = (
        [{"text": "Let me see."}, call("add", a=17, b=25), call("now")],
        [call("add", a="one"), call("ad", a=1, b=1)],
        [call("add", a=0.5, b=1)],
        [{"text": "It is 42."}],
    )

    def test_it_is_short(self):
        self.assertLessEqual(len((EXAMPLES / "agent.c").read_text().splitlines()), 80)

    def test_several_turns_against_a_replay(self):
        for api, path in PATHS.items():
            texts = [reply(api, *turn, run_id=f"r{i}") for i, turn in enumerate(self.turns)]
            files = [self.write(f"{api}-{i}", text) for i, text in enumerate(texts)]
            log = self.folder / f"{api}.log"
            with self.subTest(api), replaying("--strict", "--log", log, *files) as (url, _):
                done = run(api, "m", "Add them.", url, program=BUILD / "agent")
                self.assertEqual(done.returncode, 0, done.stderr)
                self.assertRegex(
                    done.stdout.decode(),
                    r"^Let me see.\n\[add: 42\]\n\n\[now: [-\d: ]+\]\n\n\[add: 1.5\]\nIt is 42.\n$",
                )
                requests = json_lines(log.read_bytes())
                self.assertEqual([one["path"] for one in requests], [path.split("?")[0]] * 4)
                histories = [history(one["body"]) for one in requests]
                for before, after in itertools.pairwise(histories):
                    self.assertTrue(after.startswith(before[:-1]))
                self.assertIn('"42"', histories[1])
                self.assertRegex(histories[2], r"(?s)/a: expected number.*nearest.*add")

    def test_the_key_goes_in_the_providers_header_and_into_no_message(self):
        headers = {"anthropic": "x-api-key", "gemini": "x-goog-api-key"}
        for api, path in PATHS.items():
            failure = reply(api, {"text": "Hi"}, {"error": f"bad key {KEY}"})
            with self.subTest(api), answering_in_turn([failure]) as (url, requests):
                done = run(api, "m", "Hi", url, program=BUILD / "agent", env={"API_KEY": KEY})
                self.assertEqual(done.returncode, 1)
                self.assertRegex(done.stderr.decode(), r"^the reply failed: bad key \*+\n")
                self.assertEqual(requests[0].path, path)
                self.assertTrue(
                    requests[0].headers[headers.get(api, "Authorization")].endswith(KEY)
                )
                self.assertEqual(requests[0].headers["Content-Type"], "application/json")


class Ask(Case):
    def ask(self, api, url, *more, **env):
        schema = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
        path = self.write("schema.json", json.dumps(schema))
        words = "--api", api, "--model", "m", "--tool", "submit", "--schema", path
        return run("ask", *words, "--prompt", "Count.", *more, url, env=env)

    def test_a_model_is_told_what_was_wrong_and_asked_again(self):
        turns = [{"text": "Three."}], [call("look"), call("submit", n="3")], [call("submit", n=3)]
        for api, path in PATHS.items():
            replies = [reply(api, *turn, run_id=f"r{i}") for i, turn in enumerate(turns)]
            with self.subTest(api), answering_in_turn(replies) as (url, requests):
                done = self.ask(api, url, "--retries", "2", "--set", '{"seed":1}')
                self.assertEqual((done.returncode, done.stdout), (0, b'{"n":3}\n'), done.stderr)
                self.assertEqual({(one.path, one.body["seed"]) for one in requests}, {(path, 1)})
                self.assertIn("You did not call submit", history(requests[1].body))
                self.assertRegex(history(requests[2].body), "not available.*/n: expected integer")

    def test_a_providers_key_goes_to_no_other_server_unless_it_is_named(self):
        replies = [reply("anthropic", call("submit", n=3))] * 2
        with answering_in_turn(replies) as (url, requests):
            self.ask("anthropic", url, ANTHROPIC_API_KEY=KEY)
            self.ask("anthropic", url, "--key-env", "ANTHROPIC_API_KEY", ANTHROPIC_API_KEY=KEY)
        self.assertEqual([one.headers["x-api-key"] for one in requests], [None, KEY])
        self.assertEqual(requests[0].headers["anthropic-version"], "2023-06-01")

    def test_a_refusal_is_trouble_and_shows_no_key(self):
        refusal = json.dumps({"error": {"message": f"no such key: {KEY}"}})
        with serving(lambda _: (401, refusal)) as (url, _):
            done = self.ask("gemini", url, "--key-env", "K", K=KEY)
        self.assertEqual(done.returncode, 2)
        self.assertRegex(done.stderr.decode(), r"HTTP 401: no such key: \*+\n")


if __name__ == "__main__":
    unittest.main()
