"""Times, and the totals of `stats`."""

import itertools
import json
import os
import pty
import subprocess
import unittest
from datetime import UTC, datetime

from harness import AGENTWIRE, ROOT, Case, agui_call, agui_run, json_lines, jsonl, run, sse

NOON = 1_767_268_800_000  # On 1 January 2026, in UTC.
DAY = 86_400_000


def unique(prefix, number):
    return f"{prefix}_01Xk7pQ2mZ9rT4vB{number}wN8cJ3"


def weak(prefix, number):
    return f"{prefix}_{number}"


def date(ms):
    return datetime.fromtimestamp(ms / 1000, UTC).isoformat(timespec="milliseconds")


def timed_call(call_id, name, start, duration, arguments="{}"):
    *opening, result = agui_call(call_id, name, arguments, result="ok")
    return [*(e | {"timestamp": start} for e in opening), result | {"timestamp": start + duration}]


def session(name, turns, make_id=unique):
    """A saved session of Claude Code. Each turn has a call, and spends 100 and 10 tokens."""
    records = []
    for turn in turns:
        call_id = make_id("toolu", turn)
        reply = {"id": make_id("msg", turn), "role": "assistant", "model": "m"}
        call = {"type": "tool_use", "id": call_id, "name": "Bash", "input": {}}
        result = {
            "type": "tool_result",
            "tool_use_id": call_id,
            "content": "",
            "is_error": turn == 1,
        }
        messages = [
            {"role": "user", "content": "Go."},
            reply | {"content": [{"type": "text", "text": "."}], "usage": tokens(100, 1)},
            reply | {"content": [call], "usage": tokens(100, 10)},
            {"role": "user", "content": [result]},
        ]
        for i, message in enumerate(messages):
            about = {
                "uuid": make_id("u", 10 * turn + i),
                "timestamp": date(NOON + turn * DAY + 50 * i),
            }
            records.append(
                {"type": message["role"], "message": message, "parentUuid": None, "sessionId": name}
                | about
            )
    return records


def live(name, turn, total):
    """The stream of one such turn, whose result has the session's total as so many turns."""
    lines = [{"type": each["type"], "message": each["message"]} for each in session(name, [turn])]
    totals = {"m": {"inputTokens": 100 * total, "outputTokens": 10 * total}}
    end = {"type": "result", "usage": tokens(100, 10), "modelUsage": totals}
    records = enumerate([*lines[1:], end])
    return [each | {"session_id": name, "uuid": unique(f"r{i}", turn)} for i, each in records]


def tokens(spent_in, spent_out):
    return {"input_tokens": spent_in, "output_tokens": spent_out}


def rollout(sessions, turns, start):
    """A rollout of Codex, whose replayed turns have new times."""
    items = [("session_meta", {"id": unique("s", each)}) for each in sessions]
    for count, turn in enumerate(turns, 1):
        call = {"call_id": unique("call", turn)}
        total = tokens(100 * count + turn, 10 * count) | {"total_tokens": 110 * count + turn}
        items += [
            ("event_msg", {"type": "task_started", "turn_id": unique("t", turn)}),
            ("response_item", {"type": "function_call", "name": "shell", "arguments": "{}"} | call),
            ("response_item", {"type": "function_call_output", "output": ""} | call),
            ("event_msg", {"type": "token_count", "info": {"total_token_usage": total}}),
            ("event_msg", {"type": "task_complete"}),
        ]
    return [{"timestamp": date(start), "type": kind, "payload": payload} for kind, payload in items]


def execution(thread, total):
    item = {"id": "item_0", "type": "command_execution", "command": "ls", "status": "completed"}
    return [
        {"type": "thread.started", "thread_id": unique("s", thread)},
        {"type": "turn.started"},
        {"type": "item.completed", "item": item},
        {"type": "turn.completed", "usage": tokens(total, total // 10)},
    ]


def chat(reply_id="chatcmpl-REDACTED", call_id="call_0", arguments="{}", usage=None, **more):
    call = {"index": 0, "id": call_id, "function": {"name": "f", "arguments": arguments}}
    chunk = {
        "id": reply_id,
        "object": "chat.completion.chunk",
        "model": "m",
        "created": NOON // 1000,
    }
    counts = {"prompt_tokens": 100, "completion_tokens": 10} | (usage or {})
    start = {"choices": [{"index": 0, "delta": {"tool_calls": [call]}}]}
    end = {"choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls"}], "usage": counts}
    return sse([chunk | start, chunk | end | more]) + "data: [DONE]\n\n"


