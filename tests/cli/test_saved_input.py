"""Streams as people save them: compressed, in UTF-16, or inside a log."""

import base64
import gzip
import itertools
import json
import re
import select
import subprocess
import unittest
import zlib

from harness import AGENTWIRE, ROOT, Case, agui_call, agui_run, json_lines, jsonl, run, sse, untimed

RECORDS = agui_run(*agui_call("a", "pay", '{"to":"Zo', 'ë 🍵","sum":1', "00}", result="ok"))
SSE = "".join(
    f"event: {record['type']}\ndata: {json.dumps(record, ensure_ascii=False)}\n\n"
    for record in RECORDS
)
STREAMS = (SSE, SSE.replace("\n", "\r\n"), jsonl(RECORDS))
TIME = "2026-11-03T09:15:{:02}.123456789Z "
LOGGERS = (
    TIME,
    "2026-11-03T10:15:{:02}.5+01:00 ",
    "[pod/agent-7d9f/main] ",
    "[pod/agent-7d9f/main] " + TIME,
    "agent-1  | ",
    "agent-1  | " + TIME,
    "\033[36magent-1  | \033[0m" + TIME,
    "\033[33magent_1  |\033[0m ",
)
OTHER_PREFIXES = (TIME + "stdout F ", "Nov 03 09:15:{:02} host agent[71]: ", "[agent] ")


def logged(text, prefix=TIME):
    lines = text.splitlines(keepends=True)
    return "".join(prefix.format(number % 60) + line for number, line in enumerate(lines))


def interleaved(*logs):
    rows = itertools.zip_longest(*(log.splitlines(keepends=True) for log in logs), fillvalue="")
    return "".join(itertools.chain(*rows))


def recording(data):
    pieces = [{"us": 1, "base64": base64.b64encode(bytes([byte])).decode()} for byte in data]
    header = '{"agentwire":"recording","version":1}\n'
    return header + jsonl([*pieces, {"us": 2, "end": "closed"}])


