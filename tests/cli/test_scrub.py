"""--scrub and --scrub-env, on every dialect and framing."""

import json
import os
import unittest

from harness import ROOT, Case, agui_call, agui_run, json_lines, run, sse
from scrubbing import PATTERNS, faults_of_scrubbing

KEY = "sk-9fQ2/x7Lm+Vb4Rt8Zc1Hn6Wd"
STARS = "*" * len(KEY)
WITH_KEY = {**os.environ, "KEY": KEY}
WAYS = ["--scrub-env", "KEY"], ["--scrub", r"sk-[\w/+]+"]


def interleaved(size):
    """A message and two calls that each have the key, in deltas of `size` that take turns."""
    arguments = json.dumps({"key": KEY, "n": 1}).replace("/", "\\/")
    texts = [f"Use {KEY}, cats", arguments, f" {arguments}"]
    pieces = [[text[at : at + size] for at in range(0, len(text), size)] for text in texts]
    said = [{"type": "TEXT_MESSAGE_CONTENT", "messageId": "m", "delta": d} for d in pieces[0]]
    start = {"type": "TEXT_MESSAGE_START", "messageId": "m", "role": "assistant"}
    items = [[start, *said, {"type": "TEXT_MESSAGE_END", "messageId": "m"}]]
    items += [agui_call(f"c{i}", "f", *pieces[i]) for i in (1, 2)]
    turns = sorted((at, i) for i, item in enumerate(items) for at in range(len(item)))
    return sse(agui_run(*(items[i][at] for at, i in turns)))


