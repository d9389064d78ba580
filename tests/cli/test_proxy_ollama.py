"""A chat on the official `ollama` package, recorded from a real Ollama and replayed without it."""

import shutil
import unittest

from harness import ROOT, Case, run, skip_suite
from test_task_ollama import OLLAMA, ollama_server

INTEROP = ROOT / "tests" / "interop"
APP = """
import { Ollama } from "ollama";

const client = new Ollama({ host: process.env.OLLAMA_HOST });
const messages = [];
console.log((await client.list()).models[0].name);
for (const content of ["Hello", "Go on"]) {
  const reply = { role: "assistant", content: "" };
  const options = { num_predict: 12, num_ctx: 256 };
  messages.push({ role: "user", content });
  for await (const part of await client.chat({ model: "tiny", messages, options, stream: true })) {
    reply.content += part.message.content;
    if (part.done) console.log(part.eval_count, part.total_duration, JSON.stringify(reply));
  }
  messages.push(reply);
}
"""


class RealServer(Case):
    def chat(self, *words, **env):
        app = shutil.which("node"), "--input-type=module", "-e", APP
        done = run(
            "proxy",
            "--tapes",
            self.folder / "tapes",
            *words,
            "--",
            *app,
            env=env,
            cwd=INTEROP,
            timeout=600,
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def test_a_chat_replays_once_the_server_is_gone(self):
        with ollama_server(self.folder) as address:
            live = self.chat("--lint", "--upstream", f"http://{address}")
        self.assertRegex(live, rb"^tiny:latest\n(\d+ \d+ \{.*\}\n){2}$")
        self.assertEqual(self.chat("--mode", "replay", "--strict"), live)


if __name__ == "__main__":
    if not OLLAMA.exists() or not (INTEROP / "node_modules").exists():
        skip_suite("needs Ollama and the npm packages, which tools/dev test installs")
    unittest.main()
