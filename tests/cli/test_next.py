"""`agentwire next` and `convert --whole`: what goes back to each provider, and what does not."""

import json
import unittest

from harness import Case, agui_call, agui_run, json_lines, jsonl, run, sse

USER = {"role": "user", "content": "Hi"}
SCHEMA = {"type": "object", "properties": {"a": {"type": "number"}}, "required": ["a"]}


def block(content, *deltas, **stop):
    return content, deltas, stop


def anthropic(*blocks, reason="tool_use"):
    message = {"id": "m", "role": "assistant", "content": [], "usage": {"input_tokens": 3}}
    events = [{"type": "message_start", "message": message}]
    for index, (content, deltas, stop) in enumerate(blocks):
        events += [{"type": "content_block_start", "index": index, "content_block": content}]
        events += [{"type": "content_block_delta", "index": index, "delta": d} for d in deltas]
        events += [{"type": "content_block_stop", "index": index, **stop}]
    end = {"delta": {"stop_reason": reason}, "usage": {"output_tokens": 5}}
    return [*events, {"type": "message_delta", **end}, {"type": "message_stop"}]


def text_block(text, *more, **stop):
    return block({"type": "text", "text": ""}, {"type": "text_delta", "text": text}, *more, **stop)


def thinking_block(text, signature=None):
    signed = [{"type": "signature_delta", "signature": signature}] if signature else []
    start = {"type": "thinking", "thinking": "", "signature": ""}
    return block(start, {"type": "thinking_delta", "thinking": text}, *signed)


def call_block(call_id, text, kind="tool_use", **more):
    start = {"type": kind, "id": call_id, "name": "add", "input": {}, **more}
    return block(start, {"type": "input_json_delta", "partial_json": text})


def tool_use(call_id, arguments):
    return {"type": "tool_use", "id": call_id, "name": "add", "input": arguments}


def chat(*deltas, reason="tool_calls", **top):
    choices = [{"index": 0, "delta": delta} for delta in deltas]
    choices += [{"index": 0, "delta": {}, "finish_reason": reason}]
    return [{"id": "r", **top, "choices": [choice]} for choice in choices]


def entry(text, index=0, **more):
    function = {"name": "add", "arguments": text}
    return {"tool_calls": [{"index": index, "type": "function", "function": function, **more}]}


def responses(*items, final=None, status="completed"):
    events = [{"type": "response.created", "response": {"id": "resp_2"}}]
    for index, item in enumerate(items):
        for step in "added", "done":
            events += [
                {"type": f"response.output_item.{step}", "output_index": index, "item": item}
            ]
    response = {"id": "resp_2", "status": status, "output": items if final is None else final}
    return [*events, {"type": f"response.{status}", "response": response}]


def reasoning_item(**more):
    return {"type": "reasoning", "id": "rs_1", "summary": [], **more}


CALL_ITEM = {"type": "function_call", "call_id": "c", "name": "add", "arguments": '{"a":1}'}
STORED_CALL = {**CALL_ITEM, "id": "fc_1"}
OUTPUT_ITEM = {"type": "function_call_output", "call_id": "c", "output": "2"}


def gemini(*parts):
    chunks = [{"content": {"role": "model", "parts": [part]}} for part in parts]
    chunks[-1]["finishReason"] = "STOP"
    return [{"candidates": [candidate], "responseId": "r"} for candidate in chunks]


class Next(Case):
    def attempt(self, request, events, *words):
        path = self.write("request.json", json.dumps(request))
        return run("next", "--request", path, *words, stdin=jsonl(events))

    def body(self, request, events, *words, status=0):
        done = self.attempt(request, events, *words)
        self.assertEqual(done.returncode, status, done.stderr)
        return json.loads(done.stdout)

    def added(self, events, *words, key="messages", status=0, **settings):
        body = self.body({key: [USER], **settings}, events, *words, status=status)
        self.assertEqual({**body, key: body[key][:1]}, {key: [USER], **settings})
        return body[key][1:]

    def assert_refused(self, message, events, *words, request=None):
        done = self.attempt(request or {"messages": [USER]}, events, *words)
        self.assertEqual((done.returncode, done.stdout), (2, b""))
        self.assertIn(message, done.stderr.decode())

    def whole(self, events, *words, status=0):
        done = run("convert", "--whole", *words, stdin=jsonl(events))
        self.assertEqual(done.returncode, status, done.stderr)
        return json.loads(done.stdout)