class SavedInput(Case):
    def assert_reads_as(self, saved, clean, words=("events",)):
        got, wanted = (run(*words, stdin=data) for data in (saved, clean))
        self.assertEqual((wanted.returncode, bool(wanted.stdout)), (0, True))
        # `show` tells how long a pipe took.
        shown, clean_shown = (re.sub(rb" \S+ \d+ ms\n", b"\n", one.stdout) for one in (got, wanted))
        self.assertEqual(
            (got.returncode, untimed(shown), got.stderr), (0, clean_shown, wanted.stderr), saved
        )

    def test_every_form_reads_as_the_clean_one_however_it_is_cut(self):
        for text in STREAMS:
            data = text.encode()
            forms = [
                gzip.compress(data),
                gzip.compress(data[:99]) + gzip.compress(b"") + gzip.compress(data[99:]) + bytes(9),
                ("\ufeff" + text).encode("utf-16-be"),
                gzip.compress(logged(text).encode("utf-16")),
                logged(text).encode("utf-8-sig"),
                logged(text).replace(" \n", "\n").encode(),
                *(logged(text, prefix).encode() for prefix in LOGGERS + OTHER_PREFIXES),
            ]
            for form in forms:
                self.assert_reads_as(form, text)
                self.assert_reads_as(recording(form), text)

    def test_json_over_many_lines(self):
        for prefix in LOGGERS:
            text = json.dumps(RECORDS, indent=2)
            self.assert_reads_as(logged(text, prefix), text)

    def test_a_saved_recording(self):
        text = recording(SSE.encode())
        for form in (gzip.compress(text.encode()), text.encode("utf-16"), logged(text)):
            self.assert_reads_as(form, SSE)

    def test_every_command_cleans(self):
        saved = gzip.compress(logged(SSE).encode("utf-16"))
        for words in (["calls"], ["state"], ["show"], ["convert", "--to", "anthropic"], ["mutate"]):
            self.assert_reads_as(saved, SSE, words)
        for words in (["replay"], ["replay", "--cut-after", "random"]):
            self.assertEqual(run(*words, stdin=saved).stdout, run(*words, stdin=SSE).stdout)
            self.assertEqual(run(*words, self.write("cut.gz", saved[:-3])).returncode, 2)

    def test_schemas_and_documents_in_utf16(self):
        schema = {"properties": {"sum": {"maximum": 5}}}
        tools = self.write(
            "t", json.dumps([{"name": "pay", "parameters": schema}]).encode("utf-16")
        )
        (line,) = json_lines(run("calls", "--tools", tools, stdin=SSE).stdout)
        self.assertEqual(line["status"], "invalid")
        self.write("beside.json", json.dumps(schema))
        for encoding in ("utf-16", "utf-8-sig"):
            path = self.write("s", '{"$ref":"beside.json"}'.encode(encoding))
            done = run("validate", "--schema", path, stdin='{"sum":6}'.encode(encoding))
            self.assertIn(b"6 is greater than the maximum", done.stderr)

    def test_a_fault_loses_nothing_before_it(self):
        packed = gzip.compress(SSE.encode())
        wide = SSE.encode("utf-16")
        for data, cause in (
            (packed[:-3], b"gzip data is cut short"),
            (packed[:-8] + bytes(8), b"gzip data is corrupt"),
            (packed + b"junk", b"gzip data is corrupt"),
            (wide + b"x", b"ends inside a character"),
            (wide + "\udc00x".encode("utf-16-le", "surrogatepass"), b"surrogate pair"),
        ):
            done = run("calls", stdin=data)
            self.assertEqual((done.returncode, done.stdout), (2, run("calls", stdin=SSE).stdout))
            self.assertIn(cause, done.stderr)

    def test_other_containers_are_passed_over(self):
        chatter = '{"level":"info","type":"ready"}\nlistening : 5432\n' * 9
        for text in STREAMS:
            log = interleaved(logged(chatter, "db-1 | "), logged(text, "db-10 | "))
            done = run("calls", stdin=log)
            self.assertEqual((done.returncode, done.stdout), (0, run("calls", stdin=text).stdout))

    def test_two_streams_are_refused(self):
        for text, (one, other) in itertools.product(
            STREAMS, (("a-1 | ", "a-2 | "), ("[pod/a/x] " + TIME, "[pod/b/x] " + TIME), (TIME, ""))
        ):
            done = run("calls", stdin=interleaved(logged(text, one), logged(text, other)))
            self.assertEqual((done.returncode, done.stdout), (2, b""))
            self.assertIn(b"line 2: the log mixes streams", done.stderr)
        mixed = interleaved(logged(SSE, "[0] "), logged(SSE, "[1] "))
        self.assertNotEqual(run("calls", stdin=mixed).returncode, 0)

    def test_log_lines_before_a_clean_stream_are_no_prefix(self):
        noise = logged('{"level":"info"}\nINFO got event: start\nINFO got event: start\nid 5\n')
        self.assertEqual(run("calls", stdin=noise + SSE).stdout, run("calls", stdin=SSE).stdout)

    def test_times_that_docker_puts_inside_a_long_line(self):
        text = sse(agui_run(*agui_call("a", "write", json.dumps("x" * 200_000))))

        def stored(inner_time):
            lines = text.splitlines(keepends=True)
            parts = ([line[at : at + 16384] for at in range(0, len(line), 16384)] for line in lines)
            return "".join(TIME.format(0) + inner_time.join(each) for each in parts)

        self.assert_reads_as(stored(TIME.format(0)), text)
        self.assert_reads_as(stored(""), text)
        done = run("calls", stdin=stored(TIME.format(1)))
        self.assertEqual(done.returncode, 2)
        self.assertIn(b"line 5: the logger may have put a time inside", done.stderr)

    def test_lint_gives_the_line_of_the_log(self):
        log = interleaved(logged(SSE + "data: {oops\n\n", "a | "), "b | tick\n" * 99)
        findings = json_lines(run("lint", "--format", "json", stdin=log).stdout)
        (line,) = (each["line"] for each in findings if each["rule"] == "json/syntax")
        self.assertEqual(log.splitlines()[line - 1], "a | data: {oops")

    def test_a_call_comes_out_while_the_input_is_open(self):
        packer = zlib.compressobj(wbits=31)
        head = logged(sse(RECORDS[:-2])).encode("utf-16")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen([AGENTWIRE, "calls", "--eager"], **pipes) as child:
            child.stdin.write(packer.compress(head) + packer.flush(zlib.Z_SYNC_FLUSH))
            child.stdin.flush()
            self.assertTrue(select.select([child.stdout], [], [], 60)[0])
            self.assertIn(b'"sum":100', child.stdout.readline())

    def test_several_inputs_are_named_in_every_event(self):
        paths = [str(self.write(name, SSE)) for name in ("one.sse", "two.sse")]
        output = run("events", "--fields", *paths).stdout
        names = [line["file"] for line in json_lines(output)]
        self.assertEqual(names, sorted(paths * (len(names) // 2)))
        self.assertEqual([line["file"] for line in json_lines(run("state", *paths).stdout)], paths)
        schema = ROOT / "schemas" / "events.schema.json"
        self.assertEqual(run("validate", "--jsonl", "--schema", schema, stdin=output).returncode, 0)


if __name__ == "__main__":
    unittest.main()
