"""A dialect and a binary framing need only their own files, and a row in each of two tables.

This copies the source, adds the toy that lies beside this file, builds the command and uses it."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from base64 import b64encode
from contextlib import contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))

from harness import ROOT, Case, json_lines, jsonl, run

SCRATCH = tempfile.TemporaryDirectory()
SOURCE = Path(SCRATCH.name)
PROGRAM = SOURCE / "build" / "agentwire"

RECORDS = [
    {"toy": "call", "id": "a", "name": "add"},
    *({"toy": "more", "piece": piece} for piece in ['{"x":', '"caf\u00e9\\n",', '"y":2}']),
    {"toy": "end"},
]
CALLS = [("add", {"x": "caf\u00e9\n", "y": 2})]


def frame(record, frame_id=""):
    text = record if isinstance(record, bytes) else json.dumps(record).encode()
    return bytes([0xA5, len(frame_id)]) + len(text).to_bytes(3, "big") + frame_id.encode() + text


def unframe(stream):
    while stream:
        start = 5 + stream[1]
        end = start + int.from_bytes(stream[2:5], "big")
        assert stream[0] == 0xA5 and end <= len(stream), "a frame's header is wrong"
        yield stream[5:start].decode(), stream[start:end]
        stream = stream[end:]


FRAMES = [frame(record, str(number)) for number, record in enumerate(RECORDS, 1)]
STREAM = b"".join(FRAMES)


def add_row(table, row):
    lines = (SOURCE / table).read_text().splitlines(keepends=True)
    last = max(at for at, line in enumerate(lines) if line.startswith(row.split("(")[0] + "("))
    (SOURCE / table).write_text("".join([*lines[: last + 1], row + "\n", *lines[last + 1 :]]))


def setUpModule():
    unittest.addModuleCleanup(SCRATCH.cleanup)
    shutil.copy(ROOT / "CMakeLists.txt", SOURCE)
    for folder in ("lib", "schemas", "tools"):
        shutil.copytree(ROOT / folder, SOURCE / folder)
    for path in Path(__file__).parent.glob("*/**/*.*"):
        copy = SOURCE / path.relative_to(Path(__file__).parent)
        assert not copy.exists(), f"{path} would replace a file"
        copy.parent.mkdir(exist_ok=True)
        shutil.copy(path, copy)
    add_row("lib/frame/table.def", "FRAMING(toy)")
    add_row("lib/dialect/table.def", "DIALECT(toy)")
    options = ["-DCMAKE_BUILD_TYPE=None", "-DAGENTWIRE_INSTALL=OFF", "-DAGENTWIRE_WERROR=ON"]
    for words in (
        ["-S", SOURCE, "-B", PROGRAM.parent, *options, *sys.argv[1:]],
        ["--build", PROGRAM.parent, "--target", "agentwire", "-j", os.cpu_count()],
    ):
        done = run(*words, program="cmake", timeout=900)
        assert done.returncode == 0, (done.stdout + done.stderr).decode()


def toy(*words, stdin=STREAM):
    return run(*words, stdin=stdin, program=PROGRAM)


@contextmanager
def serving(*words):
    command = [PROGRAM, "replay", "--listen", "0", *words]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def fetch(url, headers=None):
    with build_opener(ProxyHandler({})).open(Request(url, headers=headers or {})) as reply:
        return reply.headers["Content-Type"], reply.read()


class Toy(Case):
    def assert_calls(self, stream):
        done = toy("calls", stdin=stream)
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        self.assertEqual([(c["name"], c["arguments"]) for c in json_lines(done.stdout)], CALLS)

    def test_it_is_read_however_it_is_cut(self):
        self.assert_calls(STREAM)
        pieces = [{"us": 0, "base64": b64encode(bytes([byte])).decode()} for byte in STREAM]
        header, end = {"agentwire": "recording", "version": 1}, {"us": 0, "end": "closed"}
        self.assert_calls(jsonl([header, *pieces, end]))

    def test_damage_is_never_silent(self):
        before, after = b"".join(FRAMES[:2]), b"".join(FRAMES[2:])
        for words, stream, rule in [
            ([], STREAM + FRAMES[0][:3], b"cut"),
            ([], STREAM[:-1], b"stream/"),
            ([], before + frame(b"no JSON") + after, b"is not JSON"),
            ([], before + b"wrong" + after, b"frame/damaged"),
            (["--max-record", "99"], before + frame(b"\xa5" * 999) + after, b"limit/record"),
        ]:
            with self.subTest(stream):
                done = toy("calls", *words, stdin=stream)
                self.assertEqual(done.returncode, 1)
                self.assertIn(rule, done.stderr)

    def test_it_is_linted_by_its_schema(self):
        self.assertEqual(toy("lint").returncode, 0)
        done = toy("lint", stdin=b"".join(FRAMES[:4]) + frame({"toy": "end", "sent": "now"}))
        self.assertRegex(done.stdout, rb":5:\d+: .*sent")

    def test_it_is_replayed_by_its_frames(self):
        self.assertEqual(toy("replay", "--chunk", "3").stdout, STREAM)
        self.assertEqual(toy("replay", "--cut-after-events", "2").stdout, b"".join(FRAMES[:2]))
        broken = FRAMES[0] + b"junk" + STREAM[:-3]
        self.assertEqual(toy("replay", stdin=broken).stdout, broken)

    def test_it_keeps_its_pace(self):
        start = time.monotonic()
        toy("replay", stdin=b"".join(frame({"toy": "end", "sent": ms}) for ms in (0, 300)))
        self.assertGreaterEqual(time.monotonic() - start, 0.3)

    @unittest.skipIf("-DAGENTWIRE_HTTP=OFF" in sys.argv, "the server is not built")
    def test_it_is_served_and_resumed(self):
        with serving(self.write("run.toy", STREAM)) as url:
            self.assertEqual(fetch(url), ("application/x-toy", STREAM))
            self.assertEqual(fetch(url, {"Last-Event-ID": "3"})[1], b"".join(FRAMES[3:]))
        with serving(self.write("run.jsonl", jsonl(RECORDS))) as url:
            self.assertEqual(fetch(url), ("application/x-toy", b"".join(map(frame, RECORDS))))

    def test_legal_variants_have_right_lengths_and_the_same_calls(self):
        changes = set()
        for seed in range(40):
            done = toy("mutate", "--legal", "--seed", seed)
            self.assertEqual(list(unframe(done.stdout))[-1][0], "5")
            self.assert_calls(done.stdout)
            changes |= {line.split(b":")[0] for line in done.stderr.splitlines()[1:]}
        self.assertEqual(changes, set(b"recut merge key-order escapes spaces unknown-keys".split()))

    def test_faulty_variants_are_framed_too(self):
        for change, count in [("drop", 4), ("double", 6), ("noise", 6), ("bad-json", 5)]:
            variant = toy("mutate", "--only", change).stdout
            self.assertNotEqual(variant, STREAM)
            self.assertEqual(len(list(unframe(variant))), count)

    def test_it_is_converted(self):
        self.assertEqual(toy("convert").stdout, STREAM)
        self.assertEqual(json_lines(toy("convert", "--framing", "jsonl").stdout), RECORDS)
        translated = toy("convert", "--to", "ag-ui", "--framing", "toy").stdout
        self.assertIn(b"RUN_FINISHED", list(unframe(translated))[-1][1])
        self.assert_calls(translated)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
