"""The binary framings, Bedrock's and AG-UI's, through each command that works offline."""

import gzip
import json
import unittest
from base64 import b64encode

from binary_frames import (
    converse,
    event,
    field,
    header,
    invoke,
    message,
    prelude,
    proto_event,
    sized,
    split_eventstream,
    split_protobuf,
)
from harness import ROOT, Case, agui_call, agui_run, json_lines, jsonl, run, sse, untimed

PIECES = ['{"city":"', "Z\u00fcrich \U0001f4b3", '"}']
CALL = ("weather", {"city": PIECES[1]}, "unchecked")
USE = {"toolUseId": "a", "name": "weather"}
CONVERSE = [
    {"messageStart": {"role": "assistant"}},
    {"contentBlockStart": {"contentBlockIndex": 0, "start": {"toolUse": USE}}},
    *(
        {"contentBlockDelta": {"contentBlockIndex": 0, "delta": {"toolUse": {"input": p}}}}
        for p in PIECES
    ),
    {"contentBlockStop": {"contentBlockIndex": 0}},
    {"messageStop": {"stopReason": "tool_use"}},
    {"metadata": {"usage": {"inputTokens": 5, "outputTokens": 2}}},
]
BLOCK = {"type": "tool_use", "id": "a", "name": "weather", "input": {}}
CLAUDE = [
    {"type": "message_start", "message": {"id": "m"}},
    {"type": "content_block_start", "index": 0, "content_block": BLOCK},
    *(
        {
            "type": "content_block_delta",
            "index": 0,
            "delta": {"type": "input_json_delta", "partial_json": p},
        }
        for p in PIECES
    ),
    {"type": "content_block_stop", "index": 0},
    {"type": "message_delta", "delta": {"stop_reason": "tool_use"}},
    {"type": "message_stop"},
]
EVENTS = agui_run(*agui_call("a", "weather", *PIECES))
IDS = field(2, "t"), field(3, "r")
PROTO = [
    proto_event(12, *IDS),
    proto_event(4, field(2, "a"), field(3, "weather")),
    *(proto_event(5, field(2, "a"), field(3, piece)) for piece in PIECES),
    proto_event(6, field(2, "a")),
    proto_event(13, *IDS),
]
FRAMES = {"eventstream": converse(CONVERSE), "invoke": invoke(CLAUDE), "protobuf": PROTO}
STREAMS = {name: b"".join(frames) for name, frames in FRAMES.items()}
SPLIT = {"eventstream": split_eventstream, "invoke": split_eventstream, "protobuf": split_protobuf}


def calls_of(done):
    return [(c["name"], c.get("arguments"), c["status"]) for c in json_lines(done.stdout)]


def with_frame(frames, at, frame, replaced=1):
    return b"".join([*frames[:at], frame, *frames[at + replaced :]])


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


def bytewise(stream):
    """A recording in which each read has one byte."""
    pieces = [{"us": 0, "base64": b64encode(bytes([byte])).decode()} for byte in stream]
    return jsonl([{"agentwire": "recording", "version": 1}, *pieces, {"us": 0, "end": "closed"}])


class Binary(Case):
    def assert_whole(self, stream, *words):
        done = run("calls", *words, stdin=stream)
        self.assertEqual((done.returncode, done.stderr, calls_of(done)), (0, b"", [CALL]))

    def assert_lost(self, stream, words, *options):
        """The call is refused, in the same words however the bytes come."""
        done = run("calls", *options, stdin=stream)
        self.assertEqual(
            (done.returncode, [call[2] for call in calls_of(done)]), (1, ["malformed"])
        )
        self.assertIn(words, done.stderr.decode())
        self.assertEqual(run("calls", *options, stdin=bytewise(stream)).stderr, done.stderr)
        self.assertEqual(
            run("calls", stdin=run("convert", *options, stdin=stream).stdout).returncode, 1
        )


