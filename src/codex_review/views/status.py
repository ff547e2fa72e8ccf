"""A branch's status, in words and as data."""

from codex_review.approvals.coverage import Coverage
from codex_review.commands.status import Row, Status
from codex_review.text import count, inert, one_line, some
from codex_review.views import coverage, next_step, wording
from codex_review.views.data import finding_data
from codex_review.views.table import table


def status_text(now: Status, for_a_person: bool) -> str:
    lines = [f"Branch: {one_line(now.branch)}"]
    if row := now.row:
        last = f", last status {one_line(row.last_status)}" if row.last_status else ""
        lines += [
            f"Task: {one_line(row.task)}",
            f"Phase: {one_line(row.phase)} ({row.state}), round {row.iteration}/{row.max_iterations}{last}",
            f"Spent: {wording.spending(row.seconds, row.tokens)}",
        ]
    else:
        lines[0] += " (no cycle)"
    if failure := now.cycle and now.cycle.failure:
        lines.append(f"Last attempt, at a {failure.phase} round: {one_line(failure.cause, 1000)}")
    lines.append(f"Code approval: {_approval(now.coverage)}")
    if now.coverage and now.coverage.covered:
        lines += [f"  {wording.origin(credit)}" for credit in now.coverage.credits[-10:]]
    for title, findings in (("Blocking", now.blocking), ("Open, not blocking", now.other_open), ("Waived", now.waived)):
        if findings:
            lines += [f"{title} ({len(findings)}):", *map(wording.in_brief, findings[:20])]
    words = next_step.for_a_person if for_a_person else next_step.for_an_agent
    return "\n".join([*lines, f"Next: {inert(words(now.action))}"])


def status_data(now: Status) -> dict[str, object]:
    found = now.coverage
    return {
        "branch": now.branch,
        "cycle": now.row,
        "covered": bool(found and found.covered),
        "differences": coverage.differences(found) if found else [],
        "approvals": coverage.approvals_data(found) if found else [],
        "blocking": [finding_data(each) for each in now.blocking],
        "other_open": [finding_data(each) for each in now.other_open],
        "waived": [finding_data(each) for each in now.waived],
        "next": next_step.for_an_agent(now.action),
    }


def branch_table(rows: list[Row]) -> str:
    if not rows:
        return "No branch has a cycle."
    return table(
        ("BRANCH", "STATE", "PHASE", "ROUND", "LAST", "BLOCKERS", "TASK"),
        [
            (r.branch, r.state, r.phase, f"{r.iteration}/{r.max_iterations}", r.last_status or "-", r.blockers, r.task)
            for r in rows
        ],
    )


def _approval(found: Coverage | None) -> str:
    if found is None or not found.credits:
        return "none"
    if found.covered:
        return "covers the working tree"
    reasons = coverage.differences(found)
    state = f"out of date by {count(len(found.uncovered), 'change')}" if found.uncovered else "does not hold"
    return f"{state} ({some(reasons, limit=5)})"
