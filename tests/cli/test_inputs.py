"""Folders, HAR files, and a file that is followed."""

import base64
import gzip
import json
import os
import select
import signal
import subprocess
import unittest

from harness import AGENTWIRE, EXAMPLES, Case, agui_call, agui_run, json_lines, jsonl, run, sse


def stream(name, framed=sse):
    return framed(agui_run(*agui_call("c", name, "{}", result="ok")))


def outcome(done):
    return done.returncode, done.stdout, done.stderr


def entry(text, request=None, **content):
    posted = {"postData": {"text": json.dumps(request)}} if request else {}
    return {"request": posted, "response": {"content": {"text": text, **content}}}


def archive(*entries, **style):
    pages = [{"title": 'a "entries":[{ \\'}]
    return json.dumps({"log": {"pages": pages, "entries": list(entries)}}, **style)


class InputCase(Case):
    def write(self, name, contents):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        return super().write(name, contents)

    def here(self, *words, **options):
        return run(*words, cwd=self.folder, timeout=30, **options)

    def found(self, *words, status=0, **options):
        done = self.here("calls", *words, **options)
        self.assertEqual(done.returncode, status, done.stderr)
        self.said = done.stderr.decode()
        return [(line.get("file"), line["name"]) for line in json_lines(done.stdout)]


