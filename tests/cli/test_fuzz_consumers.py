"""fuzz catches each planted fault of consumer.c, and finds nothing in the sound consumers."""

import json
import os
import unittest

from harness import BUILD, Case, agui_call, agui_run, run

CONSUMER = BUILD / "tests" / "fuzz-consumer"
DIALECTS = ["openai-chat", "anthropic", "ag-ui"]
SEEDS = int(os.environ.get("SEEDS", "1"))
# A sanitizer makes each start many times slower, and the full count shows it nothing new.
SOUND_RUNS = 200 if b"__asan_init" in CONSUMER.read_bytes() else 2000


def stream(dialect, text, *calls):
    said = [
        {"type": "TEXT_MESSAGE_START", "messageId": "m", "role": "assistant"},
        *({"type": "TEXT_MESSAGE_CONTENT", "messageId": "m", "delta": word} for word in text),
        {"type": "TEXT_MESSAGE_END", "messageId": "m"},
    ]
    events = agui_run(*said, *(event for call in calls for event in agui_call(*call)))
    source = "".join(f"data: {json.dumps(event, ensure_ascii=False)}\n\n" for event in events)
    return run("convert", "--to", dialect, stdin=source).stdout


def streams(dialect):
    """A short one, and one in which the calls are few among much text."""
    brew = ("a", "brew", '{"leaf":"oo', "lo", 'ng 🍵"', ',"grams":4}')
    pour = ("b", "pour", '{"cups":', "[1,2]", ',"for":"Zo', "ë", '"}')
    note = ("c", "note", '{"text":"', *["and so on, "] * 20, '😀"}')
    yield stream(dialect, ["Tea ", "for two."], brew, pour)
    yield stream(dialect, ["word "] * 150, pour, note, brew)


BROKEN = "accepted a broken stream"
# The fault, the dialects that it can show in, the options that it needs, and what is found.
PLANTED = [
    ("needs-no-end", DIALECTS, [], rf"{BROKEN} \(it stops short\)|{BROKEN} \(a call is cut"),
    ("repairs-json", DIALECTS, [], BROKEN),
    ("falls-back-to-no-arguments", DIALECTS, [], f"{BROKEN}|changed output"),
    ("skips-bad-events", DIALECTS, [], BROKEN),
    ("takes-an-error-for-the-end", DIALECTS, [], rf"{BROKEN} \(an error ends it\)"),
    ("keys-by-index", ["openai-chat"], [], f"changed|{BROKEN}"),
    ("joins-names", ["openai-chat"], [], "changed output on a variant with a quirk"),
    ("appends-to-the-latest", ["openai-chat", "ag-ui"], [], f"changed|{BROKEN}"),
    ("decodes-each-delta", DIALECTS, [], "changed .* on a legal variant"),
    ("knows-only-lf", DIALECTS[:2], [], "changed .* on a legal variant"),
    ("expects-a-choice", ["openai-chat"], [], "crash: signal 6"),
    (
        "decodes-each-read",
        DIALECTS,
        ["--http"],
        "changed output on a legal variant.*\n(.*\n)*pieces",
    ),
    ("forgets-a-part-line", DIALECTS, ["--http"], f"changed|{BROKEN}"),
]


class Consumers(Case):
    def fuzz(self, source, *words):
        path = self.write("run.sse", source)
        done = run("fuzz", "--shrink-time", 0, "-j", 2, path, *words, cwd=self.folder, timeout=600)
        if b"AGENTWIRE_HTTP=OFF" in done.stderr:
            self.skipTest("needs the network")
        return done

    def test_each_planted_fault_is_caught_within_the_default_runs(self):
        sources = {dialect: list(streams(dialect)) for dialect in DIALECTS}
        for fault, dialects, options, expected in PLANTED:
            cases = [(d, n, s) for d in dialects for n in (0, 1) for s in range(SEEDS)]
            for dialect, number, seed in cases:
                with self.subTest(fault=fault, dialect=dialect, stream=number, seed=seed):
                    words = [*options, "--seed", 1 + 1000 * seed, "--", CONSUMER, dialect, fault]
                    done = self.fuzz(sources[dialect][number], *words)
                    self.assertRegex(done.stdout.decode(errors="replace"), f"^({expected})")
                    self.assertEqual(done.returncode, 1)

    def test_sound_consumers_raise_nothing(self):
        ways = [(SOUND_RUNS, []), (200, ["--calls"]), (25, ["--http", "--calls"])]
        for dialect in DIALECTS:
            for runs, options in ways:
                with self.subTest(dialect=dialect, options=options):
                    words = [*options, "--runs", runs, "--", CONSUMER, dialect]
                    done = self.fuzz(next(streams(dialect)), *words)
                    self.assertRegex(done.stdout.decode(), f"^nothing found in {runs} ")
                    self.assertEqual(done.returncode, 0)


if __name__ == "__main__":
    unittest.main()
