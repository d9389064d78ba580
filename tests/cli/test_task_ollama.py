"""`agentwire task`, against a real Ollama server on loopback with a tiny random model."""

import ctypes
import json
import signal
import socket
import subprocess
import tempfile
import time
import unittest
from contextlib import contextmanager
from pathlib import Path

import tiny_gguf
from harness import ROOT, Case, jsonl, run, skip_suite
from network import refusing, serving
from test_task_mcp import call, inner

OLLAMA = ROOT / ".cache" / "ollama" / "bin" / "ollama"
PR_SET_PDEATHSIG = 1
LABELS = {
    "type": "object",
    "properties": {
        "type": {"enum": ["complaint", "question", "praise"]},
        "urgency": {"enum": ["low", "medium", "high"]},
    },
    "required": ["type", "urgency"],
}


def stop_with_parent():
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGTERM)


def wait_for(server, address, log):
    host, port = address.split(":")
    while server.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex((host, int(port))) == 0:
                return
        time.sleep(0.05)
    raise RuntimeError(f"Ollama did not start:\n{log.read_text()}")


@contextmanager
def ollama_server(home):
    """Its proxy is a server of ours that refuses everything, and must never be asked."""
    with refusing() as free:
        address = free.removeprefix("http://")
    log = home / "log"
    with serving(lambda _: (403, "")) as (proxy, attempts), log.open("w") as output:
        env = {"HOME": str(home), "OLLAMA_HOST": address, "OLLAMA_NO_CLOUD": "1"}
        env |= {"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy}
        options = {"env": env, "cwd": home, "stdout": output, "stderr": output}
        server = subprocess.Popen([OLLAMA, "serve"], preexec_fn=stop_with_parent, **options)
        try:
            wait_for(server, address, log)
            tiny_gguf.main(home / "tiny.gguf")
            # Its threads spin while they wait for each other, which crawls on a busy machine.
            (home / "Modelfile").write_text("FROM ./tiny.gguf\nPARAMETER num_thread 1\n")
            subprocess.run([OLLAMA, "create", "tiny"], check=True, timeout=120, **options)
            yield address
        finally:
            server.terminate()
            try:
                server.wait(30)
            finally:
                server.kill()
    assert not attempts, f"Ollama tried to reach {[attempt.path for attempt in attempts]}"


class RealServer(Case):
    @classmethod
    def setUpClass(cls):
        home = cls.enterClassContext(tempfile.TemporaryDirectory())
        cls.address = cls.enterClassContext(ollama_server(Path(home)))

    def task(self, kind, text, schema, model="tiny"):
        words = "--kind", kind, "--instruction", "Label it.", "--text", text, "--model", model
        more = "--num-ctx", "2048", "--schema", self.write("schema.json", json.dumps(schema))
        done = run("task", *words, *more, env={"OLLAMA_HOST": self.address}, timeout=600)
        output = json.loads(done.stdout)
        self.assertEqual(done.returncode, int("error" in output), output)
        return output

    def assert_labels(self, output):
        self.assertIn("result", output)
        for key, allowed in LABELS["properties"].items():
            self.assertIn(output["result"][key], allowed["enum"])

    def test_an_answer_follows_its_schema(self):
        output = self.task("classify", "The delivery was late again.", LABELS)
        self.assert_labels(output)
        self.assertEqual((output["chunks"], output["reduceRounds"]), (1, 0))
        self.assertGreater(min(output["promptTokens"], output["outputTokens"]), 20)

    def test_a_long_input_is_read_whole(self):
        text = "The delivery was late again.\n" * 150
        output = self.task("extract", text, LABELS)
        self.assert_labels(output)
        self.assertGreater(output["chunks"], 3)
        self.assertGreater(output["promptTokens"], len(text))  # This model takes a token a byte.

    def test_what_only_the_server_finds_too_long_is_split_or_refused(self):
        text = "語" * 1000  # Guessed at 556 tokens, and really 3,000.
        self.assertEqual(self.task("classify", text, LABELS).get("error"), "input_too_large")
        output = self.task("extract", text, LABELS)
        self.assert_labels(output)
        self.assertGreater(output["promptTokens"], 3000)

    def test_an_agent_gets_the_same_over_mcp(self):
        words = "task", "--mcp", "--model", "tiny", "--num-ctx", "2048"
        asked = call(1, kind="classify", text="The delivery was late again.", jsonSchema=LABELS)
        done = run(*words, stdin=jsonl([asked]), env={"OLLAMA_HOST": self.address}, timeout=600)
        self.assert_labels(inner(json.loads(done.stdout)))

    def test_an_unknown_model_is_named(self):
        output = self.task("free", "Hello", LABELS, model="nope")
        self.assertEqual(output["error"], "backend_refused")
        self.assertIn("model 'nope' not found", output["message"])

    def test_a_cut_answer_is_a_failure(self):
        output = self.task("free", "Hello", {"const": "abcdefghij" * 100})
        self.assertEqual(output["error"], "unparsable_output")
        self.assertIn("cut at the token limit", output["message"])

    def test_what_the_sampler_does_not_enforce_is_caught(self):
        labels = {"type": "array", "items": {"enum": [1, 3, 5], "multipleOf": 2}, "minItems": 20}
        for _ in range(5):
            self.assertEqual(self.task("free", "Hello", labels).get("error"), "schema_violation")
        self.assert_labels(self.task("classify", "It still answers.", LABELS))


if __name__ == "__main__":
    if not OLLAMA.exists():
        skip_suite("needs Ollama, which tools/dev test installs from conda-forge with micromamba")
    unittest.main()
