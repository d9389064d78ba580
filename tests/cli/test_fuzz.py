"""agentwire mutate and agentwire fuzz."""

import json
import re
import subprocess
import sys
import unittest

from harness import AGENTWIRE, EXAMPLES, Case, agui_call, agui_run, jsonl, run, sse

ARGUMENTS = {"a": '{"text":"😀\\n\\u00e9"}', "b": "[1, 2]"}
STREAM = sse(agui_run(*agui_call("a", "f", *ARGUMENTS["a"]), *agui_call("b", "g", ARGUMENTS["b"])))


def sse_events(stream):
    """By the SSE standard, and apart from our own framing."""
    for block in stream.decode("utf-8-sig").split("\n\n"):
        data = [line[5:] for line in block.split("\n") if line.startswith("data:")]
        if data:
            yield json.loads("\n".join(data))


class Mutate(Case):
    def test_a_legal_variant_keeps_the_joined_text(self):
        for seed in range(60):
            joined = {}
            for event in sse_events(run("mutate", "--legal", "--seed", seed, stdin=STREAM).stdout):
                if event["type"] == "TOOL_CALL_ARGS":
                    units = event["delta"].encode("utf-16-le", "surrogatepass")
                    joined[event["toolCallId"]] = joined.get(event["toolCallId"], b"") + units
            self.assertEqual({k: v.decode("utf-16-le") for k, v in joined.items()}, ARGUMENTS)

    def test_the_seed_decides_and_stderr_describes(self):
        first, again, other = (run("mutate", "--seed", n, stdin=STREAM) for n in (4, 4, 5))
        self.assertEqual((first.returncode, first.stdout), (0, again.stdout))
        self.assertNotEqual(first.stdout, other.stdout)
        dropped = run("mutate", "--only", "drop", stdin=STREAM)
        self.assertRegex(dropped.stderr, rb"a faulty variant\ndrop: .* \(line \d+\)\n$")
        self.assertEqual(dropped.stdout.count(b"data:"), STREAM.count("data:") - 1)

    def test_sequence_numbers_still_count_the_events(self):
        item = {"type": "function_call", "call_id": "c", "name": "f"}
        events = [
            {"type": "response.created", "response": {"id": "r"}},
            {"type": "response.output_item.added", "output_index": 0, "item": item},
            {"type": "response.function_call_arguments.delta", "output_index": 0, "delta": "[123]"},
            {"type": "response.completed", "response": {"id": "r"}},
        ]
        stream = sse({**event, "sequence_number": n} for n, event in enumerate(events))
        variant = run("mutate", "--only", "recut", stdin=stream).stdout
        numbers = [event["sequence_number"] for event in sse_events(variant)]
        self.assertEqual(numbers, list(range(max(len(numbers), 5))))

    def test_what_cannot_be_varied_is_refused(self):
        self.assertEqual(run("mutate", stdin=jsonl([{"a": 1}])).returncode, 1)
        self.assertEqual(run("mutate", self.folder / "missing").returncode, 2)
        unknown = run("mutate", "--skip", "recut,nope", stdin=STREAM)
        self.assertEqual(unknown.returncode, 2)
        self.assertIn(b"key-order", unknown.stderr)


class Fuzz(Case):
    def fuzz(self, *words):
        return run("fuzz", self.write("run.sse", STREAM), *words, cwd=self.folder)

    def saved(self, role):
        (path,) = self.folder.glob(f"fuzz-*.{role}")
        return path.read_bytes()

    def rerun(self, done):
        return [
            subprocess.run(line, shell=True, cwd=self.folder, capture_output=True, check=False)
            for line in re.findall(r"^  (cat .*)$", done.stdout.decode(), re.MULTILINE)
        ]

    def test_our_own_reader_gives_nothing_to_find(self):
        tools = ["--tools", EXAMPLES / "tools.json"]
        done = run("fuzz", EXAMPLES / "triage-retry.sse", "--", AGENTWIRE, "calls", "--raw", *tools)
        self.assertRegex(done.stdout, rb"^nothing found in 200 variants: \d\d legal")
        self.assertEqual(done.returncode, 0)

    def test_a_crash_is_shrunk_saved_and_reproduced(self):
        done = self.fuzz("--", "sh", "-c", "grep -aq 'no-such' && kill -SEGV $$; true")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stdout, rb"^crash: signal 11 .* faulty variant")
        self.assertLess(len(self.saved("stream")), len(STREAM) / 2)
        self.assertEqual([again.returncode for again in self.rerun(done)], [128 + 11])

    def test_a_hang_is_found_and_its_processes_are_ended(self):
        script = "grep -aq x_unknown || exit 0; (sleep 3; touch survived) & sleep 600"
        options = ["--timeout", 2, "--shrink-time", 0, "--only", "unknown-keys"]
        done = self.fuzz(*options, "--", "sh", "-c", script)
        self.assertRegex(done.stdout, rb"^hang: .* legal variant")
        self.assertFalse((self.folder / "survived").exists())

    def test_changed_output_comes_with_an_original_to_compare(self):
        done = self.fuzz("--legal", "--skip", "recut,merge", "--", "grep", "-c", '^data: {"type"')
        self.assertRegex(done.stdout, rb"^changed (output|exit status.*) on a legal variant")
        variant, original = self.rerun(done)
        self.assertNotEqual(variant.stdout, original.stdout)
        self.assertLess(len(self.saved("original")), len(STREAM) / 2)
        self.assertEqual(run("lint", stdin=self.saved("stream")).returncode, 0)

    def test_a_changed_exit_status_counts_only_on_a_legal_variant(self):
        script = "! grep -aq -e x_unknown -e no_such"
        legal = self.fuzz("--only", "unknown-keys", "--", "sh", "-c", script)
        self.assertRegex(legal.stdout, rb"^changed exit status: 1 instead of 0")
        faulty = self.fuzz("--only", "unknown-event", "--runs", 20, "--", "sh", "-c", script)
        self.assertEqual(faulty.returncode, 0)

    def test_an_uncaught_exception_is_a_crash(self):
        consumer = [sys.executable, "-S", "-c", "import sys; sys.stdin.buffer.read().decode()"]
        options = ["--only", "bad-utf8", "--runs", 2, "--shrink-time", 0]
        self.assertIn(b"UnicodeDecodeError", self.fuzz(*options, "--", *consumer).stdout)
        self.assertEqual(self.fuzz(*options, "--signals-only", "--", *consumer).returncode, 0)

    def test_output_that_varies_by_itself_is_no_finding(self):
        done = self.fuzz("--legal", "--runs", 5, "--", "sh", "-c", "echo $$")
        self.assertEqual(done.returncode, 0)
        self.assertIn(b"not compared", done.stderr)

    def test_an_earlier_finding_is_never_replaced(self):
        for _ in range(2):
            done = self.fuzz("-o", "found", "--", "sh", "-c", "kill -ABRT $$")
        self.assertIn(b"on the stream as it is", done.stdout)
        self.assertEqual(len(list((self.folder / "found").iterdir())), 2)

    def test_a_command_that_cannot_run_is_trouble(self):
        self.assertEqual(self.fuzz("--", self.folder / "missing").returncode, 2)
        self.assertEqual(self.fuzz("cat").returncode, 2)


if __name__ == "__main__":
    unittest.main()
