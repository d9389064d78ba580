"""Which tool a call is of, and what comes of one that no list offers."""

import json
import unittest

from harness import Case, agui_call, agui_run, json_lines, run, sse

CITY = {"type": "object", "required": ["city"]}
WEATHER = {"name": "get_weather", "parameters": CITY}
CHAT = {"model": "m", "messages": [], "tools": [{"type": "function", "function": WEATHER}]}
RESPONSES = {"model": "m", "input": [], "tools": [{"type": "function", **WEATHER}]}
GEMINI = {"contents": [], "tools": [{"functionDeclarations": [WEATHER]}]}
SPEC = {"toolSpec": {"name": "get_weather", "inputSchema": {"json": CITY}}}
CONVERSE = {"messages": [], "toolConfig": {"tools": [SPEC, {"cachePoint": {"type": "default"}}]}}
AG_UI = {"threadId": "t", "runId": "r", "messages": [], "tools": [WEATHER]}
FORECAST = {"name": "forecast", "parameters": CITY}


def stream(name, arguments='{"city":"Oslo"}', carried=None):
    records = agui_run(*agui_call("c", name, arguments))
    if carried:
        records[0]["input"] = {"tools": carried}
    return sse(records)


def offering(request, *tools):
    return {**request, "tools": [*request["tools"], *tools]}


class ToolLists(Case):
    def call(self, text, *lists, options=()):
        words = []
        for number, listed in enumerate(lists):
            words += ["--tools", self.write(f"{number}.json", json.dumps(listed))]
        self.done = run("calls", *words, *options, stdin=text)
        (line,) = json_lines(self.done.stdout)
        self.assertEqual(self.done.returncode, int(line["status"] == "invalid"))
        return line["status"], line.get("errors", [{}])[0].get("error")

    def test_a_request_lists_all_the_tools(self):
        azure = {key: value for key, value in CHAT.items() if key != "model"}
        searching = offering(RESPONSES, {"type": "web_search"}, {"type": "tool_search"})
        for request in (CHAT, azure, RESPONSES, GEMINI, CONVERSE, searching):
            self.assertEqual(self.call(stream("get_weather", "{}"), request)[0], "invalid")
            self.assertEqual(self.call(stream("get_weather"), request), ("valid", None))
            self.assertEqual(
                self.call(stream("weather_now"), request, [{"name": "zzz"}]),
                ("invalid", 'there is no tool "weather_now"; the nearest is "get_weather"'),
            )

    def test_other_lists_are_open_until_closed(self):
        stored = (
            {**GEMINI, "cachedContent": "cachedContents/1"},
            {**RESPONSES, "prompt": {"id": "pmpt_1"}},
            {**offering(RESPONSES, {"type": "tool_search"}), "previous_response_id": "resp_1"},
        )
        for listed in ([WEATHER], {"result": {"tools": [WEATHER]}}, AG_UI, *stored):
            self.assertEqual(self.call(stream("other"), listed), ("unchecked", None))
            self.assertEqual(self.call(stream("other"), listed, options=["--closed"])[0], "invalid")

    def test_closed_covers_the_list_of_the_stream(self):
        self.assertEqual(
            self.call(stream("forcast", carried=[WEATHER, FORECAST]), options=["--closed"]),
            ("invalid", 'there is no tool "forcast"; the nearest is "forecast"'),
        )

    def test_a_tool_without_a_schema_is_not_made_up(self):
        for request, name in (
            (offering(CHAT, {"type": "bash_20250124", "name": "bash"}), "bash"),
            (offering(CHAT, {"type": "custom", "custom": {"name": "sql"}}), "sql"),
            (offering(RESPONSES, {"type": "apply_patch"}), "apply_patch"),
            (offering(GEMINI, {"computerUse": {}}), "click_at"),
        ):
            self.assertEqual(self.call(stream(name), request), ("unchecked", None))
        carrying = stream("late", carried=[{"name": "late"}])
        self.assertEqual(self.call(carrying, CHAT), ("unchecked", None))

    def test_a_tool_may_come_from_elsewhere(self):
        definition = {"type": "tool_definition", "definition": FORECAST}
        added = {"role": "system", "content": [{"type": "tool_addition", "tool": definition}]}
        found = {"type": "tool_search_output", "tools": [FORECAST]}
        for lists in (
            [CHAT, [FORECAST]],
            [[FORECAST], CHAT],
            [{**CHAT, "messages": [added]}],
            [{**RESPONSES, "input": [found]}],
        ):
            self.assertEqual(self.call(stream("forecast"), *lists), ("valid", None))
        self.assertEqual(self.call(stream("forecast", carried=[FORECAST]), CHAT), ("valid", None))

    def test_a_namesake_in_a_namespace_is_another_tool(self):
        request = offering(RESPONSES, {"type": "namespace", "name": "met", "tools": [FORECAST]})
        self.assertEqual(
            self.call(stream("forecast"), request)[1],
            'there is no tool "forecast"; the nearest is "forecast" in the namespace "met"',
        )

    def test_each_entry_of_a_har_file_has_the_tools_of_its_own_request(self):
        def entry(body):
            sent = {"mimeType": "application/json", "text": json.dumps(body)}
            content = {"mimeType": "text/event-stream", "text": stream("get_weather", "{}")}
            return {
                "request": {"method": "POST", "url": "http://localhost/run", "postData": sent},
                "response": {"status": 200, "content": content},
            }

        loose = {**AG_UI, "tools": [{"name": "get_weather", "parameters": {"type": "object"}}]}
        log = {"version": "1.2", "entries": [entry(body) for body in (AG_UI, {}, loose)]}
        done = run("calls", self.write("a.har", json.dumps({"log": log})))
        statuses = [line["status"] for line in json_lines(done.stdout)]
        self.assertEqual(statuses, ["invalid", "unchecked", "valid"])

    def test_a_broken_schema_spoils_only_its_tool(self):
        tools = [{"name": "bad", "parameters": {"minLength": "x"}}, WEATHER]
        why = "the tool's schema cannot be used: #/minLength: "
        self.assertEqual(self.call(stream("get_weather"), tools), ("valid", None))
        self.assertIn(b'warning: tool "bad"', self.done.stderr)
        for status, error in (
            self.call(stream("bad"), tools),
            self.call(stream("bad", carried=tools)),
        ):
            self.assertEqual((status, error[: len(why)]), ("undecided", why))

    def test_no_formats_reaches_every_schema(self):
        schema = {"properties": {"day": {"format": "date"}}}
        tools = [{"name": "f", "parameters": schema}]
        plain, carrying = (stream("f", '{"day":"soon"}', carried) for carried in (None, tools))
        path = self.write("schema.json", json.dumps(schema))
        for options, status in (([], "invalid"), (["--no-formats"], "valid")):
            self.assertEqual(self.call(plain, tools, options=options)[0], status)
            self.assertEqual(self.call(carrying, options=options)[0], status)
            done = run("result", "--tool", "f", "--schema", path, *options, stdin=plain)
            self.assertEqual(done.returncode, int(status == "invalid"))


if __name__ == "__main__":
    unittest.main()
