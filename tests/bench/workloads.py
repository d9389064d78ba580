#!/usr/bin/env python3
"""Generate the agentwire benchmark inputs.

    workloads.py NAME --mb N --seed S -o FILE   write FILE and FILE.expected.json
    workloads.py --list                         name the workloads
    workloads.py tools                          print the tools file

The same name, size, seed, style and language give the same bytes. A stream is made of
whole turns, so it is at least N * 10^6 bytes and overshoots by a little.

For a stream, FILE.expected.json holds:

    format               the FORMAT to give a driver
    bytes, events        the size of FILE and the number of JSON records in it
    calls                the number of tool calls
    args_sha256          SHA-256 of the argument texts joined by "\\n", in order
                         of completion; an object in a record counts as written
    compact_args_sha256  the same with such objects printed compactly, if that differs
    outputs_sha256       snapshots only: the same over each call's last snapshot

A validate-* workload is a document a line. It comes with FILE.schema.json, and
its expected file counts the "documents" and the "invalid" ones.
"""

import argparse
import json
from pathlib import Path

from generator.catalog import STYLED_FORMATS, WORKLOADS, generate
from generator.output import STYLES
from generator.text import LANGUAGES
from generator.tools import TOOLS


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("name", nargs="?", choices=[*WORKLOADS, "tools"], metavar="NAME")
    parser.add_argument("--list", action="store_true", help="name the workloads")
    parser.add_argument("--mb", type=float, default=32, help="least size in MB (default 32)")
    parser.add_argument("--seed", type=int, default=1, help="random seed (default 1)")
    parser.add_argument("--style", choices=STYLES, default="plain", help="how records are written")
    parser.add_argument("--language", choices=LANGUAGES, default="english", help="of the prose")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="where to write")
    options = parser.parse_args()

    if options.list:
        for name, workload in WORKLOADS.items():
            print(f"{name:<18} {workload.format:<9} {workload.summary}")
    elif options.name == "tools":
        print(json.dumps(TOOLS, indent=2))
    elif options.name is None or options.output is None:
        parser.error("give a workload NAME and -o FILE, or 'tools', or --list")
    elif not 0 < options.mb < float("inf"):
        parser.error("--mb must be a positive number")
    elif options.style != "plain" and WORKLOADS[options.name].format not in STYLED_FORMATS:
        parser.error(f"--style is for these formats: {', '.join(STYLED_FORMATS)}")
    else:
        generate(
            options.name, options.mb, options.seed, options.output, options.style, options.language
        )


if __name__ == "__main__":
    main()
