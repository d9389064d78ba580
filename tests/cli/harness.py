"""What the tests of the command share. ctest names the build folder in AGENTWIRE_BUILD."""

import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("AGENTWIRE_BUILD", ROOT / "build"))
AGENTWIRE = BUILD / "agentwire"
EXAMPLES = ROOT / "docs" / "examples"


def skip_suite(why):
    print(f"SKIP: {why}")
    sys.exit(77)


def shared(relative):
    """A path under the public test material. Without it, the whole file is skipped."""
    path = ROOT.parent / "shared" / relative
    if not path.exists():
        skip_suite(f"needs ../shared/{relative}")
    return path


def run(*words, stdin=b"", program=AGENTWIRE, timeout=120, **options):
    data = stdin.encode() if isinstance(stdin, str) else stdin
    command = [str(word) for word in (program, *words)]
    return subprocess.run(
        command, input=data, capture_output=True, timeout=timeout, check=False, **options
    )


def json_lines(output):
    return [json.loads(line) for line in output.split(b"\n") if line]


def untimed(output):
    """Lines of `calls` or `events` without the times that a recording adds."""
    return re.sub(rb',"(time|started|duration)_ms":\d+', b"", output)


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def sse(records):
    return "".join(f"data: {json.dumps(record)}\n\n" for record in records)


def agui_call(call_id, name, *deltas, result=None):
    events = [{"type": "TOOL_CALL_START", "toolCallId": call_id, "toolCallName": name}]
    events += [{"type": "TOOL_CALL_ARGS", "toolCallId": call_id, "delta": d} for d in deltas]
    events += [{"type": "TOOL_CALL_END", "toolCallId": call_id}]
    if result is not None:
        answer = {"messageId": f"{call_id}-result", "toolCallId": call_id, "content": result}
        events += [{"type": "TOOL_CALL_RESULT", **answer}]
    return events


def agui_run(*events):
    ids = {"threadId": "t", "runId": "r"}
    return [{"type": "RUN_STARTED", **ids}, *events, {"type": "RUN_FINISHED", **ids}]


class Case(unittest.TestCase):
    """Gives each test a scratch folder."""

    maxDiff = None

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, contents):
        path = self.folder / name
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path
