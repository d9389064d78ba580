"""The source keeps the shape that docs/architecture.md describes."""

import re
import unittest

from harness import BUILD, ROOT, run

PAGE = (ROOT / "docs/architecture.md").read_text()
OBJECTS = BUILD / "lib/CMakeFiles/agentwire-objects.dir"
# The clients of particular servers, with their headers and commands.
CLIENTS = re.compile(r"lib/http/|.*/(ask|task\w*|routes)\.[ch]$")
# Lists of tools are read by their shape, whoever wrote them.
TOOL_LISTS = re.compile(r".*/(tool_list\.c|tools\.h)$")


def object_graph():
    """For each source of the library, the sources whose symbols it uses."""
    sources = {str(path.relative_to(ROOT / "lib")) for path in ROOT.glob("lib/**/*.c")}
    graph = {name: set() for name in sources if not name.startswith("http/")}
    listed = run("-gPA", *(f"{name}.o" for name in graph), program="nm", cwd=OBJECTS)
    rows = re.findall(r"^(\S+)\.o: (\S+) (\S)", listed.stdout.decode(), re.MULTILINE)
    home = {symbol: name for name, symbol, kind in rows if kind != "U"}
    for name, symbol, kind in rows:
        if kind == "U" and symbol in home:
            graph[name].add(home[symbol])
    return graph


def dialect_pattern():
    names = re.findall(r"^DIALECT\((\w+)\)", (ROOT / "lib/dialect/table.def").read_text(), re.M)
    # "conversation" and "script" are also plain words, and "Pi" in quotes is a class of Unicode.
    words = {name.removesuffix("_chat").removesuffix("_responses") for name in names}
    spellings = "|".join(word.replace("_", "[-_]?") for word in words - {"conversation", "script"})
    return re.compile(rf'(?<![A-Za-z])(?!Pi")(?i:{spellings})(?![A-Za-z])')


class Architecture(unittest.TestCase):
    maxDiff = None

    def test_includes_point_one_way(self):
        for top in "lib", "tools":
            table = re.findall(rf"^\| (`{top}/.*?) \|", PAGE, re.MULTILINE)
            row = {name: i for i, cell in enumerate(table) for name in re.findall(r"/(\w+)", cell)}
            for source in ROOT.glob(f"{top}/*/**/*.[ch]"):
                own = source.relative_to(ROOT).parts[1]
                for other in re.findall(r'#include "([\w.]+)/', source.read_text()):
                    self.assertTrue(other == own or row[other] < row[own], f"{source}: {other}")

    def test_only_its_own_folder_names_a_dialect(self):
        pattern = dialect_pattern()
        self.assertTrue(all(map(pattern.search, ["is_ag_ui", "AG-UI", '"pi"', "as Pi does"])))
        sources = [*ROOT.glob("lib/**/*.[ch]"), *ROOT.glob("lib/**/*.def")]
        found = [
            f"{name}:{number}: {line.strip()}"
            for source in [*sources, *ROOT.glob("tools/**/*.[ch]")]
            if not (name := str(source.relative_to(ROOT))).startswith("lib/dialect/")
            and not CLIENTS.match(name)
            and not TOOL_LISTS.match(name)
            for number, line in enumerate(source.read_text().splitlines(), 1)
            if pattern.search(line.replace("*ag_ui_severity", ""))  # A public name that stays.
        ]
        self.assertEqual(found, [])

    def test_reading_links_no_linter_writer_or_mutator(self):
        graph = object_graph()
        linked, wanted = set(), {"read/reader.c", "read/options.c"}
        while wanted:
            linked |= wanted
            wanted = {other for name in wanted for other in graph[name]} - linked
        self.assertIn("dialect/gemini/decode.c", linked)
        unwanted = r"(lint|write|mutate|replay|conversation)/|.*/(encode\w*|fold\w*)\.c"
        self.assertEqual([name for name in linked if re.match(unwanted, name)], [])

    def test_the_assemblers_files_call_one_way(self):
        graph = {k: v for k, v in object_graph().items() if k.startswith("assemble/")}
        while leaves := [name for name, used in graph.items() if not used & graph.keys()]:
            graph = {name: used for name, used in graph.items() if name not in leaves}
        self.assertEqual(graph, {})


if __name__ == "__main__":
    unittest.main()
