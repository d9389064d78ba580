"""The command finds what the public recordings are known to hold."""

import sys
import unittest

from harness import AGENTWIRE, run, shared

CHECKER = shared("tools/check-corpus")
CORPUS = shared("corpus")


class Corpus(unittest.TestCase):
    def check(self, what, *folders):
        paths = [CORPUS / folder for folder in folders or ["."]]
        done = run(CHECKER, AGENTWIRE, what, *paths, program=sys.executable, timeout=1500)
        self.assertEqual(done.returncode, 0, done.stdout.decode())

    def test_calls(self):
        self.check("calls", "ag-ui", "field/ag-ui", "niminal")

    def test_convert(self):
        self.check("convert")

    def test_text(self):
        self.check("text")


if __name__ == "__main__":
    unittest.main()
