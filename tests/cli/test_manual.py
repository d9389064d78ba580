"""The manual and the help follow the table of commands."""

import re
import unittest

from harness import ROOT, Case, run


class Manual(Case):
    def test_the_reference_is_current(self):
        page = (ROOT / "docs/command.md").read_text()
        made = run("--generate", "markdown").stdout.decode()
        self.assertEqual(page[page.index("## Reference") :], made, "run: tools/dev docs")

    def test_it_has_every_option_of_every_help(self):
        page = run("--generate", "markdown").stdout.decode()
        commands = re.findall(r"^  (\w+)  ", run("--help").stdout.decode(), re.M)
        self.assertIn("calls", commands)
        for command in commands:
            sections = re.findall(
                rf"^### (?:Options of .*)?\b{command}\b.*\n(?:[^#\n].*\n|\n)*", page, re.M
            )
            listed = re.findall(r"^\| `(?:-\w, )?(--[-\w]+)", "".join(sections), re.M)
            helped = re.findall(
                r"^  (?:-\w,|   ) (--[-\w]+)", run(command, "-h").stdout.decode(), re.M
            )
            self.assertEqual(sorted([*listed, "--help"]), sorted(helped), command)

    def test_an_unknown_kind_is_refused(self):
        self.assertEqual(run("--generate", "fish").returncode, 2)


if __name__ == "__main__":
    unittest.main()