class Results(Next):
    two = anthropic(call_block("c1", '{"a":1}'), call_block("c2", '{"a":2}'))

    def results(self, lines):
        return "--results", self.write("results.jsonl", lines)

    def test_each_call_needs_exactly_one(self):
        self.assert_refused("the call of add (c2) has no result", self.two, "--result", "1")
        self.assert_refused("answers no call", self.two, *["--result", "1"] * 3)
        for wrong in {"id": "c9"}, {"id": "c1"}, {"index": 2}, {"id": "c2", "index": 0}:
            lines = jsonl([{"id": "c1", "output": ""}, {**wrong, "output": ""}])
            self.assert_refused("jsonl:2: this result answers no", self.two, *self.results(lines))
        self.assert_refused('needs "output"', self.two, *self.results('{"id":"c1"}'))
        self.assert_refused("jsonl:1: each line must be", self.two, *self.results("{\n}"))

    def test_a_file_gives_them_in_any_order_and_as_people_save_it(self):
        lines = '\ufeff{"index":1,"output":"","is_error":true}\r\n\r\n{"id":"c1","output":[1.0]}'
        for saved in lines.encode(), lines.encode("utf-16-le"):
            _, answer = self.added(self.two, *self.results(saved), "--say", "Go on.")
            first, second, said = answer["content"]
            self.assertEqual((first["tool_use_id"], first["content"]), ("c1", "[1.0]"))
            self.assertEqual((second["content"], second["is_error"]), ("The tool failed.", True))
            self.assertEqual(said, {"type": "text", "text": "Go on."})

    def test_calls_that_share_an_id_are_answered_in_their_order(self):
        ids = ["b", "aa", "b", "a", "b"]
        events = anthropic(*(call_block(name, f'{{"a":{n}}}') for n, name in enumerate(ids)))
        keys = {2: {"index": 2}, **{n: {"id": ids[n]} for n in (3, 0, 4, 1)}}
        lines = jsonl([{**key, "output": n} for n, key in keys.items()])
        _, answer = self.added(events, *self.results(lines))
        self.assertEqual([one["content"] for one in answer["content"]], list("01234"))

    def test_the_requests_tools_answer_an_invalid_call(self):
        events = anthropic(call_block("c1", '{"a":"one"}'), call_block("c2", '{"a":2}'))
        tools = [{"name": "add", "input_schema": SCHEMA}]
        turn, answer = self.added(events, "--result", "2", tools=tools)
        self.assertEqual(turn["content"][0], tool_use("c1", {"a": "one"}))
        self.assertRegex(answer["content"][0]["content"], r"not valid:\n- /a: .*number")
        self.assertEqual([one.get("is_error") for one in answer["content"]], [True, None])
        self.assertEqual(answer["content"][1]["content"], "2")

    def test_a_cut_call_goes_back_empty_with_an_error(self):
        events = anthropic(call_block("c", '{"a":'), reason="max_tokens")
        for words in (), ("--result", "No."):
            turn, answer = self.added(events, *words)
            self.assertEqual(turn["content"], [tool_use("c", {})])
            self.assertIs(answer["content"][0]["is_error"], True)
        turn, answer = self.added(chat(entry('{"a":', id="c"), reason="length"))
        self.assertEqual(turn["tool_calls"][0]["function"]["arguments"], "{}")
        self.assertRegex(answer["content"], "(?s)^Error: .*cut short")

    def test_a_stream_that_stops_short_still_gives_a_sound_body(self):
        turn, answer = self.added(self.two[:-3], "--result", "1", status=1)
        self.assertEqual(turn["content"], [tool_use("c1", {"a": 1}), tool_use("c2", {})])
        self.assertEqual([one.get("is_error") for one in answer["content"]], [None, True])

    def test_what_has_no_right_next_request(self):
        text = anthropic(text_block("Hello"), reason="end_turn")
        self.assert_refused("the user must say something", text)
        self.assert_refused("what the user says is empty", text, "--say", " ")
        self.assert_refused("holds 2 responses", text + text, "--say", "Hi")
        self.assert_refused('has no "messages"', text, "--say", "Hi", request={"input": "Hi"})
        other = {"messages": [], "tools": [{"function": {"name": "add"}}]}
        self.assert_refused("but the request is not", text, "--say", "Hi", request=other)
        self.assert_refused("a request is a JSON object", text, request=[1])
        self.assert_refused(
            "niminal has no requests",
            [{"type": "session_start", "version": 1}, {"type": "run_start"}, {"type": "run_end"}],
        )


