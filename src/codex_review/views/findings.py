"""The list of `findings`, in words and as data."""

from collections.abc import Sequence

from codex_review.commands.findings import Row
from codex_review.findings.standing import Standing
from codex_review.model import commands
from codex_review.text import count, one_line
from codex_review.views import wording
from codex_review.views.data import Data, finding_data, pick


def findings_lines(rows: Sequence[Row], waived: bool) -> list[str]:
    noun = "waived finding" if waived else "open finding"
    if not rows:
        return [f"There are no {noun}s."]
    lines = [f"{count(len(rows), noun)}, gravest first:"]
    for row in rows:
        lines += [wording.in_brief(row.finding) + _standing(row), f"  From: {_origin(row)}"]
        details = wording.details(row.finding)
        lines += [
            f"  {label}: {one_line(details[label])}"
            for label in ("Waived", "What is left", "Scenario", "Fix")
            if label in details
        ]
    if waived:
        return [*lines, "To take a waiver back:", "  codex-review waive ID --undo"]
    return [
        *lines,
        "To fix one as a task of its own:",
        f"  {commands.INIT}",
        "To accept one:",
        f"  {commands.waive('ID')}",
    ]


def findings_data(rows: Sequence[Row]) -> Data:
    return {"findings": [_row_data(row) for row in rows]}


def _row_data(row: Row) -> Data:
    is_blocking = row.standing is Standing.BLOCKING
    return finding_data(row.finding) | pick(row, "task", "branch", "once") | {"blocking": is_blocking}


def _standing(row: Row) -> str:
    if row.standing is Standing.BLOCKING:
        return " [blocking]"
    return " [pre-existing]" if row.standing is Standing.PRE_EXISTING else ""


def _origin(row: Row) -> str:
    what = "a single review" if row.once else f"the task '{one_line(row.task, 120)}'"
    if row.finding.phase == "plan":
        what = f"the plan of {what}"
    return f"{what}, on {one_line(row.branch)}"