def recording(*pieces):
    lines = [{"us": 1000 * ms, "text": sse(events)} for ms, events in pieces]
    return jsonl([{"agentwire": "recording", "version": 1}, *lines, {"us": 10**7, "end": "closed"}])


class Times(Case):
    def times(self, stream):
        lines = json_lines(run("calls", stdin=stream).stdout)
        return [(line.get("started_ms"), line.get("duration_ms")) for line in lines]

    def test_any_spelling_of_a_time(self):
        spellings = [NOON, NOON // 1000, NOON * 1000, NOON * 10**6, NOON / 1000 + 0.0004]
        spellings += [
            "2026-01-01T12:00:00Z",
            "2026-01-01T13:30:00.0009+01:30",
            "2026-01-01 04:00:00-0800",
        ]
        for stamp in spellings:
            call = [event | {"timestamp": stamp} for event in agui_call("a", "f", "{}")]
            self.assertEqual(self.times(sse(agui_run(*call))), [(NOON, None)], stamp)

    def test_a_time_with_an_escape(self):
        call = [event | {"timestamp": date(NOON)} for event in agui_call("a", "f", "{}")]
        self.assertEqual(self.times(sse(agui_run(*call)).replace("+", "\\u002b")), [(NOON, None)])
        self.assertEqual(self.times(sse(agui_run(*call)).replace("-", "\\u002d")), [(NOON, None)])

    def test_what_is_no_time_gives_none(self):
        for stamp in -1, 1e300, "2026-13-01T00:00:00Z", "0001-01-01T00:00:00Z", "noon", None, {}:
            call = [event | {"timestamp": stamp} for event in agui_call("a", "f", "{}")]
            self.assertEqual(self.times(sse(agui_run(*call))), [(None, None)], stamp)
        self.assertEqual(self.times(sse(agui_run(*timed_call("a", "f", NOON, -5)))), [(NOON, None)])

    def test_a_recording_lends_its_clock_to_a_stream_without_one(self):
        start, *call, result, end = agui_run(*agui_call("a", "f", "{}", result="ok"))
        self.assertEqual(
            self.times(recording((0, [start]), (40, call), (65, [result, end]))), [(40, 25)]
        )
        own = [start | {"timestamp": NOON}, *timed_call("a", "f", NOON, 7), end]
        self.assertEqual(self.times(recording((40, own))), [(NOON, 7)])

    def test_events_have_times_but_for_deltas(self):
        stream = sse(agui_run(*timed_call("a", "f", NOON, 7)))
        times = {
            e["type"]: e.get("time_ms") for e in json_lines(run("events", stdin=stream).stdout)
        }
        wanted = {"call_start": NOON, "call": NOON, "result": NOON + 7, "call_done": NOON + 7}
        self.assertEqual(times, wanted | dict.fromkeys(["run_start", "call_delta", "run_end"]))

    def test_a_duration_that_is_stated(self):
        call = {"type": "toolCall", "id": "a", "name": "f", "arguments": {}}
        message = {
            "role": "assistant",
            "content": [call],
            "stopReason": "toolUse",
            "timestamp": NOON,
        }
        records = [{"type": "agent_start"}, {"type": "message_end", "message": message}]
        records += [
            {"type": "tool_execution_end", "toolCallId": "a", "result": {}, "durationMs": 31}
        ]
        self.assertEqual(self.times(jsonl(records)), [(NOON, 31)])


class StatsCase(Case):
    def files(self, *streams):
        texts = [each if isinstance(each, str) else jsonl(each) for each in streams]
        return [self.write(f"{i}.log", text) for i, text in enumerate(texts)]

    def stats(self, *words, zone="UTC"):
        done = run("stats", "--json", *words, env=os.environ | {"TZ": zone})
        check = run("validate", "--schema", ROOT / "schemas/stats.schema.json", stdin=done.stdout)
        self.assertEqual(check.returncode, 0, check.stdout + check.stderr)
        return json.loads(done.stdout)

    def assert_counts(self, streams, runs, calls, spent_in, spent_out):
        """In whatever order the files come, and however many jobs read them."""
        files = self.files(*streams)
        got = self.stats("--by", "file", *files)
        counts = got["runs"], got["calls"], got["tokens"]["input"], got["tokens"]["output"]
        self.assertEqual((got["files"], *counts), (len(files), runs, calls, spent_in, spent_out))
        self.assertEqual(sum(row["tokens"]["input"] for row in got["by_file"]), spent_in)
        for order, jobs in zip(itertools.permutations(files), [2, 1, 3, 1, 2, 1], strict=False):
            self.assertEqual(self.stats("--by", "file", "-j", jobs, *order), got)
        return got


class Repeats(StatsCase):
    def test_a_session_its_copy_and_its_fork(self):
        for make_id in unique, weak:
            log, fork = session("a", [0, 1], make_id), session("b", [0, 1, 2], make_id)
            got = self.assert_counts([log, log, fork], 3, 3, 300, 30)
            self.assertEqual(got["failed_calls"], 1)
            self.assert_counts([log, session("c", [1, 2], make_id)], 3, 3, 300, 30)

    def test_the_fuller_copy_stands(self):
        log = session("a", [1])
        got = self.assert_counts([log[:2], log[:3], log], 1, 1, 100, 10)
        self.assertEqual((got["failed_calls"], got["tools"][0]["median_ms"]), (1, 50))

    def test_a_fork_that_replays_under_new_dates(self):
        fork = rollout([2, 1], [0, 1], NOON + DAY)
        got = self.assert_counts([fork, rollout([1], [0], NOON)], 2, 2, 201, 20)
        days = [(row["day"], row["calls"], row["tokens"]["input"]) for row in got["days"]]
        self.assertEqual(days, [("2026-01-01", 1, 100), ("2026-01-02", 1, 101)])

    def test_a_running_total_goes_on_in_another_file(self):
        self.assert_counts([execution(1, 100), execution(1, 250)], 2, 2, 250, 25)

    def test_a_live_stream_beside_its_saved_log(self):
        got = self.stats(*self.files(execution(1, 250), rollout([1], [0], NOON)))
        self.assertEqual((got["tokens"]["input"], got["tokens"]["output"]), (250, 25))

    def test_a_resumed_session_whose_total_goes_on_or_starts_again(self):
        name = unique("s", 1)
        first = live(name, 0, 1)
        for second in live(name, 1, 2), live(name, 1, 1):
            self.assert_counts([first, first, second], 2, 2, 200, 20)
            for saved in [0], [0, 1]:
                got = self.stats(*self.files(first, second, session(name, saved)))
                self.assertEqual((got["calls"], got["tokens"]["input"]), (2, 200))

    def test_a_saved_log_names_the_model_with_its_date(self):
        name = unique("s", 1)
        stream = live(name, 0, 1)
        stream[-1]["modelUsage"]["m-20260101"] = {"inputTokens": 7}  # A side request.
        saved = jsonl(session(name, [0])).replace('"m"', '"m-20260101"')
        for inputs in [stream], [stream, saved]:
            self.assertEqual(self.stats(*self.files(*inputs))["tokens"]["input"], 107)

    def test_ids_that_only_collide(self):
        self.assert_counts([execution(1, 100), execution(2, 100)], 2, 2, 200, 20)
        self.assert_counts([chat(), chat(arguments="[]"), chat(obfuscation="x")], 3, 3, 300, 30)
        placeholders = (
            "call_" + "x" * 24,
            "00000000-0000-0000-0000-000000000001",
            "toolu_REDACTED_1",
        )
        for fake in placeholders:
            self.assert_counts([chat(fake, fake), chat(fake, fake, obfuscation="x")], 2, 2, 200, 20)

    def test_a_copy_without_unique_ids(self):
        self.assert_counts([chat(), chat(), chat() + chat(arguments="[]")], 2, 2, 200, 20)

    def test_the_same_call_twice_in_a_stream_is_two(self):
        twice = agui_run(*timed_call("a", "f", NOON, 0), *timed_call("b", "f", NOON, 0))
        self.assert_counts([twice, twice], 1, 2, 0, 0)
        self.assert_counts([chat() * 3], 3, 3, 300, 30)

    def test_one_unique_id_marks_the_whole_run(self):
        call_id = unique("call", 1)
        self.assert_counts([chat(call_id=call_id), chat(call_id=call_id, p="x")], 1, 1, 100, 10)

    def test_spacing_does_not_make_another_call(self):
        ids = unique("chatcmpl", 1), unique("call", 1)
        self.assert_counts([chat(*ids, '{"a":1}'), chat(*ids, '{"a": 1}')], 1, 1, 100, 10)


class Totals(StatsCase):
    def test_tools(self):
        calls = [timed_call(f"c{ms}", "slow", NOON, ms) for ms in (400, 100, 900, 200)]
        calls += [agui_call("x", "bad", "{")]
        got = self.stats(*self.files(agui_run(*itertools.chain(*calls))))
        times = {"timed": 4, "median_ms": 300, "p95_ms": 900, "total_ms": 1600}
        slow = {"name": "slow", "calls": 4, "failed": 0, "unusable": 0} | times
        self.assertEqual(
            got["tools"], [slow, {"name": "bad", "calls": 1, "failed": 0, "unusable": 1}]
        )

    def test_failures_are_counted_and_only_a_loss_is_wrong(self):
        failed = sse([agui_run()[0], {"type": "RUN_ERROR", "message": "no"}])
        done = run("stats", "--json", *self.files(failed, agui_run(*agui_call("x", "f", "{"))))
        got = json.loads(done.stdout)
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        self.assertEqual((got["failed_runs"], got["unusable_calls"]), (1, 1))
        log = jsonl(session("a", [0]))
        for lossy in agui_run()[:1], log + '{"type":"assistant","uuid":\n' + log:
            self.assertEqual(run("stats", *self.files(lossy)).returncode, 1)

    def test_a_corrected_call_is_one(self):
        call = {"id": "a", "type": "function", "function": {"name": "f", "arguments": '{"b":1}'}}
        message = {"id": "m", "role": "assistant", "toolCalls": [call]}
        snapshot = {"type": "MESSAGES_SNAPSHOT", "messages": [message]}
        got = self.stats(*self.files(agui_run(*agui_call("a", "f", "{", result="ok"), snapshot)))
        self.assertEqual((got["calls"], got["unusable_calls"]), (1, 0))

    def test_cost_appears_only_where_it_is_stated(self):
        self.assertNotIn("cost_usd", json.dumps(self.stats(*self.files(chat()))))
        costs = {"cost": 0.1}, {"cost": 0.2}, {"cost_in_usd_ticks": 37756000}
        got = self.stats(*self.files(*(chat(usage=cost) for cost in costs)))
        self.assertEqual((got["cost_usd"], got["models"][0]["cost_usd"]), (0.3037756, 0.3037756))

    def test_sums_do_not_wrap(self):
        huge = [chat(usage={"prompt_tokens": 2**63 - i}) for i in (1, 2, 3)]
        self.assertEqual(self.stats(*self.files(*huge))["tokens"]["input"], 2**63 - 1)

    def test_days_are_local(self):
        for zone, day in ("UTC", "2026-01-01"), ("<+13>-13", "2026-01-02"):
            self.assertEqual(
                [d["day"] for d in self.stats(*self.files(chat()), zone=zone)["days"]], [day]
            )

    def test_time_to_the_first_token(self):
        def reply(ms):
            said = {"type": "TEXT_MESSAGE_CHUNK", "messageId": "m", "delta": str(ms)}
            start, end = agui_run()
            return recording((5, [start]), (ms, [said]), (999, [said, end]))

        got = self.stats(*self.files(reply(100), reply(700), reply(300), chat()))
        self.assertEqual(
            got["first_token"], {"timed": 3, "median_ms": 300, "p95_ms": 700, "total_ms": 1100}
        )


class Tables(StatsCase):
    def on_terminal(self, *words):
        screen, terminal = pty.openpty()
        env = os.environ | {"NO_COLOR": "1"}
        subprocess.run([AGENTWIRE, "stats", *words], stdout=terminal, env=env, check=True)
        os.close(terminal)
        with os.fdopen(screen, "rb", buffering=0) as shown:
            return shown.read(1 << 16).decode().split("\r\n")

    def test_bars_are_in_proportion_and_names_stay_text(self):
        names = ["日本", "日本", "\x1b[2J\n\t\x9b\u202e" + "x" * 99]
        calls = [agui_call(f"c{i}", name, "{}") for i, name in enumerate(names)]
        files = self.files(agui_run(*itertools.chain(*calls)))
        rows = self.on_terminal("--by", "tool", *files)[3:6]
        wanted = ["tool" + " " * 38 + "calls", "日本" + " " * 42 + "2  " + "█" * 24]
        wanted += ["\ufffd[2J" + "\ufffd" * 4 + "x" * 31 + "…      1  " + "█" * 12]
        self.assertEqual(rows, wanted)
        self.assertNotIn("█", run("stats", *files).stdout.decode())


if __name__ == "__main__":
    unittest.main()
