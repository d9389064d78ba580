#!/usr/bin/env python3
"""Measure agentwire beside its peers, and print Markdown tables.

`tools/dev bench` builds the programs and then runs this. A row in which any
program fails or gives a wrong answer has no figures, and the exit status is 1.
"""

import argparse
import re
import sys
from pathlib import Path

from comparison.bench import ROOT, Bench
from comparison.race import Failure
from comparison.table import Cells, Table, markdown
from comparison.tables import TABLES


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--mb", type=float, default=32, help="size of each input (default 32)")
    parser.add_argument(
        "--logs-mb", type=float, default=1000, help="size of the folder of logs (default 1000)"
    )
    parser.add_argument("--seed", type=int, default=1, help="random seed (default 1)")
    parser.add_argument(
        "--only", default="", metavar="PATTERN", help="a regular expression to find in TABLE/ROW"
    )
    parser.add_argument("--list", action="store_true", help="name the rows, as TABLE/ROW")
    parser.add_argument("--rounds", type=int, default=3, help="turns of each program (default 3)")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="agentwire's build")
    options = parser.parse_args()
    if not all(0 < mb < float("inf") for mb in (options.mb, options.logs_mb)) or options.rounds < 1:
        parser.error("--mb, --logs-mb and --rounds must be positive numbers")
    try:
        options.tables = select(re.compile(options.only))
    except re.error as error:
        parser.error(f"--only: {error}")
    if not options.tables:
        parser.error("--only matches no row; see --list")
    return options


def select(pattern: re.Pattern[str]) -> list[Table]:
    tables = []
    for table in TABLES:
        names = [name for name in table.rows if pattern.search(f"{table.name}/{name}")]
        if names:
            tables.append(
                Table(table.name, table.caption, {name: table.rows[name] for name in names})
            )
    return tables


def print_table(table: Table, bench: Bench) -> bool:
    """Measure and print a table. Return whether every row succeeded."""
    rows: dict[str, Cells] = {}
    succeeded = True
    for name, measure in table.rows.items():
        try:
            rows[name] = measure(bench)
        except Failure as failure:
            print(f"error: {table.name}/{name}: {failure}", file=sys.stderr)
            rows[f"{name} (failed)"] = {}
            succeeded = False
    print(f"\n### {table.name}\n\n{table.caption}\n\n{markdown(rows)}", flush=True)
    return succeeded


def main() -> int:
    options = parse_options()
    if options.list:
        print("\n".join(f"{table.name}/{row}" for table in options.tables for row in table.rows))
        return 0
    bench = Bench(
        options.mb, options.seed, options.rounds, options.build.resolve(), options.logs_mb
    )
    print(f"Inputs of {bench.megabytes:g} MB, seed {bench.seed}, best of {bench.rounds} rounds.")
    succeeded = [print_table(table, bench) for table in options.tables]
    return 0 if all(succeeded) else 1


if __name__ == "__main__":
    sys.exit(main())
