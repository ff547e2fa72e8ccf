"""Plain text that fits the terminal: rows in columns, and wrapped prose."""

import shutil
import sys
from collections.abc import Sequence

from codex_review.text import clip, one_line


def table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """The last column holds free text. On a terminal too narrow for columns, each row becomes a paragraph."""
    cells = [list(headings), *([one_line(str(cell), 200) for cell in row] for row in rows)]
    widths = [max(len(row[column]) for row in cells) for column in range(len(headings) - 1)]
    columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else 10_000
    if sum(widths) + 2 * len(widths) + 16 > columns:
        return "\n\n".join(_paragraph(headings, row, columns) for row in cells[1:])
    return "\n".join(clip("  ".join([*map(str.ljust, row[:-1], widths), row[-1]]), columns).rstrip() for row in cells)


def wrapped(text: str) -> str:
    from textwrap import fill

    columns = shutil.get_terminal_size().columns
    return "\n".join(
        line
        if line.startswith("  ") and "codex-" in line
        else fill(line, columns, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
        for line in text.split("\n")
    )


def _paragraph(headings: Sequence[str], row: list[str], columns: int) -> str:
    lines = [clip(f"{row[0]}  {row[-1]}", columns), " "]
    for heading, cell in zip(headings[1:-1], row[1:-1], strict=True):
        fact = f" {heading.lower()}: {cell} "
        if len(lines[-1] + fact) > columns:
            lines.append(" ")
        lines[-1] += fact
    return "\n".join(line.rstrip() for line in lines)