class Anthropic(Next):
    def test_every_block_goes_back_in_its_place(self):
        citation = {"type": "web_search_result_location", "encrypted_index": "e"}
        found = {"type": "web_search_tool_result", "tool_use_id": "s", "content": [{"x": 1}]}
        events = anthropic(
            thinking_block("", "s1"),
            block({"type": "redacted_thinking", "data": "d"}),
            call_block("s", '{"q":1}', "server_tool_use"),
            block(found),
            text_block("One"),
            text_block("two", *[{"type": "citations_delta", "citation": citation}] * 2),
            block(
                {"type": "compaction", "content": None},
                {"type": "compaction_delta", "content": "c"},
            ),
            call_block("c", "", caller={"type": "direct"}),
        )
        expected = [
            {"type": "thinking", "thinking": "", "signature": "s1"},
            {"type": "redacted_thinking", "data": "d"},
            {**tool_use("s", {"q": 1}), "type": "server_tool_use"},
            found,
            {"type": "text", "text": "One"},
            {"type": "text", "text": "two", "citations": [citation] * 2},
            {"type": "compaction", "content": "c"},
            tool_use("c", {}),
        ]
        turn, answer = self.added(events, "--result", "2")
        self.assertEqual(turn, {"role": "assistant", "content": expected})
        self.assertEqual([one["tool_use_id"] for one in answer["content"]], ["c"])
        reply = self.whole(events)
        self.assertEqual(reply["content"][:-1], expected[:-1])
        self.assertEqual(reply["usage"], {"input_tokens": 3, "output_tokens": 5})

    def test_what_would_be_refused_is_left_out(self):
        blocks = (
            thinking_block("Unsigned"),
            text_block("\n"),
            text_block("Hi"),
            thinking_block("x", "s"),
        )
        turn, _ = self.added(anthropic(*blocks, reason="max_tokens"), "--say", "Go on.")
        self.assertEqual(turn["content"], [{"type": "text", "text": "Hi"}])
        events = anthropic(thinking_block("x", "s"), reason="max_tokens")
        self.assertEqual(self.added(events, "--say", "Hi"), [USER])

    def test_a_servers_call_and_its_result_go_together_or_not_at_all(self):
        found = {"type": "web_search_tool_result", "tool_use_id": "s", "content": []}
        unanswered = call_block("t", "{}", "server_tool_use")
        blocks = call_block("s", '{"q":', "server_tool_use"), block(found), unanswered
        turn, _ = self.added(anthropic(*blocks, reason="max_tokens"), "--say", "Go on.")
        self.assertEqual(turn["content"], [{**tool_use("s", {}), "type": "server_tool_use"}, found])

    def test_code_that_waits_for_a_result_keeps_its_container(self):
        caller = {"type": "code_execution_20250825", "tool_id": "s"}
        for who, asked, expected in [
            ({"type": "direct"}, None, None),
            (caller, None, "k"),
            (caller, {"skills": []}, {"skills": [], "id": "k"}),
        ]:
            events = anthropic(
                call_block("s", "{}", "server_tool_use"), call_block("c", "", caller=who)
            )
            events[-2]["delta"]["container"] = {"id": "k", "expires_at": "soon"}
            body = self.body({"messages": [], "container": asked}, events, "--result", "2")
            self.assertEqual(body["container"], expected)
            self.assertEqual([one["id"] for one in body["messages"][0]["content"]], ["s", "c"])

    def test_a_paused_turn_goes_on_as_it_is(self):
        events = anthropic(call_block("s", "{}", "server_tool_use"), reason="pause_turn")
        self.assertEqual([message["role"] for message in self.added(events)], ["assistant"])

    def test_a_whole_reply_shows_what_was_left_incomplete(self):
        reply = self.whole(anthropic(text_block("Hel", incomplete=True), reason="max_tokens"))
        self.assertEqual(reply["content"], [])
        self.assertEqual(reply["incomplete_content"], [{"type": "incomplete_text", "text": "Hel"}])