class Scrubbing(Case):
    def assert_hidden(self, stream):
        done = run("calls", stdin=stream)
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        arguments = [call["arguments"] for call in json_lines(done.stdout)]
        self.assertEqual(arguments, [{"key": STARS, "n": 1}] * 2)
        self.assertEqual(run("text", stdin=stream).stdout.decode().count("*"), len(KEY))

    def test_a_key_in_interleaved_deltas_leaves_no_byte(self):
        for size in 1, 2, 7:
            for way in WAYS:
                done = run("record", *way, "-o", "-", "-", stdin=interleaved(size), env=WITH_KEY)
                self.assertEqual(done.stderr, b"")
                self.assert_hidden(done.stdout)
                text = run("text", stdin=done.stdout).stdout.decode()
                self.assertEqual(text, f"Use {STARS}, cats\n")

    def test_every_target_and_framing_stays_valid(self):
        targets = "openai-chat", "openai-responses", "anthropic", "gemini", "ollama"
        for form in [*(["--to", target] for target in targets), ["--framing", "protobuf"]]:
            for way in WAYS:
                with self.subTest(form=form, way=way):
                    done = run("convert", *form, *way, stdin=interleaved(3), env=WITH_KEY)
                    self.assert_hidden(done.stdout)

    def test_a_key_is_found_where_a_server_numbers_each_fragment(self):
        def chunk(index, text):
            return {"choices": [{"delta": {"tool_calls": [{"index": index, "function": text}]}}]}

        texts = ['{"k":"s', "k", KEY[2:9], KEY[9:] + '"}']
        stream = sse(chunk(i, {"arguments": text}) for i, text in enumerate(texts))
        done = run("record", *WAYS[0], "-o", "-", "-", stdin=stream, env=WITH_KEY)
        self.assertEqual(done.stdout.count(b"*"), len(KEY))

    def test_arguments_that_each_fragment_restates_still_read(self):
        text = json.dumps({"a": {"key": f"x {KEY} y"}, "n": 1})
        for first, step in (1, 1), (1, 7), (22, 3):
            functions = [
                {"name": "f", "arguments": text[:end]}
                for end in [*range(first, len(text), step), None]
            ]
            deltas = [{"tool_calls": [{"index": 0, "id": "c", "function": f}]} for f in functions]
            end = {"delta": {}, "finish_reason": "tool_calls"}
            stream = sse({"choices": [one]} for one in [*({"delta": d} for d in deltas), end])
            for way in WAYS:
                done = run("record", *way, "-o", "-", "-", stdin=stream, env=WITH_KEY)
                [call] = json_lines(run("calls", stdin=done.stdout).stdout)
                self.assertEqual(
                    call.get("arguments"), {"a": {"key": f"x {STARS} y"}, "n": 1}, (way, call)
                )

    def test_log_probabilities_do_not_spell_a_key(self):
        def token(text):
            return {"token": text, "logprob": -0.5, "bytes": list(text.encode())}

        text = f"Use {KEY}, cats"
        parts = [text[at : at + 3] for at in range(0, len(text), 3)]
        choices = [
            {"index": 0, "delta": {"content": part}, "logprobs": {"content": [token(part)]}}
            for part in parts
        ]
        stream = sse({"choices": [choice]} for choice in choices)
        for way in WAYS:
            done = run("record", *way, "-o", "-", "-", stdin=stream, env=WITH_KEY)
            played = run("replay", "--speed", "0", stdin=done.stdout).stdout
            records = json_lines(played.replace(b"data: ", b"").replace(b"\n\n", b"\n"))
            tokens = [record["choices"][0]["logprobs"]["content"][0] for record in records]
            self.assertEqual("".join(one["token"] for one in tokens), f"Use {STARS}, cats")
            spelt = b"".join(bytes(one["bytes"]) for one in tokens)
            self.assertEqual(spelt, b"Use %b, cats" % bytes([9] * len(KEY)))

    def test_a_pattern_follows_a_message_whose_id_changes_with_each_delta(self):
        deltas = [
            {
                "type": "response.output_text.delta",
                "output_index": 0,
                "item_id": part,
                "delta": part,
            }
            for part in (KEY[:2], KEY[2:9], KEY[9:])
        ]
        done = run("record", *WAYS[1], "-o", "-", "-", stdin=sse(deltas))
        self.assertEqual(run("text", stdin=done.stdout).stdout.decode(), STARS + "\n")

    def test_text_that_ends_the_reasoning_goes_on(self):
        deltas = [{"reasoning": "Hm."}, {"content": KEY[:2]}, {"content": KEY[2:]}]
        stream = sse({"choices": [{"delta": delta}]} for delta in deltas)
        done = run("record", *WAYS[1], "-o", "-", "-", stdin=stream)
        self.assertEqual(run("text", stdin=done.stdout).stdout.decode(), STARS + "\n")

    def test_the_sample_of_each_dialect_reads_as_before(self):
        for path in sorted((ROOT / "fuzz/seeds/dialects").iterdir()):
            for pattern in PATTERNS:
                self.assertEqual(faults_of_scrubbing(path.read_bytes(), pattern), [], path.name)

    def test_a_stream_without_the_secret_keeps_its_bytes(self):
        for path in (ROOT / "fuzz/seeds/dialects").iterdir():
            recording = run("record", "--scrub", "sk-9.*", "-o", "-", path).stdout
            played = run("replay", "--speed", "0", stdin=recording).stdout
            self.assertEqual(played, path.read_bytes(), path.name)

    def test_arguments_hide_words_and_numbers_that_a_protocol_keeps(self):
        stream = sse(agui_run(*agui_call("c", "f", '{"type":"run","run":12}')))
        done = run("convert", "--scrub", r"(?i)run|\d+", stdin=stream)
        arguments = json.loads(run("calls", stdin=done.stdout).stdout)["arguments"]
        self.assertEqual(arguments, {"type": "*****", "*****": 99})

    def test_messages_and_transcripts_are_scrubbed(self):
        stream = interleaved(1) + sse([{"type": KEY}])
        for command in ["convert"], ["show"], ["show", "--html"]:
            done = run(*command, *WAYS[1], stdin=stream)
            self.assertIn(b"*" * 9 if command != ["convert"] else b"*", done.stdout)
            self.assertNotIn(b"x7Lm", done.stdout + done.stderr)

    def test_a_slip_hides_nothing_and_so_is_refused(self):
        for options in ["--scrub", "("], ["--scrub-env", "NO_SUCH_VARIABLE"]:
            done = run("record", *options, "-o", self.folder / "r", "-", stdin=KEY)
            self.assertEqual((done.returncode, list(self.folder.iterdir())), (2, []))
        done = run(
            "convert",
            "--scrub",
            "(a|aa)+[bc]",
            stdin=sse(agui_run(*agui_call("c", "f", "a" * 99 + "!b"))),
        )
        self.assertEqual(done.returncode, 2)
        self.assertNotIn(b"aaa", done.stdout)


if __name__ == "__main__":
    unittest.main()
