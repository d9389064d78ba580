"""The programs that docs/reading.md points to."""

import json
import re
import unittest

from harness import BUILD, EXAMPLES, Case, agui_call, agui_run, run, sse


class SaveContent(Case):
    def save(self, stream, limit="unlimited"):
        script = 'ulimit -d "$1" && exec "$2" "$3"'
        words = ("-c", script, "sh", limit, BUILD / "save_content", self.folder / "out")
        return run(*words, program="sh", stdin=stream)

    def test_50_megabytes_need_less_than_4_of_memory(self):
        content = 'a "line" of é and \U0001f600, and then a long tail of plain text\n' * 900_000
        text = json.dumps({"path": "p", "content": content, "more": {"content": "not this"}})
        deltas = (text[i : i + 4093] for i in range(0, len(text), 4093))
        stream = sse(agui_run(*agui_call("c", "write_file", *deltas)))
        # A sanitizer maps far more than the program uses.
        sanitized = b"__asan_init" in (BUILD / "save_content").read_bytes()
        done = self.save(stream, "unlimited" if sanitized else 4096)
        self.assertEqual(done.returncode, 0, done.stderr)
        saved = (self.folder / "out").read_bytes()
        self.assertGreater(len(saved), 50_000_000)
        self.assertTrue(saved == content.encode())

    def test_unfinished_call_leaves_no_file(self):
        done = self.save(sse(agui_run(*agui_call("c", "write_file", '{"content":"abc"'))))
        self.assertEqual((done.returncode, list(self.folder.iterdir())), (1, []))


class Others(Case):
    def test_the_guide_quotes_print_calls(self):
        quotes = re.findall("```c\n(.*?)```", (EXAMPLES.parent / "reading.md").read_text(), re.S)
        self.assertTrue(quotes)
        for quote in quotes:
            self.assertIn(quote, (EXAMPLES / "print_calls.c").read_text())

    def test_print_calls(self):
        events = agui_run(*agui_call("a", "f", "{"), *agui_call("b", "f", '{"x":1,"y":2}'))
        done = run(program=BUILD / "print_calls", stdin=sse(events))
        self.assertEqual((done.returncode, done.stdout), (0, b"call 1 has 2 arguments\n"))
        self.assertEqual(run(program=BUILD / "print_calls", stdin=sse(events[:-1])).returncode, 1)

    def test_outline_with_yajl(self):
        program = BUILD / "outline_with_yajl"
        call = agui_call("c", "f", '{"a":{"b', '":1},"c":2}')
        done = run(program=program, stdin=sse(agui_run(*call)))
        self.assertEqual((done.returncode, done.stdout), (0, b"a\n  b\nc\n"))
        done = run(program=program, stdin=sse(agui_run(*call)[:3]))
        self.assertEqual((done.returncode, done.stderr), (1, b"the arguments are truncated\n"))

    def test_print_state(self):
        patch = {"type": "STATE_DELTA", "delta": [{"op": "add", "path": "/n", "value": 1}]}
        done = run(program=BUILD / "print_state", stdin=sse(agui_run(patch)))
        self.assertEqual((done.returncode, done.stdout), (0, b'{"n":1}\n'))


if __name__ == "__main__":
    unittest.main()