class Chat(Next):
    call = entry('{"a":1}', id="c")

    def turn(self, *deltas, words=(), **top):
        turn = self.added(chat(*deltas, self.call, **top), "--result", "2", *words)[0]
        return {key: value for key, value in turn.items() if key not in ("role", "tool_calls")}

    def test_reasoning_goes_back_in_the_member_that_it_came_in(self):
        for key in "reasoning_content", "reasoning":
            deltas = [{key: word} for word in "abc"]
            self.assertEqual(self.turn(*deltas), {key: "abc"})
            self.assertEqual(self.turn(*deltas, words=["--no-reasoning"]), {})
        self.assertEqual(self.turn({"reasoning_content": ""}), {"reasoning_content": ""})
        self.assertEqual(self.turn({"reasoning": "a"}, x_groq={"id": "q"}), {})
        parts = [{"type": "thinking", "thinking": [{"type": "text", "text": "a"}]}]
        self.assertEqual(self.turn({"content": parts}), {"content": parts})

    def test_details_are_merged_and_need_their_signature(self):
        head = {"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0}
        encrypted = {"type": "reasoning.encrypted", "data": "d", "id": "c", "index": 0}
        texts = [{"reasoning": x, "reasoning_details": [{**head, "text": x}]} for x in "abcde"]
        rest = {"reasoning_details": [{**head, "signature": "s"}, encrypted, encrypted]}
        merged = [{**head, "text": "abcde", "signature": "s"}, encrypted, encrypted]
        self.assertEqual(self.turn(*texts, rest), {"reasoning_details": merged})
        self.assertEqual(self.turn(*texts), {})

    def test_calls_keep_their_signatures_and_get_ids_of_their_own(self):
        extra = {"google": {"thought_signature": "s"}}
        deltas = entry("", extra_content=extra), entry('{"a":1}', 1, id="x"), entry("{}", 2)
        turn, *answers = self.added(chat(*deltas), *["--result", "2"] * 3)
        ids = [call["id"] for call in turn["tool_calls"]]
        self.assertEqual(([one["tool_call_id"] for one in answers], len(set(ids))), (ids, 3))
        self.assertEqual(turn["tool_calls"][0]["extra_content"], extra)
        self.assertEqual(turn["tool_calls"][0]["function"], {"name": "add", "arguments": "{}"})

    def test_a_signature_goes_back_wherever_a_gateway_puts_it(self):
        signed = {"provider_specific_fields": {"thought_signature": "s"}}
        turn, _ = self.added(chat(entry("{}", id="c", **signed)), "--result", "2")
        self.assertLessEqual(signed.items(), turn["tool_calls"][0].items())

    def test_the_older_and_the_free_text_forms(self):
        legacy = {"function_call": {"name": "add", "arguments": "{}"}}
        self.assertEqual(
            self.added(chat(legacy, reason="function_call"), "--result", "2"),
            [{"role": "assistant", **legacy}, {"role": "function", "name": "add", "content": "2"}],
        )
        custom = {"id": "c", "type": "custom", "custom": {"name": "sh", "input": 'echo "a"'}}
        turn, _ = self.added(chat({"tool_calls": [{"index": 0, **custom}]}), "--result", "a")
        self.assertEqual(turn["tool_calls"], [custom])

    def test_a_whole_reply_has_every_choice_and_all_its_lists(self):
        def choice(index, word, reason=None):
            more = {"logprobs": {"content": [{"token": word}]}} if index else {}
            return {"index": index, "delta": {"content": word}, "finish_reason": reason, **more}

        events = [{"id": "r", "choices": [choice(0, x), choice(1, x.upper())]} for x in "abcd"]
        events += [{"id": "r", "choices": [choice(i, ".", "stop")]} for i in (1, 0)]
        first, second = self.whole(events)["choices"]
        self.assertEqual(
            (first["message"]["content"], second["message"]["content"]), ("abcd.", "ABCD.")
        )
        self.assertEqual([one["token"] for one in second["logprobs"]["content"]], list("ABCD."))


class Responses(Next):
    def items(self, events, **settings):
        return self.added(events, "--result", "2", key="input", **settings)

    def test_the_done_items_go_back(self):
        done = reasoning_item(encrypted_content="done")
        final = reasoning_item(encrypted_content="final")
        events = responses({**done, "status": "completed"}, STORED_CALL, final=[final, STORED_CALL])
        self.assertEqual(self.items(events), [done, STORED_CALL, OUTPUT_ITEM])
        self.assertEqual(self.whole(events)["output"], [final, STORED_CALL])
        del done["id"]
        self.assertEqual(self.items(events, store=False), [done, CALL_ITEM, OUTPUT_ITEM])

    def test_an_id_never_goes_without_what_it_depends_on(self):
        events = responses(reasoning_item(), STORED_CALL)
        self.assertEqual(self.items(events, store=False), [CALL_ITEM, OUTPUT_ITEM])
        without = self.added(events, "--result", "2", "--no-reasoning", key="input")
        self.assertEqual(without, [CALL_ITEM, OUTPUT_ITEM])
        alone = responses(reasoning_item(encrypted_content="e"), status="incomplete")
        self.assertEqual(self.added(alone, "--say", "Hi", key="input"), [USER])

    def test_a_stored_search_loses_its_id_with_its_reasoning(self):
        search = {"type": "web_search_call", "status": "completed", "action": {"type": "search"}}
        events = responses(reasoning_item(), {**search, "id": "ws_1"}, STORED_CALL)
        items = self.added(events, "--result", "2", "--no-reasoning", key="input")
        self.assertEqual(items, [search, CALL_ITEM, OUTPUT_ITEM])

    def test_a_signature_that_follows_its_call_goes_back_without_an_id(self):
        events = responses(
            STORED_CALL, reasoning_item(encrypted_content="e"), reasoning_item(id="rs_2")
        )
        signature = {"type": "reasoning", "summary": [], "encrypted_content": "e"}
        self.assertEqual(self.items(events), [STORED_CALL, signature, OUTPUT_ITEM])

    def test_what_the_server_keeps_is_not_sent_again(self):
        request = {"input": "Hi", "previous_response_id": "resp_1"}
        body = self.body(request, responses(STORED_CALL), "--result", "2")
        self.assertEqual(body, {"input": [OUTPUT_ITEM], "previous_response_id": "resp_2"})
        body = self.body(
            {"input": "Hi", "conversation": "k"}, responses(CALL_ITEM), "--result", "2"
        )
        self.assertEqual(body["input"], [OUTPUT_ITEM])
        body = self.body({"input": "Hi"}, responses(CALL_ITEM), "--result", "2")
        self.assertEqual(body["input"], [USER, CALL_ITEM, OUTPUT_ITEM])

    def test_an_item_that_only_the_final_output_has_takes_its_place(self):
        late = reasoning_item(encrypted_content="e")
        events = responses(STORED_CALL, final=[late, STORED_CALL])
        self.assertEqual(self.items(events), [late, STORED_CALL, OUTPUT_ITEM])

    def test_each_kind_of_tool_gets_its_kind_of_output(self):
        custom = {"type": "custom_tool_call", "call_id": "c", "name": "sh", "input": 'a "b"'}
        answer = {**OUTPUT_ITEM, "type": "custom_tool_call_output"}
        self.assertEqual(self.items(responses(custom)), [custom, answer])
        shell = {"type": "shell_call", "call_id": "c", "action": {"commands": ["ls"]}}
        call, answer = self.items(responses(shell))
        self.assertEqual((call, answer["type"]), (shell, "shell_call_output"))
        self.assertEqual(answer["output"][0]["stdout"], "2")
        click = responses({"type": "computer_call", "call_id": "c", "action": {"type": "click"}})
        self.assert_refused("whole output item", click, "--result", "2", request={"input": []})
        shot = {"type": "computer_call_output", "call_id": "c", "output": {"image_url": "u"}}
        self.assertEqual(self.added(click, "--result", json.dumps(shot), key="input")[1], shot)


class GeminiOllamaAndAgUi(Next):
    def test_plain_text_is_joined_and_a_signed_part_stays(self):
        signed = {"text": "c", "thoughtSignature": "s1"}
        empty = {"text": "", "thoughtSignature": "s2"}
        image = {"inlineData": {"mimeType": "image/png", "data": "AA=="}}
        first = {
            "functionCall": {"id": "c", "name": "add", "args": {"a": 1}},
            "thoughtSignature": "s3",
        }
        second = {"functionCall": {"name": "now", "args": {}}}
        thought = {"text": "t", "thought": True}
        words = [{"text": word} for word in ("a", "b", "", "d")]
        events = gemini(thought, *words[:3], signed, words[3], image, empty, first, second)
        parts = [thought, {"text": "ab"}, signed, words[3], image, empty, first, second]
        results = "--result", '{"sum": 2}', "--result", '{"error": 0}'
        turn, answer = self.added(events, *results, key="contents")
        self.assertEqual(turn, {"role": "model", "parts": parts})
        self.assertEqual(
            [part["functionResponse"] for part in answer["parts"]],
            [
                {"id": "c", "name": "add", "response": {"sum": 2}},
                {"name": "now", "response": {"output": '{"error": 0}'}},
            ],
        )
        self.assertEqual(self.whole(events)["candidates"][0]["content"], turn)

    def test_ollama(self):
        call = {"id": "c", "function": {"name": "add", "arguments": {"a": 1}}}
        indexed = {"id": "c", "function": {"index": 0, **call["function"]}}
        messages = {"thinking": "t"}, {"content": "a"}, {"content": "b"}, {"tool_calls": [indexed]}
        events = [{"message": one, "done": False} for one in messages]
        events += [{"message": {}, "done": True, "eval_count": 4}]
        turn = {"role": "assistant", "content": "ab", "thinking": "t", "tool_calls": [call]}
        answer = {"role": "tool", "tool_name": "add", "tool_call_id": "c", "content": "2"}
        self.assertEqual(self.added(events, "--result", "2"), [turn, answer])
        message = {**turn, "tool_calls": [indexed]}
        self.assertEqual(self.whole(events), {"done": True, "eval_count": 4, "message": message})

    def test_cohere(self):
        def event(kind, **message):
            return {"type": kind, "index": 0, "delta": {"message": message}}

        def reply(*events, reason="TOOL_CALL"):
            end = {"type": "message-end", "delta": {"finish_reason": reason, "usage": {}}}
            return [{"type": "message-start", "id": "r"}, *events, end]

        call = {"id": "c", "type": "function", "function": {"name": "add", "arguments": "{}"}}
        calling = event("tool-call-start", tool_calls=call), event("tool-call-end")
        plan = [event("tool-plan-delta", tool_plan=word) for word in "plan"]
        thinking = event("content-delta", content={"thinking": "t"}), event("content-end")
        text = event("content-delta", content={"text": "a"})
        thought, said = {"type": "thinking", "thinking": "t"}, {"type": "text", "text": "a"}
        turn = {"role": "assistant", "tool_calls": [call]}
        answer = {"role": "tool", "tool_call_id": "c", "content": "2"}

        events = reply(*thinking, *plan, *calling)
        message = {**turn, "content": [thought], "tool_plan": "plan"}
        whole = {"id": "r", "finish_reason": "TOOL_CALL", "usage": {}, "message": message}
        self.assertEqual(self.whole(events), whole)
        for form in events, [whole]:
            self.assertEqual(self.added(form, "--result", "2"), [message, answer])
        self.assertEqual(self.added(events, "--result", "2", "--no-reasoning"), [turn, answer])
        self.assertEqual(
            self.added(reply(text, *calling), "--result", "2")[0], {**turn, "tool_plan": "a"}
        )

        cited = event("citation-start", citations={"start": 0})
        whole = self.whole(reply({**text, "logprobs": {"text": "a"}}, cited, reason="COMPLETE"))
        message = {"role": "assistant", "content": [said], "citations": [{"start": 0}]}
        self.assertEqual((whole["message"], whole["logprobs"]), (message, [{"text": "a"}]))

    def test_a_dialect_without_requests_is_refused_as_such(self):
        call = {"type": "tool-input-available", "toolCallId": "c", "toolName": "f", "input": {}}
        self.assert_refused("ai-sdk has no requests", [call, {"type": "finish"}], "--result", "2")

    def test_an_agent_gets_its_thread_and_its_state(self):
        patch = {"type": "STATE_DELTA", "delta": [{"op": "add", "path": "/b", "value": 2}]}
        calls = *agui_call("s", "own", "{}", result="done"), *agui_call("c", "add", '{"a":1}')
        request = {
            "threadId": "t",
            "runId": "r",
            "messages": [{"id": "u", **USER}],
            "state": {"a": 1},
        }
        body = self.body(request, agui_run(patch, *calls), "--result", "2")
        self.assertEqual((body["threadId"], body["state"]), ("t", {"a": 1, "b": 2}))
        self.assertNotEqual(body["runId"], "r")
        self.assertEqual(
            [(one["role"], one.get("content")) for one in body["messages"]],
            [
                ("user", "Hi"),
                ("assistant", None),
                ("tool", "done"),
                ("assistant", None),
                ("tool", "2"),
            ],
        )


class Whole(Next):
    def test_any_stream_becomes_any_providers_reply(self):
        stream = sse(agui_run(*agui_call("c", "add", '{"a":', "1}")))
        for target in "anthropic", "openai-chat", "openai-responses", "gemini", "ollama":
            reply = run("convert", "--to", target, "--whole", stdin=stream).stdout
            self.assertEqual(len(json_lines(reply)), 1)
            (call,) = json_lines(run("calls", "--from", target, stdin=reply).stdout)
            self.assertEqual((call["name"], call["arguments"]), ("add", {"a": 1}))
            self.assertEqual(run("convert", "--whole", stdin=reply).stdout, reply)
        for words in (), ("--to", "ag-ui"), ("--to", "gemini", "--framing", "sse"):
            self.assertEqual(run("convert", "--whole", *words, stdin=stream).returncode, 2)

    def test_a_reply_has_what_it_is_known_by_although_its_stream_does_not(self):
        start = {"type": "message-start", "delta": {"message": {"role": "assistant"}}}
        part = {"type": "content-start", "delta": {"message": {"content": {"text": "Hi"}}}}
        ends = {"type": "content-end", "index": 0}, {"type": "message-end", "delta": {}}
        reply = self.whole([start, {**part, "index": 0}, *ends], "--from", "cohere")
        self.assertEqual(run("text", stdin=json.dumps(reply)).stdout.strip(), b"Hi")

    def test_each_response_is_a_line(self):
        events = [event for x in "ab" for event in anthropic(text_block(x), reason="end_turn")]
        replies = json_lines(run("convert", "--whole", stdin=jsonl(events)).stdout)
        self.assertEqual([reply["content"][0]["text"] for reply in replies], ["a", "b"])

    def test_damage_never_looks_whole(self):
        sound = anthropic(call_block("c", '{"a":1}'))
        error = {"type": "error", "error": {"type": "overloaded_error", "message": "Busy"}}
        for events, cause in [
            (sound[:-1], "stops short"),
            ([*sound[:-2], error], "Busy"),
            (anthropic(call_block("c", '{"a":')), "would hide that"),
            (anthropic(call_block("c", "[1]")), "would hide that"),
            (sound[:1] + sound[4:], "is broken"),
        ]:
            self.assertIn(cause, self.whole(events, status=1)["error"]["message"])
        cut = self.whole(anthropic(call_block("c", '{"a":'), reason="max_tokens"), status=1)
        (call,) = json_lines(run("calls", stdin=json.dumps(cut)).stdout)
        self.assertEqual(call["status"], "truncated")


if __name__ == "__main__":
    unittest.main()
