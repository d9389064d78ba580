"""The public recordings of Claude Code and Codex read as they are known to."""

import sys
import unittest

from harness import AGENTWIRE, json_lines, run, shared

CHECKER = shared("tools/check-corpus")
NAMES = ("claude-code", "claude-session", "codex", "codex-rollout")
FOLDERS = [shared(f"recordings/{name}") for name in NAMES]


class Recordings(unittest.TestCase):
    def test_they_hold_what_is_expected(self):
        for what in ("calls", "text", "usage", "convert"):
            done = run(CHECKER, AGENTWIRE, what, *FOLDERS, program=sys.executable)
            self.assertEqual(done.returncode, 0, done.stdout.decode())

    def test_lint_finds_only_retries(self):
        logs = [path for folder in FOLDERS for path in folder.glob("*.jsonl")]
        findings = json_lines(run("lint", "--format=json", *logs).stdout)
        self.assertEqual({finding["rule"] for finding in findings}, {"stream/retried"})


if __name__ == "__main__":
    unittest.main()
