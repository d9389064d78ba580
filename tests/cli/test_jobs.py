"""--jobs changes nothing but the time taken, and progress shows on a terminal alone."""

import json
import os
import pty
import re
import subprocess
import time
import unittest

from harness import AGENTWIRE, EXAMPLES, Case, agui_call, agui_run, jsonl, run, sse

TOOLS = ["--tools", EXAMPLES / "tools.json"]
GOOD = '{"category":"bug","priority":2,"summary":"x"}'


def stream(number, calls=1):
    arguments = [GOOD, '{"priority":"high"}', "{"][number % 3]
    events = [agui_call(f"c{number}-{i}", "submit_result", arguments) for i in range(calls)]
    text = sse(agui_run(*(event for call in events for event in call)))
    return text[:-20] if number % 7 == 6 else text


def outcome(done):
    return done.returncode, done.stdout, done.stderr


def on_terminal(words, streams, meanwhile=lambda: None):
    """What a terminal is sent by the named streams. The others go nowhere."""
    screen, terminal = pty.openpty()
    ends = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
    shown = b""
    with subprocess.Popen([AGENTWIRE, *words], **ends | dict.fromkeys(streams, terminal)):
        os.close(terminal)
        meanwhile()
        try:
            while piece := os.read(screen, 1 << 16):
                shown += piece
        except OSError:
            os.close(screen)
    return shown


class Jobs(Case):
    def setUp(self):
        super().setUp()
        # The first is by far the slowest, so that the others finish out of turn.
        self.files = [self.write(f"{i}.sse", stream(i, 1 if i else 5000)) for i in range(300)]

    def assert_same(self, status, *words):
        alone = run(*words)
        self.assertEqual(alone.returncode, status, alone.stderr[:500])
        for jobs in (0, 2, 7):
            self.assertTrue(outcome(run(*words, "-j", jobs)) == outcome(alone), f"-j {jobs}")
        return alone

    def test_calls(self):
        done = self.assert_same(1, "calls", *TOOLS, *self.files)
        self.assertEqual(done.stdout.count(b"\n"), 5299)
        self.assertIn(b"stream/truncated", done.stderr)
        self.assert_same(0, "calls", self.files[0], self.files[3])

    def test_long_inputs_whose_turn_comes_while_they_are_read(self):
        files = [self.write(f"long{i}.sse", stream(i, 9000 - 1000 * i)) for i in range(6)]
        self.assert_same(1, "calls", *TOOLS, *files)
        merged = ["-c", '"$0" calls "$@" 2>&1', AGENTWIRE, files[0], files[3], files[0], files[3]]
        self.assertTrue(
            run(*merged, "-j2", program="sh").stdout == run(*merged, program="sh").stdout
        )

    def test_a_missing_file_loses_no_other(self):
        for command in ("calls", "lint"):
            self.assert_same(2, command, *self.files[:9], self.folder / "none", *self.files[9:20])

    def test_lint_in_every_format(self):
        for name in ("text", "json", "junit", "sarif"):
            done = self.assert_same(1, "lint", "--format", name, *TOOLS, *self.files)
        self.assertGreater(len(json.loads(done.stdout)["runs"][0]["results"]), 100)

    def test_validate(self):
        schema = self.write("schema.json", '{"maximum": 90}')
        files = [self.write(f"{i}.jsonl", jsonl([i, 0])) for i in range(100)]
        for extra in ([], ["--json"]):
            self.assert_same(1, "validate", "--jsonl", "--schema", schema, *extra, *files)

    def test_stdin_among_the_inputs(self):
        done = run("calls", "-j2", self.files[3], "-", self.files[9], stdin=stream(12))
        self.assertEqual(re.findall(rb'"id":"c(\d+)', done.stdout), [b"3", b"12", b"9"])

    def test_a_terminal_gets_the_same_colours_in_the_same_order(self):
        words = ["calls", *TOOLS, *self.files[1:40]]
        alone = on_terminal(words, ["stdout", "stderr"])
        self.assertEqual(on_terminal([*words, "-j3"], ["stdout", "stderr"]), alone)

    def test_a_closed_pipe_is_quiet_and_a_full_disk_is_not(self):
        script = '"$0" calls -j2 "$@" '
        piped = run("-c", script + "| head -c1", AGENTWIRE, *[self.files[0]] * 9, program="sh")
        self.assertEqual((piped.stdout, piped.stderr), (b"{", b""))
        full = run("-c", script + ">/dev/full", AGENTWIRE, *self.files[:2], program="sh")
        self.assertEqual(full.returncode, 2)
        self.assertIn(b"No space left", full.stderr)

    def test_waiting_output_goes_under_tmpdir(self):
        done = run("calls", "-j2", *self.files[:2], env={"TMPDIR": str(self.folder / "none")})
        self.assertEqual(done.returncode, 2)
        self.assertIn(b"cannot make a temporary file in", done.stderr)


class Progress(Case):
    def shown(self, streams, *options):
        """The work is made long by a pipe that stays silent for a while."""
        slow = self.folder / "slow"
        slow.unlink(missing_ok=True)
        os.mkfifo(slow)
        large = self.write("large.sse", sse(agui_run()) + (":" + "x" * 998 + "\n") * 20_000)

        def feed_slowly():
            with slow.open("w") as pipe:
                time.sleep(0.8)
                pipe.write(sse(agui_run()))

        return on_terminal(["calls", *options, slow, large], streams, feed_slowly)

    def test_it_is_drawn_and_erased(self):
        for options in ([], ["-j2"]):
            line = rb"agentwire: \d+ of 20 MB, \d+%\x1b\[K\r"
            self.assertRegex(self.shown(["stderr"], *options), rb"^(%s)+\x1b\[K$" % line)

    def test_it_stays_off_stdout(self):
        self.assertEqual(self.shown(["stdout"]), b"")

    def test_short_work_has_none(self):
        self.assertEqual(on_terminal(["calls", EXAMPLES / "triage.sse"], ["stderr"]), b"")


if __name__ == "__main__":
    unittest.main()
