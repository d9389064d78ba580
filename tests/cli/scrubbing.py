"""What scrubbing must do to a stream, worked out apart from the command."""

import re
from typing import Any

from harness import json_lines, run, untimed

PATTERNS = [r"[a-z]+ [a-z]+|\d+", r"[aeiou]\w\w", r"\S{12,}"]


def starred(pattern: str, text: str) -> str:
    return re.sub(pattern, lambda match: "*" * max(5, len(match[0])), text, flags=re.ASCII)


def strings_in(value: Any) -> list[str]:
    if isinstance(value, dict):
        value = [item for key, item in value.items() if key not in ("type", "kind")]
    if isinstance(value, list):
        return [text for item in value for text in strings_in(item)]
    return [value] if isinstance(value, str) else []


def faults_of_scrubbing(stream: bytes, pattern: str) -> list[str]:
    """How a scrubbed recording of `stream` reads otherwise than it should."""
    scrubbed = run("record", "--scrub", pattern, "-o", "-", "-", stdin=stream).stdout
    before, after = (run("calls", stdin=each) for each in (stream, scrubbed))
    faults = []
    calls = [json_lines(untimed(done.stdout)) for done in (before, after)]
    whole = [["arguments" in call for call in each] for each in calls]
    rules = [re.findall(rb"\[stream/.*\]", done.stderr) for done in (before, after)]
    if whole[0] != whole[1] or rules[0] != rules[1]:
        faults.append(f"other calls: {after.stderr[:300]!r}")
    texts = strings_in([call.get("arguments") for call in calls[1]])
    # Some results are in the reader's own words.
    texts += [out for call in calls[1] if (out := call.get("output", "")).encode()[:9] in stream]
    said = run("text", stdin=scrubbed).stdout.decode()
    texts += [] if "{" in said else said.splitlines()
    for text in texts:
        # JSON in a string is scrubbed a value at a time.
        if not text.lstrip().startswith(("{", "[")):
            shown = re.split(r"\*+(?:~\d+~)?", text)
            faults += [f"left: {part[:80]!r}" for part in shown if starred(pattern, part) != part]
    return faults
