"""A cycle as Markdown for a pull request."""

import re

from codex_review.model import verdict
from codex_review.model.finding import Finding
from codex_review.report import finding as words
from codex_review.report import note
from codex_review.report.cycle_data import changed_since
from codex_review.text import count, one_line, some
from codex_review.workflow.records import Record

# GitHub takes 65,536 characters in a description, and the author needs some.
_ROOM = 55_000


def markdown(record: Record) -> str:
    cycle, code_round = record.cycle, record.cycle.last_round("code")
    reviewers = " and ".join(dict.fromkeys(each.reviewer for each in cycle.rounds)) or "nobody yet"
    blocked = f", with {count(len(blockers), 'blocker')}" if (blockers := verdict.all_blockers(cycle)) else ""
    spent = note.spending(cycle.seconds, cycle.tokens)
    lines = [f"## Review: {_text(record.outcome)}{blocked}", "", f"**Task:** {_text(cycle.task_description)}", ""]
    if record.outcome == "OUTDATED":
        lines += [f"**The approval does not cover the present work.** {_text(some(changed_since(record)), 2000)}", ""]
    lines += [f"Reviewed by {reviewers} in {count(len(cycle.rounds), 'round')} ({spent}).", ""]
    if cycle.rounds:
        lines += [f"> {_text(cycle.rounds[-1].summary, 1500)}", ""]
    if code_round and code_round.change:
        lines += [f"- {_text(line, 2000)}" for line in note.scope_lines(code_round.change)]
        lines += [f"- Reviewed tree: `{code_round.change.tree[:12]}`", ""]
    for title, findings in verdict.by_standing(cycle).items():
        if findings:
            lines += [f"### {title}", "", *map(_finding, findings), ""]
    lines += ["### Rounds", "", "| Round | Verdict | Blocking | Time and tokens |", "|---|---|---|---|"]
    lines += [
        f"| {r.phase} {r.iteration} | {_text(r.verdict)} | {_text(', '.join(r.blockers))} "
        f"| {note.spending(r.seconds, r.tokens)} |"
        for r in cycle.rounds
    ]
    for deep in (each for each in cycle.rounds if each.passes):
        rows = [*note.pass_lines(deep), *note.candidates(deep)]
        lines += ["", f"### Deep review of the {deep.phase}", "", *(f"- {_text(row)}" for row in rows)]
    whole = "\n".join(lines)
    if len(whole) <= _ROOM:
        return whole
    return whole[:_ROOM].rpartition("\n")[0] + "\n\nCut to fit. `codex-review report --format html` has the rest."


def _finding(finding: Finding) -> str:
    marks = "".join(f" ({_text(mark)})" for mark in words.marks(finding) if finding.status == "open")
    where = f" · {_text(words.place(finding))}" if finding.file else ""
    why = f"{finding.scenario} Fix: {finding.fix}" if finding.status == "open" else finding.ruling()
    return f"- **{_text(finding.id)}** {finding.severity}: {_text(finding.title)}{where}{marks}<br>{_text(why, 1200)}"


def _text(text: str, limit: int = 600) -> str:
    """No markup, and nothing that a forge would turn into a link, a mention or a closed issue."""
    escaped = re.sub(r"[\\`*_\[\]<>|~&!$#]", r"\\\g<0>", one_line(text, limit))
    escaped = re.sub(r"(?i)(@(?=\w)|#(?=\d)|:(?=//)|\bwww(?=\.)|\bGH(?=-\d))", "\\1\u200b", escaped)
    return re.sub(r"^(\d*)([-+.)=])", r"\1\\\2", escaped)