class Folders(InputCase):
    def test_files_come_sorted_and_the_rest_is_counted(self):
        self.write("d/b/z.sse", stream("third"))
        self.write("d/b.log", gzip.compress(stream("second").encode()))
        self.write("d/.a", "starting up\n" + stream("first", jsonl))
        self.write("d/notes.md", "# Notes\n")
        self.write("d/empty", "")
        self.write("d/data.json", '{"log":{"level":1}}')
        self.write("d/image.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9000)
        os.mkfifo(self.folder / "d/pipe")
        wanted = [("d/.a", "first"), ("d/b.log", "second"), ("d/b/z.sse", "third")]
        self.assertEqual(self.found("d"), wanted)
        self.assertIn("skipped 5 files that are no known stream", self.said)
        self.assertEqual(self.found("d/"), wanted)

    def test_a_file_that_only_quotes_records_is_skipped(self):
        self.write("d/README.MD", f"# Notes\n\n```\n{stream('quoted', jsonl)}```\n")
        self.write("d/test.py", f'STREAM = """\n{stream("quoted")}"""\n')
        self.write("d/misnamed.md", stream("f"))
        self.assertEqual(self.found("d"), [("d/misnamed.md", "f")])
        self.assertEqual(self.said, "agentwire: skipped 2 files that are no known stream\n")
        self.assertEqual(self.found("d/README.MD"), [(None, "quoted")])

    def test_nothing_is_read_twice_through_links(self):
        self.write("d/sub/z.sse", stream("inside"))
        self.write("elsewhere/a.sse", stream("outside"))
        links = {"a": "sub/z.sse", "sub/up": "..", "b": "sub", "self": "self", "gone": "nowhere"}
        for name, target in (links | {"out": "../elsewhere", "out2": "../elsewhere"}).items():
            (self.folder / "d" / name).symlink_to(target)
        self.assertEqual(self.found("d"), [("d/out/a.sse", "outside"), ("d/sub/z.sse", "inside")])

    def test_a_file_that_cannot_be_read_does_not_stop_the_folder(self):
        self.write("d/a.gz", b"\x1f\x8b" + b"\xff" * 40)
        self.write("d/b.jsonl", '{"agentwire":"recording","version":99}\n')
        self.write("d/c.sse", stream("f"))
        self.assertEqual(self.found("d", status=2), [("d/c.sse", "f")])
        self.assertRegex(self.said, "d/a.gz: the gzip data is corrupt\n.*d/b.jsonl: ")

    def test_a_folder_without_a_stream_is_wrong(self):
        self.write("d/notes.md", "# Notes\n")
        self.assertEqual(self.found("d", status=1), [])

    def test_its_own_output_is_not_read(self):
        self.write("d/a.sse", stream("f"))
        with self.write("d/z.sse", stream("g")).open("a") as output:
            subprocess.run([AGENTWIRE, "calls", "d"], cwd=self.folder, stdout=output, check=True)
        self.assertEqual((self.folder / "d/z.sse").read_text().count('"index"'), 1)

    def test_from_picks_the_files_of_a_dialect(self):
        self.write("d/a.sse", stream("f"))
        self.write("d/b.txt", "text\n")
        self.assertEqual(self.found("--from", "ag-ui", "d"), [("d/a.sse", "f")])

    def test_every_command_prints_the_same_with_jobs(self):
        for i in range(40):
            self.write(f"d/{i % 3}/{i}", stream(f"f{i}") if i % 5 else "text\n")
        self.write("d/h", archive(entry(stream("g")), entry("<html>")))
        for words in "calls", "text", "events", "state", "show", "stats", "lint --format json":
            with self.subTest(words):
                alone = self.here(*words.split(), "d")
                self.assertEqual(alone.returncode, 0, alone.stderr)
                self.assertIn(b"skipped 8 files", alone.stderr)
                self.assertEqual(outcome(self.here(*words.split(), "-j3", "d")), outcome(alone))
                if words in ("calls", "events", "state"):
                    self.assertEqual(len({line["file"] for line in json_lines(alone.stdout)}), 33)

    def test_validate_takes_every_file(self):
        self.write("d/a.json", "1")
        self.write("d/b.json", '{"log":{}}')
        schema = self.write("schema.json", '{"type":"object"}')
        lines = json_lines(self.here("validate", "--json", "--schema", schema, "d").stdout)
        verdicts = [(line["file"], line["valid"]) for line in lines]
        self.assertEqual(verdicts, [("d/a.json", False), ("d/b.json", True)])

    def test_a_command_of_one_stream_takes_a_folder_of_one(self):
        self.write("d/notes.md", "# Notes\n")
        self.assertEqual(self.here("convert", "d").returncode, 2)
        self.write("d/a.sse", stream("f"))
        for words in ["convert"], ["show", "--html"], ["mutate"]:
            found, named = self.here(*words, "d"), self.here(*words, "d/a.sse")
            self.assertEqual((found.returncode, found.stdout), (0, named.stdout))
        self.write("d/b.sse", stream("g"))
        done = self.here("convert", "d")
        self.assertEqual((done.returncode, done.stdout), (2, b""))
        self.assertIn(b"d/a.sse or d/b.sse", done.stderr)


class Archives(InputCase):
    def test_the_known_streams_are_read_however_it_was_saved(self):
        coded = base64.encodebytes(stream("é").encode()).decode()
        events = [{"eventName": "message", "data": line} for line in stream("h", jsonl).split("\n")]
        entries = [
            entry("<html>}]"),
            entry(stream("f")),
            entry(coded, encoding="base64"),
            {"response": {"content": {"size": 0}}, "_eventSourceMessages": events},
            entry('{"ok":true}'),
        ]
        text = archive(*entries, indent=2)
        forms = [
            archive(*entries),
            "\ufeff" + text,
            text.encode("utf-16"),
            gzip.compress(text.encode()),
        ]
        for form in forms:
            self.write("x", form)
            self.assertEqual(self.found("x"), [("x#1", "f"), ("x#2", "é"), ("x#3", "h")])
            self.assertEqual(self.said, "agentwire: skipped 2 responses that are no known stream\n")
            self.assertEqual(self.found(stdin=form)[0], ("<stdin>#1", "f"))

    def test_an_entry_may_span_reads(self):
        padding = entry('\\"' * 100_000)
        self.write(
            "x", archive(padding, entry(": " + "x" * 300_000 + "\n\n" + stream("f")), padding)
        )
        self.assertEqual(self.found("x"), [("x#1", "f")])

    def test_one_entry_can_be_named(self):
        self.write("x", archive(entry(stream("f")), entry(stream("g"))))
        self.assertEqual(self.found("x#1"), [(None, "g")])
        self.assertEqual(self.found("x#2", status=2), [])
        self.assertEqual(
            self.here("convert", "x#1").stdout, run("convert", stdin=stream("g")).stdout
        )
        self.assertIn(b"x#0 or x#1", self.here("convert", "x").stderr)

    def test_replay_plays_the_responses(self):
        logged = "".join(f"agent-1  | {line}" for line in stream("g").splitlines(keepends=True))
        self.write("d/x", archive(entry(logged), entry("<html>"), entry(stream("f"))))
        for path, names in ("d", "gf"), ("d/x", "gf"), ("d/x#2", "f"):
            done = self.here("replay", "--stall", "1", path)
            self.assertEqual(
                (done.returncode, done.stdout.decode()), (0, "".join(map(stream, names)))
            )

    def test_a_report_that_reads_its_own_file_between_entries(self):
        self.write("x", archive(*[entry(stream("f")[:-30])] * 300))
        done = self.here("lint", "--format", "junit", "x")
        self.assertEqual((done.returncode, done.stdout.count(b"<testsuite ")), (1, 300))

    def test_damage_costs_only_its_entry(self):
        good = entry(stream("f"))
        self.write(
            "x", archive(entry("*", encoding="base64"), {"a": 7}, good).replace(": 7", ": ?")
        )
        self.assertEqual(self.found("x", status=2), [("x#2", "f")])
        self.assertRegex(self.said, "x#0: .*base64.*\n.*x#1: ")
        self.write("x", archive(good, good)[:-30])
        self.assertEqual(self.found("x", status=2), [("x#0", "f")])
        self.assertIn("cut short", self.said)
        self.write("x", archive(entry("x" * 300_000), good))
        self.assertEqual(self.found("--max-memory", "1M", "x", status=2), [("x#1", "f")])

    def test_a_stream_that_was_not_saved_is_mentioned(self):
        self.write("x", archive(entry("", mimeType="text/event-stream")))
        self.assertEqual(self.found("x", status=1), [])
        self.assertIn("x#0: warning: the events of this response were not saved", self.said)

    def test_each_request_has_its_own_tools(self):
        def request(kind):
            function = {"name": "f", "parameters": {"type": kind}}
            return {
                "model": "m",
                "messages": [],
                "tools": [{"type": "function", "function": function}],
            }

        requests = request("object"), request("array"), None
        self.write("x", archive(*(entry(stream("f"), each) for each in requests)))
        statuses = [line["status"] for line in json_lines(self.here("calls", "x").stdout)]
        self.assertEqual(statuses, ["valid", "invalid", "unchecked"])


class Following(InputCase):
    def follow(self, command, contents):
        self.log = self.write("log", contents)
        self.process = subprocess.Popen(
            [AGENTWIRE, command, "--follow", self.log],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.enterContext(self.process)
        self.addCleanup(self.process.kill)

    def append(self, text, path=None):
        with (path or self.log).open("a") as log:
            log.write(text)

    def next_name(self):
        self.assertTrue(select.select([self.process.stdout], [], [], 30)[0])
        return json.loads(self.process.stdout.readline())["name"]

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        return *self.process.communicate(timeout=30), self.process.returncode

    def test_half_a_line_waits_for_its_rest(self):
        second = stream("g", jsonl)
        self.follow("calls", stream("f", jsonl) + second[:90])
        self.assertEqual(self.next_name(), "f")
        self.append(second[90:])
        self.assertEqual(self.next_name(), "g")
        self.assertEqual(self.interrupt(), (b"", b"", 0))

    def test_an_interrupt_ends_the_input_and_loses_nothing(self):
        self.follow("calls", stream("f", jsonl))
        self.assertEqual(self.next_name(), "f")
        self.append(jsonl(agui_run(*agui_call("d", "waiting", "{}"))[:-1]))
        output, errors, status = self.interrupt()
        self.assertEqual((json.loads(output)["name"], status), ("waiting", 1))
        self.assertIn(b"stream/truncated", errors)

    def test_a_file_that_is_written_anew_is_a_new_stream(self):
        self.follow("calls", stream("f", jsonl))
        self.assertEqual(self.next_name(), "f")
        self.log.write_text(stream("longer than before"))
        self.assertEqual(self.next_name(), "longer than before")
        self.log.write_text("")
        output, errors, status = self.interrupt()
        self.assertEqual((output, errors.count(b"was truncated"), status), (b"", 2, 0))

    def test_a_rotated_file_is_read_to_its_end_first(self):
        self.follow("calls", stream("f"))
        self.assertEqual(self.next_name(), "f")
        old = self.log.rename(self.folder / "log.1")
        self.log.touch()
        self.append(stream("late"), old)
        self.append(stream("new"))
        self.assertEqual([self.next_name(), self.next_name()], ["late", "new"])
        self.assertEqual(self.interrupt()[2], 0)

    def test_it_ends_with_the_pipe_that_it_feeds(self):
        self.follow("calls", stream("f"))
        self.assertEqual(self.next_name(), "f")
        self.process.stdout.close()
        self.assertEqual(self.process.wait(30), 0)

    def test_it_takes_one_file_or_a_pipe(self):
        self.assertEqual(run("calls", "--follow", EXAMPLES).returncode, 2)
        self.assertEqual(self.found("--follow", stdin=stream("f")), [(None, "f")])


if __name__ == "__main__":
    unittest.main()
