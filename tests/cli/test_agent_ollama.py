"""A real Ollama server on loopback takes agent.c's second request, on each API that it has."""

import json
import tempfile
import unittest
import urllib.error
import urllib.request
from pathlib import Path

from harness import BUILD, Case, run, skip_suite
from network import serving
from test_task_ollama import OLLAMA, ollama_server

# The model is random. A schema makes it write a call, which the server then finds by this template.
CALL = {"name": "add", "arguments": {"a": 17, "b": 25}}
SCHEMA = {"const": CALL}
TEMPLATE = """{{ range .Tools }}{{ .Function.Name }} {{ end }}{{ range .Messages }}{{ .Content }}
{{- range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
{{- end }}
{{ end }}"""
FORMAT = {"type": "json_schema", "name": "call", "schema": SCHEMA}
FORCED = {
    "ollama": {"format": SCHEMA},
    "openai-chat": {"response_format": {"type": "json_schema", "json_schema": FORMAT}},
    "openai-responses": {"text": {"format": FORMAT}},
}
SHORT = {"max_tokens": 3, "max_output_tokens": 3, "options": {"num_predict": 3}}


class RealServer(Case):
    @classmethod
    def setUpClass(cls):
        home = cls.enterClassContext(tempfile.TemporaryDirectory())
        cls.address = cls.enterClassContext(ollama_server(Path(home)))
        created = {"model": "caller", "from": "tiny", "template": TEMPLATE, "stream": False}
        assert cls.post("/api/create", created)[0] == 200

    @classmethod
    def post(cls, path, body):
        request = urllib.request.Request(f"http://{cls.address}{path}", json.dumps(body).encode())
        try:
            with urllib.request.urlopen(request, timeout=300) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()

    def converse(self, api, first_reply):
        """Returns the second request, and what the server said to it."""
        replies = []

        def respond(request):
            later = {**request.body, **SHORT}
            replies.append(self.post(request.path, later) if replies else first_reply(request))
            return replies[-1]

        with serving(respond) as (url, requests):
            done = run(api, "caller", "Add them.", url, program=BUILD / "agent", timeout=600)
        self.assertEqual(done.returncode, 0, (done.stderr, replies))
        self.assertIn(b"[add: 42]", done.stdout)
        self.assertEqual([status for status, _ in replies], [200, 200])
        return requests[1]

    def test_each_api(self):
        for api, forced in FORCED.items():
            with self.subTest(api):
                self.converse(api, lambda one, more=forced: self.post(one.path, one.body | more))

    def test_the_messages_api_which_takes_no_schema(self):
        reply = run("convert", "--to", "anthropic", stdin=json.dumps(CALL)).stdout.decode()
        self.converse("anthropic", lambda one: (self.post(one.path, one.body | SHORT)[0], reply))

    def test_the_call_and_its_result_reach_the_model(self):
        second = self.converse(
            "ollama", lambda one: self.post(one.path, one.body | FORCED["ollama"])
        )
        _, text = self.post(second.path, {**second.body, "_debug_render_only": True})
        prompt = json.loads(text)["_debug_info"]["rendered_template"]
        self.assertRegex(prompt, r'(?s)Add them.*"name": "add".*17.*25.*42')


if __name__ == "__main__":
    if not OLLAMA.exists():
        skip_suite("needs Ollama, which tools/dev test installs")
    unittest.main()
