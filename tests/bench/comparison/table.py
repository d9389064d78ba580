"""Tables whose rows are measured on demand, and their Markdown."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from .bench import Bench

# The text of a row's cells, by column heading.
Cells = dict[str, str]


@dataclass(frozen=True)
class Table:
    name: str
    caption: str
    rows: Mapping[str, Callable[[Bench], Cells]]


def speed_cells(speeds: Mapping[str, float]) -> Cells:
    return {name: f"{speed:,.0f}" for name, speed in speeds.items()}


def ratio(ours: float, theirs: float) -> str:
    return f"{ours / theirs:.2f}x"


def markdown(rows: Mapping[str, Cells]) -> str:
    columns = list(dict.fromkeys(column for cells in rows.values() for column in cells))
    grid = [["Workload", *columns]]
    grid += [[name, *(cells.get(key, "") for key in columns)] for name, cells in rows.items()]
    first, *widths = (max(map(len, column)) for column in zip(*grid, strict=True))
    lines = [[row[0].ljust(first), *map(str.rjust, row[1:], widths)] for row in grid]
    lines.insert(1, ["-" * first, *(":".rjust(width, "-") for width in widths)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