class Every(Binary):
    def test_it_is_read_however_it_was_saved(self):
        for name, stream in STREAMS.items():
            with self.subTest(name):
                self.assert_whole(stream)
                self.assert_whole(stream, "--from", "ag-ui" if name == "protobuf" else "bedrock")
                self.assert_whole(gzip.compress(stream))
                self.assert_whole(b"HTTP/1.1 200 OK\r\nServer: x\r\n\r\n" + stream)
                self.assertEqual(
                    untimed(run("events", stdin=bytewise(stream)).stdout),
                    run("events", stdin=stream).stdout,
                )
                self.assertEqual(run("lint", stdin=stream).returncode, 0)
                self.assertIn(b"weather", run("show", stdin=stream).stdout)

    def test_a_string_that_looks_like_a_log_is_no_log(self):
        line = "\n2025-01-01T00:00:00Z data: " + json.dumps(EVENTS[0]) + "\n"
        self.assert_whole(with_frame(PROTO, 1, proto_event(11, field(2, line * 3)), 0))

    def test_a_position_is_a_frame_and_its_offset(self):
        for name, frames in FRAMES.items():
            stream = with_frame(frames, 2, b"", 0) + frames[3]
            found = json_lines(run("lint", "--format", "json", stdin=stream).stdout)[0]
            self.assertEqual(
                (found["line"], found["offset"]), (len(frames) + 1, len(STREAMS[name]))
            )

    def test_every_cut_before_the_end_is_reported(self):
        for name, frames in FRAMES.items():
            for stream in b"".join(frames[:4]), STREAMS[name][:-1], STREAMS[name] + frames[0][:3]:
                self.assertEqual(run("calls", stdin=stream).returncode, 1)
                self.assertEqual(
                    run("calls", stdin=run("convert", stdin=stream).stdout).returncode, 1
                )

    def test_a_length_past_the_limit_is_refused_at_once(self):
        for name, start in ("eventstream", prelude(2**32 - 1, 0)), ("protobuf", b"\xff" * 4):
            done = run("calls", "--max-memory", "1M", stdin=with_frame(FRAMES[name], 3, start))
            self.assertRegex(
                done.stderr, rb":4:1: error: the frame at byte \d+ is larger .*limit/record"
            )
        large = event("padding", {"p": "x" * 999})
        self.assert_lost(
            with_frame(FRAMES["eventstream"], 3, large), "limit/record", "--max-record", "500"
        )

    def test_it_is_replayed_by_its_frames(self):
        for name, frames in FRAMES.items():
            self.assertEqual(
                run("replay", "--cut-after-events", "2", stdin=STREAMS[name]).stdout,
                b"".join(frames[:2]),
            )
            broken = with_frame(frames, 2, b"junk", 0)[:-3]
            self.assertEqual(run("replay", stdin=broken).stdout, broken)

    def test_it_is_recorded(self):
        for name, stream in STREAMS.items():
            saved = self.folder / f"{name}.jsonl"
            run("record", "-o", saved, "--", "cat", self.write(name, stream))
            self.assertEqual(run("replay", "--speed", "0", saved).stdout, stream)

    def test_legal_variants_have_right_frames_and_the_same_call(self):
        for name, stream in STREAMS.items():
            for seed in range(12):
                variant = run("mutate", "--legal", "--seed", seed, stdin=stream).stdout
                self.assertNotEqual(SPLIT[name](variant), FRAMES[name])
                self.assert_whole(variant)

    def test_wrong_lengths_and_checksums_are_faults(self):
        cases = [(name, "bad-length") for name in STREAMS] + [
            ("eventstream", "bad-checksum"),
            ("invoke", "bad-checksum"),
        ]
        for name, change in cases:
            for seed in range(8):
                done = run("mutate", "--only", change, "--seed", seed, stdin=STREAMS[name])
                self.assertIn(change.encode(), done.stderr)
                self.assertEqual(len(done.stdout), len(STREAMS[name]))
                self.assertEqual(run("calls", stdin=done.stdout).returncode, 1)

    def test_it_is_converted(self):
        for name, records in ("eventstream", CONVERSE), ("invoke", CLAUDE), ("protobuf", EVENTS):
            lines = run("convert", "--framing", "jsonl", stdin=STREAMS[name]).stdout
            self.assertEqual(json_lines(lines), records)
            again = run("convert", "--framing", name, stdin=lines).stdout
            self.assertEqual(len(SPLIT[name](again)), len(records))
            self.assertEqual(run("convert", "--framing", "jsonl", stdin=again).stdout, lines)
            self.assert_whole(run("convert", "--framing", "protobuf", stdin=STREAMS[name]).stdout)

    def test_a_framing_refuses_a_dialect_that_it_cannot_hold(self):
        for words in ["--to", "anthropic", "--framing", "protobuf"], ["--framing", "eventstream"]:
            done = run("convert", *words, stdin=sse(EVENTS))
            self.assertEqual((done.returncode, done.stdout), (2, b""))
            self.assertIn(b"holds only", done.stderr)


