"""`record`, `replay` to stdout, and recordings as input."""

import json
import os
import resource
import signal
import subprocess
import time
import unittest

from harness import AGENTWIRE, ROOT, Case, agui_run, run, sse, untimed

FIXTURE = ROOT / "tests/data/recordings/version-1.jsonl"
NIMINAL = b"""\
{"version":1,"type":"session_start","session_id":"1"}
{"version":1,"type":"run_start","session_id":"1","turn_id":"t","run_id":"t","prompt":"Hi"}
"""
NIMINAL_ERROR = b'{"version":1,"type":"error","session_id":"1","turn_id":"t","message":"no"}\n'


def replay(*arguments, **more):
    return run("replay", "--speed", "0", *arguments, **more)


class Record(Case):
    def setUp(self):
        super().setUp()
        self.out = self.folder / "out.jsonl"

    def test_a_command_is_recorded_with_its_bytes_and_status(self):
        script = r"printf 'a\377\000'; printf 'b\n'; exit 7 # secret"
        done = run("record", "--tee", "-o", self.out, "--", "sh", "-c", script)
        self.assertEqual((done.returncode, done.stdout), (7, b"a\xff\0b\n"))
        self.assertNotIn("secret", self.out.read_text())
        again = replay(self.out)
        self.assertEqual((again.returncode, again.stdout, again.stderr), (7, done.stdout, b""))

    def test_recordings_fit_their_schema(self):
        validate = ["validate", "--jsonl", "--schema", ROOT / "schemas/recording.schema.json"]
        run("record", "-o", self.out, "--", "printf", r"\377")
        self.assertEqual(run(*validate, self.out, FIXTURE).returncode, 0)
        self.assertEqual(run(*validate, stdin=b'{"us":1}').returncode, 1)

    def test_a_signal_is_a_status_and_sigpipe_is_not_left_ignored(self):
        run("record", "-o", self.out, "--", "sh", "-c", "kill -PIPE $$")
        self.assertEqual(replay(self.out).returncode, 128 + signal.SIGPIPE)

    def test_a_file_is_replaced_only_by_force_and_only_by_a_stream(self):
        self.out.write_text("precious" * 100)
        self.assertIn(b"--force", run("record", "-o", self.out, "--", "true").stderr)
        self.assertEqual(run("record", "-fo", self.out, "--", self.folder / "no").returncode, 2)
        self.assertEqual(run("record", "-fo", self.out, self.out).returncode, 2)
        self.assertEqual(self.out.read_text(), "precious" * 100)
        self.assertEqual(run("record", "-fo", self.out, "--", "echo", "new").returncode, 0)
        self.assertEqual(replay(self.out).stdout, b"new\n")

    def test_a_command_that_fails_without_a_byte_replaces_nothing(self):
        self.out.write_text("precious")
        done = run("record", "-fo", self.out, "--", "false")
        self.assertEqual((done.returncode, self.out.read_text()), (1, "precious"))
        self.assertIn(b"is kept", done.stderr)

    def test_the_recording_goes_on_when_the_reader_of_tee_leaves(self):
        command = [AGENTWIRE, "record", "--tee", "-o", self.out, "--", "sh", "-c", "cat; exit 7"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as recorder:
            recorder.stdout.close()
            recorder.stdin.write(b"x" * 500_000)
        done = replay(self.out)
        self.assertEqual((recorder.returncode, len(done.stdout), done.stderr), (7, 500_000, b""))

    def test_a_missing_command_leaves_no_file(self):
        self.assertEqual(run("record", "-o", self.out, "--", self.folder / "no").returncode, 2)
        self.assertFalse(self.out.exists())

    def test_a_full_disk_is_an_error(self):
        done = run("record", "-fo", "/dev/full", "--", "echo", "x")
        self.assertEqual(done.returncode, 2)
        self.assertIn(b"No space", done.stderr)

    def test_a_killed_recorder_leaves_what_it_had(self):
        command = [AGENTWIRE, "record", "--tee", "-o", self.out, "--", "cat"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as recorder:
            recorder.stdin.write(b"so far\n")
            recorder.stdin.flush()
            recorder.stdout.readline()
            recorder.kill()
        done = replay(self.out)
        self.assertEqual(done.stdout, b"so far\n")
        self.assertIn(b"stopped before its end", done.stderr)

    def test_an_interrupt_before_the_first_byte_leaves_no_file(self):
        command = [AGENTWIRE, "record", "-o", self.out, "-"]
        with subprocess.Popen(command, stdin=subprocess.PIPE) as recorder:
            while not self.out.exists():
                time.sleep(0.01)
            time.sleep(0.1)
            recorder.terminate()
            self.assertEqual((recorder.wait(), self.out.exists()), (-signal.SIGTERM, False))

    def test_pauses_are_recorded_and_kept(self):
        run("record", "-o", self.out, "--", "sh", "-c", "sleep 0.2; echo late")
        self.assertGreaterEqual(json.loads(self.out.read_text().splitlines()[1])["us"], 200_000)
        start = time.monotonic()
        run("replay", self.out)
        self.assertGreaterEqual(time.monotonic() - start, 0.2)


class Replacing(Case):
    WHOLE = sse(agui_run())
    CUT = sse(agui_run()[:1])

    def setUp(self):
        super().setUp()
        self.out = self.write("out", "precious")

    def record(self, text, status=0, path=None, **options):
        command = "sh", "-c", f"cat; exit {status}"
        return run("record", "-fo", path or self.out, "--", *command, stdin=text, **options)

    def take_other_file(self, stderr):
        self.assertEqual(self.out.read_text(), "precious")
        [other] = self.folder.glob("out.new-*")
        self.assertIn(f"kept as it was; what came is in {other.resolve()}\n", stderr.decode())
        text = replay(other).stdout.decode()
        other.unlink()
        return text

    def test_both_stay_unless_the_new_one_is_good(self):
        failed = self.CUT + sse([{"type": "RUN_ERROR", "message": "no"}])
        for text, status in ("help", 3), (self.CUT, 9), (failed, 1):
            done = self.record(text, status)
            self.assertEqual((done.returncode, self.take_other_file(done.stderr)), (status, text))
        for text in self.CUT, failed:
            done = run("record", "-fo", self.out, "-", stdin=text)
            self.assertEqual((done.returncode, self.take_other_file(done.stderr)), (1, text))

    def test_nothing_replaces_nothing(self):
        done = run("record", "-fo", self.out, "-")
        self.assertEqual((done.returncode, self.out.read_text()), (1, "precious"))
        self.assertEqual(list(self.folder.iterdir()), [self.out])

    def test_a_finished_run_replaces_whatever_the_status(self):
        done = self.record(self.WHOLE, 5)
        self.assertEqual((done.returncode, done.stderr), (5, b""))
        self.assertEqual(replay(self.out).stdout.decode(), self.WHOLE)
        self.assertEqual(list(self.folder.iterdir()), [self.out])

    def test_a_link_and_the_permissions_stay(self):
        link = self.folder / "link"
        link.symlink_to("out")
        self.out.chmod(0o640)
        self.record("new", path=link)
        self.assertEqual((link.is_symlink(), self.out.stat().st_mode & 0o777), (True, 0o640))
        self.assertEqual(replay(self.out).stdout, b"new")

    def test_a_failed_write_keeps_both(self):
        def limit_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        done = self.record(self.WHOLE, preexec_fn=limit_files)
        self.assertEqual(done.returncode, 2)
        self.take_other_file(done.stderr)

    def test_a_signal_keeps_both(self):
        command = [AGENTWIRE, "record", "--tee", "-fo", self.out, "-"]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        with subprocess.Popen(command, **pipes) as recorder:
            os.write(recorder.stdin.fileno(), b"so far\n")
            recorder.stdout.readline()
            recorder.terminate()
            self.assertEqual(self.take_other_file(recorder.stderr.read()), "so far\n")

    def test_a_fifo_and_stdout_are_written_to(self):
        fifo = self.folder / "fifo"
        os.mkfifo(fifo)
        with os.fdopen(os.open(fifo, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
            self.record("new", 3, fifo)
            self.assertEqual(replay(stdin=reader.read()).stdout, b"new")
        with self.out.open("a") as log:
            command = [AGENTWIRE, "record", "-fo", "/dev/stdout", "--", "echo", "new"]
            subprocess.run(command, stdout=log, check=True)
        self.assertRegex(self.out.read_text(), '^precious{"agentwire"')


class Replay(Case):
    def test_a_recording_reads_as_its_stream_however_it_was_saved(self):
        expected = run("calls", stdin=replay(FIXTURE).stdout).stdout
        self.assertIn("Zürich".encode(), expected)
        saved = b"\xef\xbb\xbf" + FIXTURE.read_bytes().replace(b"\n", b"\r\n")
        for done in run("calls", FIXTURE), run("calls", stdin=saved):
            self.assertEqual(
                (done.returncode, untimed(done.stdout), done.stderr), (0, expected, b"")
            )

    def test_a_newer_version_is_refused_by_name(self):
        for command in "calls", "replay":
            done = run(command, stdin=b'{"agentwire":"recording","version":2}\n')
            self.assertEqual((done.returncode, done.stdout), (2, b""))
            self.assertIn(b"format version 2", done.stderr)

    def test_a_plain_niminal_stream_exits_as_niminal_did(self):
        self.assertEqual(replay(stdin=NIMINAL).returncode, 0)
        self.assertEqual(replay(stdin=NIMINAL + NIMINAL_ERROR).returncode, 1)
        self.assertEqual(replay(stdin=b'{"type":"RUN_ERROR","message":"no"}\n').returncode, 0)

    def test_cuts_fall_where_they_are_put(self):
        whole = replay(FIXTURE).stdout
        self.assertEqual(replay("--cut-after", "10", FIXTURE).stdout, whole[:10])
        self.assertEqual(
            replay("--cut-after-events", "2", FIXTURE).stdout, whole[: whole.index(b"id: 3")]
        )
        cuts = [replay("--cut-after", "random", "--seed", s, stdin=whole).stdout for s in "112"]
        self.assertEqual(cuts[0], cuts[1])
        self.assertNotEqual(cuts[0], cuts[2])

    def test_wrong_options_are_usage_errors(self):
        for options in ["--chunk", "0"], ["--speed", "-1"], ["--once"], ["--delay", "soon"]:
            done = run("replay", *options, FIXTURE)
            self.assertEqual((done.returncode, done.stdout), (2, b""))


if __name__ == "__main__":
    unittest.main()
