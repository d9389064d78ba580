"""Figures only compare while the generator's bytes stay the same."""

import hashlib
import json
import tempfile
import unittest
from pathlib import Path

from generator.catalog import beside, generate
from generator.output import STYLES

# The start of the SHA-256 of 1 MB at seed 77.
PINNED = {
    "agui-tokens": "943520fb1a69777d",
    "agui-bigfile": "ebb2672a100b936d",
    "openai-tokens": "31e02b6dc11fd88a",
    "niminal-snapshots": "0436d26b5fb5c2a7",
    "whole-calls": "e27bddf2bc9f173f",
}


class Workloads(unittest.TestCase):
    def setUp(self):
        self.path = Path(self.enterContext(tempfile.TemporaryDirectory())) / "stream"

    def test_published_workloads_keep_their_bytes(self):
        for name, digest in PINNED.items():
            with self.subTest(name):
                generate(name, 1, 77, self.path)
                self.assertEqual(hashlib.sha256(self.path.read_bytes()).hexdigest()[:16], digest)

    def test_styles_change_the_bytes_but_not_the_calls(self):
        streams, digests = set(), set()
        for style in STYLES:
            # So small that each stream has one turn.
            generate("agui-tokens", 0.001, 1, self.path, style)
            streams.add(self.path.read_bytes())
            digests.add(json.loads(beside(self.path, "expected").read_text())["args_sha256"])
        self.assertEqual((len(streams), len(digests)), (len(STYLES), 1))


if __name__ == "__main__":
    unittest.main()
