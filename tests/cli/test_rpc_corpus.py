"""The public recordings of ACP, MCP and Cohere read as they are known to."""

import sys
import unittest
from pathlib import Path

from harness import AGENTWIRE, json_lines, run, shared

CHECKER = shared("tools/check-corpus")
FOLDERS = [shared(f"recordings/{name}") for name in ("acp", "mcp", "cohere")]
STREAMS = [path for each in FOLDERS for path in each.iterdir() if path.suffix in (".jsonl", ".sse")]


class Recordings(unittest.TestCase):
    def test_they_hold_what_is_expected(self):
        for what in ("calls", "text", "usage", "convert"):
            done = run(CHECKER, AGENTWIRE, what, *FOLDERS, program=sys.executable)
            self.assertEqual(done.returncode, 0, done.stdout.decode())

    def test_lint_finds_only_true_errors(self):
        findings = json_lines(run("lint", "--format=json", *STREAMS).stdout)
        errors = {(Path(f["file"]).stem, f["rule"]) for f in findings if f["severity"] == "error"}
        known = {
            ("codex-subagent", "stream/truncated"),
            ("progress-errors-timeout", "call/invalid"),
        }
        self.assertEqual(errors, known)


if __name__ == "__main__":
    unittest.main()
