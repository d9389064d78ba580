"""Runs the commands, compiles the code and follows the links that the README and docs/ show."""

import os
import re
import shlex
import shutil
import unittest

from harness import BUILD, EXAMPLES, ROOT, Case, jsonl, run
from network import replaying

PAGES = {page: page.read_text() for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
CALL = re.compile(r"(?:^|\s)agentwire ([a-z]+)\b(.*)")
URL = re.compile(r"https?://\S+")
NEEDS_A_SERVER = re.compile(r"https?://|--listen|--sshloginfile|agentwire (ask|task) ")

# What the C fragments take for granted.
HEADERS = """
agentwire.h agentwire/ask.h agentwire/http.h agentwire/task.h
inttypes.h stdio.h stdlib.h sys/socket.h unistd.h
"""
VARIABLES = """
aw_chat *chat; aw_reader *reader; aw_writer *writer; aw_schema *schema; aw_error error;
aw_status status; const aw_call *call; const aw_event *event; aw_str bytes, piece, stream;
const char *url, *prompt, *bearer, *json; char message[256]; int fd, client, consumer;
"""
FUNCTIONS = {
    "handle": "void handle(const aw_event *);",
    "store": "void store(const char *, const aw_value *);",
    "report": "int report(const aw_error *);",
    "consume": "aw_bytes_handler consume;",
    "check_my_consumer": "void check_my_consumer(aw_str, aw_str);",
}


def blocks(*languages):
    for page, text in PAGES.items():
        for language, body in FENCE.findall(text):
            if language in languages:
                yield page.name, body


def prose(text):
    return FENCE.sub("", text)


def command_lines():
    """Each whole line of shell that has the command, in the order of its page."""
    for page, body in blocks("sh"):
        for line in re.sub(r"\\\n|(?<=\|)\n", " ", body).splitlines():
            if CALL.search(line):
                yield page, line
    for page, text in PAGES.items():
        for line in re.findall(r"For example: `(agentwire .*)`", text):
            yield page.name, line


def as_program(fragment):
    if "#include" in fragment:
        return fragment
    function = re.compile(r"^static .*?^}$", re.MULTILINE | re.DOTALL)
    defined = "\n".join(function.findall(fragment))
    lines = [f"#include <{header}>" for header in HEADERS.split()] + [VARIABLES]
    lines += [text for name, text in FUNCTIONS.items() if f"static void {name}(" not in defined]
    lines += [defined, "int main(void) {", function.sub("", fragment), "}"]
    return "\n".join(lines)


def anchors(text):
    titles = re.findall(r"^#+ (.*)", prose(text), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


class Commands(Case):
    def enter_fresh_folder(self):
        """Has the samples, also under the names that the docs use for a reader's own files."""
        self.setUp()
        for folder in ["docs/examples", "schemas"]:
            shutil.copytree(ROOT / folder, self.folder / folder)
        (self.folder / "archive").mkdir()
        stream = (EXAMPLES / "triage.sse").read_text()
        for name in ["run.sse", "archive/a.sse", "archive/b.sse"]:
            self.write(name, stream)
        self.write("run.jsonl", stream.replace("data: ", "").replace("\n\n", "\n"))
        self.write("weather.jsonl", (EXAMPLES / "weather.jsonl").read_text())
        self.write("tools.json", (EXAMPLES / "tools.json").read_text())
        self.write("triage.json", (EXAMPLES / "triage.schema.json").read_text())
        answer = '{"category":"bug","priority":1,"summary":"x"}'
        self.write("answers.jsonl", answer)

        tool = {"name": "submit_result", "call": {"id": "c", "arguments": answer}}
        span = {"trace_id": "t", "start_time": "0", "attributes": {"gen_ai": {"tool": tool}}}
        self.write("conversation.json", jsonl([{"items": [span]}]))
        kinds = ["session_start", "run_start", "run_end", "session_end"]
        self.write("turn.txt", jsonl({"version": 1, "type": k, "success": True} for k in kinds))
        self.write("request.json", (EXAMPLES / "weather-request.json").read_text())
        self.write("reply.sse", (EXAMPLES / "weather.sse").read_text())
        self.write("expected.jsonl", run("calls", stdin=stream).stdout)
        shutil.copytree(self.folder / "archive", self.folder / "logs")
        seeds = ROOT / "fuzz/seeds/dialects"
        (self.folder / ".codex/sessions").mkdir(parents=True)
        shutil.copy(seeds / "codex-rollout.jsonl", self.folder / ".codex/sessions")
        for name, words in [
            ("claude", f"cat {shlex.quote(str(seeds / 'claude-code.jsonl'))}"),
            ("codex", f"cat {shlex.quote(str(seeds / 'codex.jsonl'))}"),
            ("niminal", "cat turn.txt"),
            ("agent", "cat turn.txt"),
            ("introspection", "cat conversation.json"),
            ("consumer", "cat"),
            *((name, "true") for name in ["npm", "node", "pytest"]),
            ("python3", "exec agentwire calls"),
        ]:
            self.write(name, f"#!/bin/sh\n{words}\n").chmod(0o755)

    def shell(self, line):
        env = os.environ | {"PATH": f"{BUILD.resolve()}:{self.folder}:{os.environ['PATH']}"}
        env["HOME"] = str(self.folder)  # No example may reach a real agent's logs.
        env |= {
            "AWS_ACCESS_KEY_ID": "none",
            "AWS_SECRET_ACCESS_KEY": "none",
            "AWS_SESSION_TOKEN": "",
        }
        env["CI"] = "true"  # The proxy then opens no connection.
        words = ["-o", "pipefail", "-c", f"exec 2>&1; {line}"]
        done = run(*words, program="bash", cwd=self.folder, env=env)
        return done.returncode, done.stdout.decode()

    def test_commands_succeed(self):
        lines = [pair for pair in command_lines() if not NEEDS_A_SERVER.search(pair[1])]
        if not (BUILD / "agentwire-net").exists():
            lines = [pair for pair in lines if "agentwire proxy" not in pair[1]]
        self.assertGreater(len(lines), 20)
        last_page = None
        for page, line in lines:
            if page != last_page:
                self.enter_fresh_folder()
            last_page = page
            for name in re.findall(r"record -o (\S+)", line):
                (self.folder / name).unlink(missing_ok=True)
            with self.subTest(page=page, line=line):
                status, output = self.shell(line)
                # The second sample has a call that is invalid.
                self.assertEqual(status, 1 if "triage-retry.sse" in line else 0, output)

    @unittest.skipUnless((BUILD / "agentwire-net").exists(), "the build has no network")
    def test_commands_succeed_with_a_replay_as_their_server(self):
        clients = [line for _, line in command_lines() if URL.search(line)]
        servers = [line for _, line in command_lines() if "--listen" in line]
        self.assertTrue(clients and servers)
        with replaying("--speed", "0", EXAMPLES / "triage.sse") as (url, _):
            for line in clients:
                self.enter_fresh_folder()
                self.write("request.json", "{}")
                (self.folder / "run.jsonl").unlink()
                secrets = [f"{name}=secret" for name in re.findall(r"-env (\w+)", line)]
                status, output = self.shell(" ".join([*secrets, URL.sub(url, line)]))
                self.assertEqual(status, 0, f"{line}\n{output}")
        self.enter_fresh_folder()
        for line in servers:
            *options, name = shlex.split(re.sub(r".* --listen \S+| &$", "", line), comments=True)
            with replaying(*options, self.folder / name) as (url, _):
                asked = "-d", '{"stream":true}', f"{url.rstrip('/')}/v1/messages"
                self.assertIn(b'"arguments"', run("calls", *asked).stdout, line)

    def test_commands_print_what_is_shown(self):
        self.enter_fresh_folder()
        shown = [part for _, body in blocks("console") for part in f"\n{body}".split("\n$ ")[1:]]
        self.assertGreater(len(shown), 2)
        for part in shown:
            line, _, output = part.partition("\n")
            with self.subTest(line=line):
                self.assertEqual(self.shell(line)[1].rstrip("\n"), output.rstrip("\n"))

    def test_every_option_exists(self):
        lines = [line for _, line in command_lines()]
        for text in PAGES.values():
            lines += re.findall(r"`(agentwire [a-z][^`]*)`", prose(text))
        for line in lines:
            with self.subTest(line=line):
                name, rest = CALL.search(line).groups()
                done = run(name, "--help")
                self.assertEqual(done.returncode, 0)
                known = re.findall(r"^ +(?:(-\w), )?(--[\w-]+)", done.stdout.decode(), re.MULTILINE)
                for word in shlex.split(rest, comments=True):
                    if word in ("--", "|"):
                        break
                    if re.match(r"--?[a-zA-Z]", word):
                        self.assertIn(word.split("=")[0], [n for pair in known for n in pair])


class Text(unittest.TestCase):
    def test_c_compiles(self):
        flags = ["-fsyntax-only", "-Wall", "-Werror", "-Wno-unused", f"-I{ROOT}/lib/include"]
        self.assertTrue(list(blocks("c")))
        for page, body in blocks("c"):
            with self.subTest(page=page, start=body[:60]):
                done = run(*flags, "-xc", "-", program="cc", stdin=as_program(body))
                self.assertEqual(done.returncode, 0, done.stderr.decode())

    def test_the_readme_shows_the_example_as_it_is(self):
        self.assertIn(("README.md", (EXAMPLES / "triage.c").read_text()), list(blocks("c")))

    def test_links_resolve(self):
        for page, text in PAGES.items():
            for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(text)):
                with self.subTest(page=page.name, link=link):
                    path, _, anchor = link.partition("#")
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target.read_text()))


if __name__ == "__main__":
    unittest.main()