class Bedrock(Binary):
    frames = FRAMES["eventstream"]

    def test_any_wrong_byte_loses_its_frame_and_no_other(self):
        start = len(b"".join(self.frames[:3]))
        for at, why in [
            (3, "the checksum of its lengths"),
            (9, "the checksum of its lengths"),
            (20, "its checksum"),
            (len(self.frames[3]) - 1, "its checksum"),
        ]:
            stream = flipped(STREAMS["eventstream"], start + at)
            self.assert_lost(
                stream, f":4:1: error: the frame at byte {start} is lost: {why} is wrong"
            )
            self.assertNotIn(b"stream/truncated", run("calls", stdin=stream).stderr)
        self.assertIn(
            b"frame/damaged", run("calls", stdin=flipped(STREAMS["eventstream"], 3)).stderr
        )

    def test_a_frame_that_is_wrong_behind_its_checksums_is_lost(self):
        for frame, why in [
            (prelude(20, 5) + bytes(8), "no room for its headers"),
            (message(b"\x09:", {}), "headers cannot be read"),
            (message(header("a", b"", 10), {}), "headers cannot be read"),
            (message(header(":event-type", "metadata"), {}), ":message-type"),
            (message(header(":message-type", "event"), {}), "no header names"),
            (event("contentBlockDelta", b"{"), "not JSON"),
            (event("padding", b'{},"metadata":{}'), "not JSON"),
            (event("chunk", {"bytes": "!"}), '"bytes"'),
        ]:
            with self.subTest(why):
                self.assert_lost(with_frame(self.frames, 3, frame, 0), why)

    def test_headers_may_be_of_any_type_and_in_any_order(self):
        sizes = [0, 0, 1, 2, 4, 8, 3, 3, 8, 16]
        others = b"".join(header("x", bytes(size), kind) for kind, size in enumerate(sizes))
        headers = header(":message-type", "event") + others + header(":event-type", "messageStart")
        self.assert_whole(with_frame(self.frames, 0, message(headers, {"role": "assistant"})))

    def test_an_exception_fails_the_run(self):
        failures = [
            event("throttlingException", {"message": "slow down"}, "exception"),
            message(
                header(":message-type", "error")
                + header(":error-code", "throttling")
                + header(":error-message", "slow down"),
                b"",
            ),
        ]
        for frames in self.frames, FRAMES["invoke"]:
            for stream in (b"".join([*frames[:kept], f]) for kept in (0, 3) for f in failures):
                self.assertRegex(run("calls", stdin=stream).stderr, rb"run failed: .*slow down")
                copy = run("convert", stdin=stream).stdout
                self.assertEqual(run("calls", stdin=copy).returncode, 1)
        cut = b"".join([*FRAMES["invoke"][:3], failures[0]])
        self.assertIn(b":exception-type", split_eventstream(run("convert", stdin=cut).stdout)[-1])

    def test_the_metrics_stand_in_for_the_usage_of_a_chat(self):
        metrics = {"inputTokenCount": 7, "outputTokenCount": 3}
        choice = {"index": 0, "delta": {"content": "a"}, "finish_reason": "stop"}
        chunk = {"choices": [choice], "amazon-bedrock-invocationMetrics": metrics}
        done = run("stats", "--json", "-", stdin=b"".join(invoke([chunk])))
        tokens = json.loads(done.stdout)["tokens"]
        self.assertEqual((tokens["input"], tokens["output"]), (7, 3))

    def test_chunks_are_read_as_any_sdk_logs_them(self):
        texts = [json.dumps(record).encode() for record in CLAUDE]
        for spell in (
            lambda text: b64encode(text).decode(),
            lambda text: dict(enumerate(text)),
            lambda text: {"type": "Buffer", "data": list(text)},
            bytes.decode,
        ):
            chunks = [{"chunk": {"bytes": spell(text)}} for text in texts]
            self.assert_whole(jsonl(chunks))
            self.assert_whole(json.dumps(chunks, indent=1), "--from", "bedrock")
        self.assert_whole(bytewise(jsonl(chunks).encode()))
        self.assert_whole(run("mutate", "--legal", stdin=jsonl(chunks)).stdout)
        self.assert_lost(
            jsonl([*chunks[:3], {"chunk": {"bytes": {"1": 0}}}, *chunks[3:]]).encode(), '"bytes"'
        )
        done = run(
            "calls", stdin=jsonl([*chunks[:3], {"modelTimeoutException": {"message": "late"}}])
        )
        self.assertIn(b"modelTimeoutException: late", done.stderr)


