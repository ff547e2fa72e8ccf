"""Plain text that fits the terminal: rows in columns, and wrapped prose."""

import shutil
import sys
from collections.abc import Sequence

from codex_review.text import one_line

_UNLIMITED = 10_000
_NARROWEST_TEXT = 16


def table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """The last column holds free text. On a terminal too narrow for columns, each cell gets a line."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    cells = [[Text(one_line(str(cell), 200)) for cell in row] for row in rows]
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else _UNLIMITED
    widths = [max(len(heading), *(row[n].cell_len for row in cells)) for n, heading in enumerate(headings[:-1])]
    grid = Table.grid(padding=(0, 2))
    if sum(widths) + 2 * len(widths) + _NARROWEST_TEXT <= width:
        for column_width in widths:
            grid.add_column(width=column_width)
        for row in ([Text(heading) for heading in headings], *cells):
            grid.add_row(*row)
    else:
        grid.add_column(no_wrap=True)
        grid.add_column(overflow="fold")
        for row in cells:
            for heading, cell in zip(headings, row, strict=True):
                grid.add_row(heading.lower(), cell)
            grid.add_row()
    console = Console(width=width, color_system=None)
    with console.capture() as printed:
        console.print(grid)
    return "\n".join(line.rstrip() for line in printed.get().rstrip().split("\n"))


def wrapped(text: str) -> str:
    from textwrap import fill

    columns = shutil.get_terminal_size().columns
    lines = []
    for line in text.split("\n"):
        is_command = line.startswith("  ") and "codex-" in line
        if not is_command:
            line = fill(line, columns, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
        lines.append(line)
    return "\n".join(lines)
