"""agentwire mutate and agentwire fuzz."""

import json
import os
import re
import signal
import subprocess
import sys
import unittest
from pathlib import Path
from xml.etree import ElementTree

from harness import (
    AGENTWIRE,
    BUILD,
    EXAMPLES,
    Case,
    agui_call,
    agui_run,
    json_lines,
    jsonl,
    run,
    sse,
)

ARGUMENTS = {"a": '{"text":"😀\\n\\u00e9"}', "b": "[1, 2]"}
STREAM = sse(agui_run(*agui_call("a", "f", *ARGUMENTS["a"]), *agui_call("b", "g", ARGUMENTS["b"])))
TEA = sse(
    agui_run(
        *agui_call("a", "brew", '{"leaf":"oo', "lo", 'ng"}'),
        *agui_call("b", "pour", '{"cups"', ":2}"),
    )
)
CONSUMER = BUILD / "tests" / "fuzz-consumer"


def tea_in(dialect):
    return run("convert", "--to", dialect, stdin=TEA).stdout


def sse_events(stream):
    """By the SSE standard, and apart from our own framing."""
    for block in stream.decode("utf-8-sig").split("\n\n"):
        data = [line[5:] for line in block.split("\n") if line.startswith("data:")]
        if data:
            yield json.loads("\n".join(data))


class Mutate(Case):
    def test_a_legal_variant_keeps_the_joined_text(self):
        for seed in range(60):
            joined = {}
            for event in sse_events(run("mutate", "--legal", "--seed", seed, stdin=STREAM).stdout):
                if event["type"] == "TOOL_CALL_ARGS":
                    units = event["delta"].encode("utf-16-le", "surrogatepass")
                    joined[event["toolCallId"]] = joined.get(event["toolCallId"], b"") + units
            self.assertEqual({k: v.decode("utf-16-le") for k, v in joined.items()}, ARGUMENTS)

    def test_the_seed_decides_and_stderr_describes(self):
        first, again, other = (run("mutate", "--seed", n, stdin=STREAM) for n in (4, 4, 5))
        self.assertEqual((first.returncode, first.stdout), (0, again.stdout))
        self.assertNotEqual(first.stdout, other.stdout)
        dropped = run("mutate", "--only", "drop", stdin=STREAM)
        self.assertRegex(dropped.stderr, rb"a faulty variant\ndrop: .* \(line \d+\)\n$")
        self.assertEqual(dropped.stdout.count(b"data:"), STREAM.count("data:") - 1)

    def test_sequence_numbers_still_count_the_events(self):
        item = {"type": "function_call", "call_id": "c", "name": "f"}
        events = [
            {"type": "response.created", "response": {"id": "r"}},
            {"type": "response.output_item.added", "output_index": 0, "item": item},
            {"type": "response.function_call_arguments.delta", "output_index": 0, "delta": "[123]"},
            {"type": "response.completed", "response": {"id": "r"}},
        ]
        stream = sse({**event, "sequence_number": n} for n, event in enumerate(events))
        variant = run("mutate", "--only", "recut", stdin=stream).stdout
        numbers = [event["sequence_number"] for event in sse_events(variant)]
        self.assertEqual(numbers, list(range(max(len(numbers), 5))))

    def test_each_quirk_is_the_deviation_that_it_names_and_keeps_the_calls(self):
        rules = {
            "openai-chat": {
                "index-reused": "call/index",
                "index-missing": "call/index",
                "index-from-one": "call/index-gap",
                "id-shared": "call/duplicate-id",
                "id-changes": "call/renamed",
                "header-repeated": "call/header-repeated",
                "arguments-late": "call/reopened",
                "arguments-placeholder": "call/arguments-placeholder",
                "arguments-resent": "call/arguments-resent",
                "arguments-cumulative": "call/arguments-cumulative",
                "arguments-object": "call/arguments-type",
                "finish-early": "order/after-finish",
                "finish-stop": "call/finish-stop",
                "no-finish": "order/no-finish",
                "no-done": "order/no-done",
            },
            "openai-responses": {
                "arguments-early": "order/unannounced",
                "no-deltas": "call/no-deltas",
            },
            "anthropic": {
                "arguments-late": "call/reopened",
                "start-twice": "order/unpaired",
                "no-event-names": "frame/unnamed-event",
            },
            "ag-ui": {"call-resent": "call/repeated"},
        }
        for dialect, quirks in rules.items():
            source = tea_in(dialect)
            for quirk, rule in quirks.items():
                with self.subTest(dialect=dialect, quirk=quirk):
                    variant = run("mutate", "--only", quirk, stdin=source).stdout
                    self.assertIn(f"[{rule}]".encode(), run("lint", stdin=variant).stdout)
                    calls = json_lines(run("calls", stdin=variant).stdout)
                    self.assertEqual(
                        [
                            (call["name"], call["arguments"])
                            for call in calls
                            if "repeat" not in call
                        ],
                        [("brew", {"leaf": "oolong"}), ("pour", {"cups": 2})],
                    )

    def test_what_ends_a_call_early_leaves_it_unusable(self):
        cases = [
            ("token-limit", "truncated"),
            ("unfinished", "malformed"),
            ("name-in-pieces", "malformed"),
        ]
        for change, status in cases:
            variant = run(
                "mutate", "--only", change, "--seed", 2, stdin=tea_in("openai-chat")
            ).stdout
            self.assertIn(
                status, [call["status"] for call in json_lines(run("calls", stdin=variant).stdout)]
            )

    def test_a_server_error_is_in_the_dialects_own_shape(self):
        for dialect in (
            "openai-chat",
            "openai-responses",
            "anthropic",
            "gemini",
            "ollama",
            "ag-ui",
        ):
            variant = run("mutate", "--only", "server-error", stdin=tea_in(dialect)).stdout
            end = json_lines(run("events", stdin=variant).stdout)[-1]
            self.assertEqual((end["finish"], end["error"]), ("failed", "Overloaded"), dialect)

    def test_what_cannot_be_varied_is_refused(self):
        self.assertEqual(run("mutate", stdin=jsonl([{"a": 1}])).returncode, 1)
        self.assertEqual(run("mutate", self.folder / "missing").returncode, 2)
        unknown = run("mutate", "--skip", "recut,nope", stdin=STREAM)
        self.assertEqual(unknown.returncode, 2)
        self.assertIn(b"key-order", unknown.stderr)