class NextRequest(Case):
    request = {"messages": [{"role": "user", "content": [{"text": "Hi"}]}], "system": []}
    thought = {"reasoningContent": {"reasoningText": {"text": "Think twice.", "signature": "c2ln"}}}
    blocks = [
        thought,
        {"text": "Let me look in the caf\u00e9 \U0001f4b3."},
        {
            "toolUse": {
                "toolUseId": "s",
                "name": "run",
                "input": {"code": "1"},
                "type": "server_tool_use",
            }
        },
        {"toolResult": {"toolUseId": "s", "status": "success", "content": [{"json": {"out": 1}}]}},
        {"toolUse": {"toolUseId": "c", "name": "f", "input": {"a": "one two"}}},
    ]
    sample = (ROOT / "fuzz/seeds/dialects/bedrock.jsonl").read_bytes()

    def added(self, stream, *words):
        done = run(
            "next",
            "--request",
            self.write("request.json", json.dumps(self.request)),
            *words,
            stdin=stream,
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        return [(each["role"], each["content"]) for each in json.loads(done.stdout)["messages"][1:]]

    def test_blocks_go_back_in_order_from_a_stream_and_from_a_whole_reply(self):
        whole = run("convert", "--whole", stdin=self.sample).stdout
        self.assertEqual(json.loads(whole)["output"]["message"]["content"], self.blocks)
        self.assertEqual(json.loads(whole)["usage"]["cacheReadInputTokens"], 2)
        results = [
            {"toolResult": {"toolUseId": "c", "content": [{"text": "ok"}]}},
            {"text": "More"},
        ]
        for reply in self.sample, whole:
            added = self.added(reply, "--result", "ok", "--say", "More")
            self.assertEqual(added, [("assistant", self.blocks), ("user", results)])

    def test_what_bedrock_refuses_is_left_out(self):
        deltas = [
            {"text": " "},
            {"reasoningContent": {"text": "unsigned"}},
            {"reasoningContent": {"redactedContent": {"0": 1, "1": 2}}},
            {"text": "a"},
            {"text": "b"},
        ]
        records = [CONVERSE[0]]
        for index, delta in enumerate(deltas):
            at = {"contentBlockIndex": index}
            records += [{"contentBlockDelta": {**at, "delta": delta}}, {"contentBlockStop": at}]
        stream = jsonl([*records, {"messageStop": {"stopReason": "end_turn"}}])
        blocks = [{"reasoningContent": {"redactedContent": "AQI="}}, {"text": "ab"}]
        self.assertEqual(self.added(stream, "--say", "More")[0], ("assistant", blocks))

    def test_a_result_that_failed_or_is_empty_has_no_blank_text(self):
        for result, expected in ({"output": ""}, None), ({"output": "", "is_error": True}, "error"):
            results = self.write("results.jsonl", jsonl([{"id": "a", **result}]))
            (block,) = self.added(STREAMS["eventstream"], "--results", results)[1][1]
            self.assertEqual(block["toolResult"].get("status"), expected)
            self.assertEqual(
                [bool(part["text"]) for part in block["toolResult"]["content"]],
                [True] * bool(expected),
            )

    def test_a_whole_reply_says_that_a_completion_was_cut(self):
        stream = b"".join(invoke([{"generation": "a", "stop_reason": "length"}]))
        whole = json.loads(run("convert", "--whole", stdin=stream).stdout)
        self.assertEqual(whole["stopReason"], "max_tokens")

    def test_claude_through_invoke_gets_its_own_form(self):
        self.assertEqual(
            self.added(STREAMS["invoke"], "--result", "ok")[1][1][0]["type"], "tool_result"
        )


class Protobuf(Binary):
    def read(self, *frames):
        stream = b"".join([PROTO[0], *frames, PROTO[-1]])
        return json_lines(run("convert", "--framing", "jsonl", stdin=stream).stdout)[1:-1]

    def write_and_read(self, *events):
        done = run("convert", "--framing", "protobuf", stdin=sse(agui_run(*events)))
        return self.read(*split_protobuf(done.stdout)[1:-1]), done.stderr.decode()

    def test_it_is_written_as_the_official_encoder_does(self):
        self.assertEqual(
            run("convert", "--framing", "protobuf", stdin=sse(EVENTS)).stdout, STREAMS["protobuf"]
        )

    def test_a_frame_that_is_no_event_is_lost(self):
        base = field(1, field(1, 4))
        for frame, why in [
            (sized(b"\0\0"), "no protobuf message"),
            (sized(b"\x2a\x09\x0a"), "longer than its message"),
            (sized(PROTO[3][4:] + PROTO[5][4:]), "only one may be set"),
            (sized(field(5, field(2, "a"))), "no base"),
            (sized(field(2, base)), "two different types"),
            (proto_event(5, field(2, "a"), field(3, 7)), "wrong type"),
            (sized(field(22, field(1, field(1, 21)) + field(5, "") + field(7, b""))), "two forms"),
        ]:
            with self.subTest(why):
                self.assert_lost(with_frame(PROTO, 3, frame, 0), why)

    def test_what_is_unknown_is_skipped(self):
        group = b"\xa3\x06" + field(3, "no delta") + b"\xa4\x06"
        extras = field(99, 1) + field(98, 0.5) + field(97, "x") + group + b"\x85\x06abcd"
        self.assert_whole(
            with_frame(PROTO, 3, proto_event(5, field(3, PIECES[1]), extras, field(2, "a")))
        )
        for frame in sized(b""), sized(field(77, b"")):
            done = run("calls", stdin=with_frame(PROTO, 6, frame, 0))
            self.assertEqual((done.returncode, calls_of(done)), (0, [CALL]))
            self.assertIn(b"warning", done.stderr)

    def test_a_message_that_comes_twice_is_merged(self):
        entries = [
            field(2, field(5, field(1, field(1, k) + field(2, field(3, "v"))))) for k in "ab"
        ]
        halves = proto_event(7, entries[0])[4:] + field(7, entries[1])
        self.assertEqual(self.read(sized(halves))[0]["snapshot"], {"a": "v", "b": "v"})

    def test_numbers_are_short_and_are_json(self):
        numbers = [3.0, 0.1, -1e21, 5e-324, 1 / 3, float("nan"), float("inf")]
        value = field(6, b"".join(field(1, field(2, number)) for number in numbers))
        done = run(
            "convert", "--framing", "jsonl", stdin=PROTO[0] + proto_event(7, field(2, value))
        )
        self.assertRegex(
            done.stdout, rb"\[3,0.1,-1e\+21,[.0-9]+e-324,0.3333333333333333,null,null]"
        )

    def test_nesting_is_bounded(self):
        value = b""
        for _ in range(5000):
            value = field(6, field(1, value))
        self.assert_lost(with_frame(PROTO, 3, proto_event(7, field(2, value)), 0), "too deep")

    def test_utf8_is_judged_as_in_text(self):
        data = PIECES[1].encode()
        halves = [proto_event(5, field(2, "a"), field(3, part)) for part in (data[:-2], data[-2:])]
        self.assert_whole(with_frame(PROTO, 3, b"".join(halves)))
        self.assert_lost(with_frame(PROTO, 3, halves[0]), "UTF-8")

    def test_a_surrogate_pair_that_deltas_part_is_joined(self):
        first, second = (agui_call(i, "f", '{"a":"\ud83d', '\udcb3"}') for i in "ab")
        mixed = [each for pair in zip(first, second, strict=True) for each in pair]
        chunks = [
            {"toolCallId": "c", "toolCallName": "f", "delta": '{"a":"\ud83d'},
            {"delta": '\udcb3"}'},
        ]
        stream = sse(agui_run(*mixed, *({"type": "TOOL_CALL_CHUNK", **c} for c in chunks)))
        done = run("calls", stdin=run("convert", "--framing", "protobuf", stdin=stream).stdout)
        self.assertEqual(calls_of(done), [("f", {"a": "\U0001f4b3"}, "unchecked")] * 3)

    def test_what_it_cannot_hold_is_reported(self):
        custom = {"type": "CUSTOM", "name": "n", "value": None}
        self.assertEqual(self.write_and_read({**custom, "subagentRunId": None}), ([custom], ""))
        for more in {"mine": 1}, {"timestamp": 0.5}, {"value": 2**53 + 1}, {"metadata": []}:
            self.assertIn(
                "fields that the framing cannot hold: 1", self.write_and_read({**custom, **more})[1]
            )
        events, messages = self.write_and_read({"type": "MY_OWN"})
        self.assertEqual(events, [])
        self.assertIn("dropped other events: 1", messages)

    def test_a_broken_stream_is_not_mended(self):
        for fault in {}, {"delta": None}, {"delta": 7}, {"type": "TOOL_CALL_MORE", "delta": "x"}:
            args = {"type": "TOOL_CALL_ARGS", "toolCallId": "a", **fault}
            written = run(
                "convert", "--framing", "protobuf", stdin=sse([*EVENTS[:3], args, *EVENTS[3:]])
            )
            self.assertEqual(calls_of(run("calls", stdin=written.stdout))[0][2], "malformed")


if __name__ == "__main__":
    unittest.main()