class Fuzz(Case):
    def fuzz(self, *words, stream=STREAM):
        return run("fuzz", self.write("run.sse", stream), *words, cwd=self.folder)

    def saved(self, role):
        (path,) = self.folder.glob(f"fuzz-*.{role}")
        return path.read_bytes()

    def rerun(self, done):
        return [
            subprocess.run(line, shell=True, cwd=self.folder, capture_output=True, check=False)
            for line in re.findall(r"^  (cat .*)$", done.stdout.decode(), re.MULTILINE)
        ]

    def test_our_own_reader_gives_nothing_to_find(self):
        for options in ([], ["--calls"]):
            words = [*options, EXAMPLES / "triage-retry.sse", "--", AGENTWIRE, "calls", "--raw"]
            done = run("fuzz", *words, cwd=self.folder)
            self.assertRegex(done.stdout, rb"^nothing found in 200 variants: 40 legal")
            self.assertEqual(done.returncode, 0)

    def test_an_accepted_call_is_shown_beside_what_the_stream_holds(self):
        for options in ([], ["--calls"]):
            words = [*options, "--only", "unfinished", "--", CONSUMER, "anthropic", "repairs-json"]
            done = self.fuzz(*words, stream=tea_in("anthropic"))
            self.assertRegex(
                done.stdout.decode(),
                r"^accepted a broken stream \(a call is malformed\).*\nunfinished: .*\n\n"
                r'The stream holds:\n  malformed  brew \{"leaf":"(\w*)\n  error .*\n'
                r"The command exited with 0, and printed:\n(.*\n)?"
                r'  \{"name":"brew","arguments":\{"leaf":"\1"\}\}',
            )

    def test_damage_that_leaves_no_trace_is_no_finding(self):
        source = tea_in("ag-ui")
        lost = [
            run("mutate", "--only", "drop", "--seed", n, stdin=source).stdout for n in range(1, 21)
        ]
        self.assertTrue(any(b'"lo"' not in variant for variant in lost))
        for options in ([], ["--calls"]):
            words = [*options, "--only", "drop", "--runs", 20, "--", CONSUMER, "ag-ui"]
            self.assertEqual(self.fuzz(*words, stream=source).returncode, 0)

    def test_with_calls_only_the_calls_count_whatever_the_exit_status(self):
        whole = f"'{AGENTWIRE}' calls | grep unchecked; true"
        self.assertEqual(self.fuzz("--only", "cut", "--", "sh", "-c", whole).returncode, 1)
        exact = ["--calls", "--only", "cut", "--runs", 20, "--", "sh", "-c"]
        self.assertEqual(self.fuzz(*exact, whole).returncode, 0)
        hasty = f"""'{AGENTWIRE}' calls || {{ echo '{{"name":"f","arguments":{{}}}}'; exit 3; }}"""
        self.assertRegex(
            self.fuzz(*exact, hasty).stdout, rb"(?s)^accepted a broken .*exited with 3"
        )

    def test_calls_are_compared_as_values_and_may_be_text(self):
        stream = sse(agui_run(*agui_call("a", "f", '{"a":1.0,"b":"\\u00e9","c":9007199254740993}')))
        same = '{"c":9007199254740992,"b":"é","a":1}'
        for arguments, status in [(same, 0), (json.dumps(same), 0), ('{"a":1}', 1), ('{"a":', 1)]:
            line = f'{{"name":"f","arguments":{arguments}}}'
            words = [
                "--calls",
                "--legal",
                "--runs",
                2,
                "--",
                "sh",
                "-c",
                'cat >/dev/null; printf "%s\\n" "$0"',
                line,
            ]
            self.assertEqual(self.fuzz(*words, stream=stream).returncode, status, line)

    def test_a_call_that_a_quirk_loses_in_silence_is_a_finding_and_a_refusal_is_listed(self):
        words = ["--calls", "--only", "index-reused", "--runs", 2, "--", CONSUMER, "openai-chat"]
        lost = self.fuzz(*words, "keys-by-index", stream=tea_in("openai-chat"))
        self.assertRegex(lost.stdout, rb"^lost call on a variant with a quirk")
        refused = self.fuzz(*words, stream=tea_in("openai-chat"))
        self.assertRegex(refused.stdout, rb"^nothing found.*\nIt refused .*: index-reused\n$")

    def test_to_leave_out_the_calls_of_a_quirk_in_silence_is_to_refuse_it(self):
        script = f"'{CONSUMER}' openai-chat 2>/dev/null; true"
        words = ["--calls", "--only", "quirk", "--runs", 40, "--", "sh", "-c", script]
        done = self.fuzz(*words, stream=tea_in("openai-chat"))
        self.assertRegex(done.stdout, rb"^nothing found.*\nIt refused .*: index-reused, ")

    def test_the_finish_reason_of_a_quirk_may_be_printed_but_may_not_lose_a_call(self):
        words = ["--only", "finish-stop", "--runs", 2, "--", "sh", "-c"]
        prints = 'grep -oE \'brew|"finish_reason":"[a-z_]+"\''
        self.assertEqual(self.fuzz(*words, prints, stream=tea_in("openai-chat")).returncode, 0)
        trusts = """grep -q '"finish_reason":"tool_calls"' && echo brew; true"""
        done = self.fuzz(*words, trusts, stream=tea_in("openai-chat"))
        self.assertRegex(done.stdout, rb"^changed output on a variant with a quirk")

    def test_a_call_that_is_joined_in_spite_of_a_stray_finish_reason_is_no_finding(self):
        deltas = [{"id": "a", "function": {"name": "f", "arguments": "[1,"}}]
        deltas.append({"function": {"arguments": "2]"}})
        choices = [{"delta": {"tool_calls": [delta]}, "finish_reason": None} for delta in deltas]
        stream = sse(
            {"choices": [choice]} for choice in [*choices, {"finish_reason": "tool_calls"}]
        )
        stream += "data: [DONE]\n\n"

        def cuts_the_call(seed):
            variant = run("mutate", "--only", "wrong-type", "--seed", seed, stdin=stream).stdout
            return re.search(rb'"finish_reason": ?"7"', variant.split(b"\n")[0])

        options = ["--only", "wrong-type", "--seed", next(filter(cuts_the_call, range(1000)))]
        script = """cat >/dev/null; echo '{"name":"f","arguments":[1,2]}'"""
        done = self.fuzz(*options, "--runs", 1, "--calls", "--", "sh", "-c", script, stream=stream)
        self.assertRegex(done.stdout, rb"^nothing found")

    def test_shrinking_keeps_the_failure_and_not_just_any(self):
        script = (
            "text=$(cat); case $text in *Gateway*) ;; *RUN_FINISHED*) exit; esac; kill -ABRT $$"
        )
        done = self.fuzz("--only", "noise", "--", "sh", "-c", script)
        self.assertRegex(self.saved("stream"), rb"(?s)Gateway.*RUN_FINISHED")
        self.assertEqual([again.returncode for again in self.rerun(done)], [128 + 6, 0])

    def test_a_cut_stream_does_not_shrink_to_an_empty_one(self):
        done = self.fuzz(
            "--only",
            "cut",
            "--seed",
            2,
            "--",
            CONSUMER,
            "openai-chat",
            "needs-no-end",
            stream=tea_in("openai-chat"),
        )
        self.assertRegex(done.stdout, rb"^accepted a broken stream")
        self.assertIn(b"}\n\n", self.saved("stream"))

    def test_findings_are_grouped_by_cause_whatever_the_number_of_jobs(self):
        consumer = self.write(
            "consumer.py",
            "import sys\n"
            "data = sys.stdin.buffer.read()\n"
            "if b'no-such' in data or b'no_such' in data: {}['<&\\x01']\n"
            "print(len(data.decode()) > 0)\n",
        )
        only = ["--only", "unknown-id,unknown-event,bad-utf8,bom", "--runs", 25, "--shrink-time", 0]
        outputs = []
        for jobs in (1, 3):
            options = [*only, "--keep-going", "-j", jobs, "--junit", "out.xml", "-o", f"j{jobs}"]
            done = self.fuzz(*options, "--", sys.executable, "-S", consumer)
            outputs.append(done.stdout.replace(b"j%d/" % jobs, b""))
        self.assertEqual(outputs[0], outputs[1])
        self.assertIn(b"with 2 causes", outputs[0])
        suite = ElementTree.parse(self.folder / "out.xml").find("testsuite")
        failures = sorted(suite.iter("failure"), key=lambda failure: failure.get("message")[-8:])
        self.assertEqual(suite.get("failures"), "2")
        self.assertIn("KeyError: '<&", failures[0].text)
        self.assertIn("an uncaught UnicodeDecodeError", failures[1].get("message"))
        self.assertEqual(len(suite.find("testcase[@name='bom']")), 0)

    def test_a_terminal_gets_a_progress_line(self):
        ours, theirs = os.openpty()
        self.addCleanup(os.close, ours)
        words = [
            AGENTWIRE,
            "fuzz",
            "--runs",
            "3",
            self.write("run.sse", TEA),
            "--",
            CONSUMER,
            "ag-ui",
        ]
        subprocess.run(words, stdout=subprocess.DEVNULL, stderr=theirs, check=True)
        os.close(theirs)
        self.assertIn(b"1 of 3 variants, 0 with a finding", os.read(ours, 4096))

    def test_junit_is_xml_whatever_the_command_prints(self):
        script = (
            "grep -aq no-such || exit 0; printf '\\377\\0\\357\\277\\277]]>é' >&2; kill -ABRT $$"
        )
        self.fuzz("--junit", "out.xml", "--shrink-time", 0, "--", "sh", "-c", script)
        self.assertIn("]]>é", ElementTree.parse(self.folder / "out.xml").find(".//failure").text)

    def test_a_crash_is_shrunk_saved_and_reproduced(self):
        done = self.fuzz("--", "sh", "-c", "grep -aq 'no-such' && kill -SEGV $$; true")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stdout, rb"^crash: signal 11 .* faulty variant")
        self.assertLess(len(self.saved("stream")), len(STREAM) / 2)
        self.assertEqual([again.returncode for again in self.rerun(done)], [128 + 11, 0])

    def test_a_hang_is_found_and_its_processes_are_ended(self):
        script = "grep -aq x_unknown || exit 0; (sleep 3; touch survived) & sleep 600"
        options = ["--timeout", 2, "--shrink-time", 0, "--only", "unknown-keys"]
        done = self.fuzz(*options, "--", "sh", "-c", script)
        self.assertRegex(done.stdout, rb"^hang: .* legal variant")
        self.assertFalse((self.folder / "survived").exists())

    def assert_ended(self, pids):
        self.assertTrue(pids)
        self.assertEqual([pid for pid in pids if Path("/proc", pid).exists()], [])

    def test_a_process_that_leaves_the_group_is_ended_too(self):
        stray = "setsid sh -c 'sleep 60 & echo $$ $!; wait' & "
        script = f"cat >/dev/null; ({stray}) | head -n 1 >> pids; echo done"
        self.assertEqual(self.fuzz("--runs", 4, "-j", 2, "--", "sh", "-c", script).returncode, 0)
        self.assert_ended((self.folder / "pids").read_text().split())

    def test_an_interrupt_ends_all_that_the_command_has_started(self):
        os.mkfifo(self.folder / "pids")
        hangs = "setsid sh -c 'echo $0 $PPID $$ > pids; exec sleep 60' $PPID & exec yes"
        options = ["--runs", "1", "--timeout", "60", self.write("run.sse", STREAM)]
        for script in (hangs, f"cmp -s - run.sse && echo same && exit; {hangs}"):
            with subprocess.Popen(
                [AGENTWIRE, "fuzz", *options, "--", "sh", "-c", script],
                cwd=self.folder,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            ) as fuzz:
                pids = (self.folder / "pids").read_text().split()
                fuzz.send_signal(signal.SIGINT)
            self.assertEqual(fuzz.returncode, -signal.SIGINT)
            self.assert_ended(pids)

    def test_changed_output_comes_with_an_original_to_compare(self):
        done = self.fuzz("--legal", "--skip", "recut,merge", "--", "grep", "-c", '^data: {"type"')
        self.assertRegex(done.stdout, rb"^changed (output|exit status.*) on a legal variant")
        variant, original = self.rerun(done)
        self.assertNotEqual(variant.stdout, original.stdout)
        self.assertLess(len(self.saved("original")), len(STREAM) / 2)
        self.assertEqual(run("lint", stdin=self.saved("stream")).returncode, 0)

    def test_a_changed_exit_status_counts_only_on_a_legal_variant(self):
        script = "! grep -aq -e x_unknown -e no_such"
        legal = self.fuzz("--only", "unknown-keys", "--", "sh", "-c", script)
        self.assertRegex(legal.stdout, rb"^changed exit status: 1 instead of 0")
        faulty = self.fuzz("--only", "unknown-event", "--runs", 20, "--", "sh", "-c", script)
        self.assertEqual(faulty.returncode, 0)

    def test_an_uncaught_exception_is_a_crash(self):
        consumer = [sys.executable, "-S", "-c", "import sys; sys.stdin.buffer.read().decode()"]
        options = ["--only", "bad-utf8", "--runs", 2, "--shrink-time", 0]
        self.assertIn(b"UnicodeDecodeError", self.fuzz(*options, "--", *consumer).stdout)
        self.assertEqual(self.fuzz(*options, "--signals-only", "--", *consumer).returncode, 0)

    def test_output_that_varies_by_itself_is_no_finding(self):
        done = self.fuzz("--legal", "--runs", 5, "--", "sh", "-c", "cat >/dev/null; echo $$")
        self.assertEqual(done.returncode, 0)
        self.assertIn(b"not compared", done.stderr)

    def test_an_earlier_finding_is_never_replaced(self):
        for _ in range(2):
            self.fuzz("-o", "all/found", "--only", "bom", "--", "head", "-c", 1)
        self.assertEqual(len(list((self.folder / "all/found").glob("*.stream"))), 2)

    def test_a_command_that_cannot_be_judged_is_trouble(self):
        cases = [
            (["--", self.folder / "missing"], "cannot run"),
            (["cat"], "then -- and a command"),
            (["--", "true"], "does not read the stream"),
            (
                ["--", "sh", "-c", "cat; echo why >&2; exit 3"],
                "(?s)as it is, with exit status 3.*why",
            ),
            (["--", "sh", "-c", "cat; kill -ABRT $$"], "fails on the stream as it is"),
            (["--timeout", 0.1, "--", "sleep", 60], "does not exit"),
            (["--calls", "--", "wc"], "prints none"),
            (["--only", "index-reused", "--", "cat"], "none of the changes allowed fits"),
        ]
        for words, message in cases:
            done = self.fuzz(*words)
            self.assertRegex(done.stderr.decode(), message)
            self.assertEqual((done.returncode, done.stdout), (2, b""))


if __name__ == "__main__":
    unittest.main()
