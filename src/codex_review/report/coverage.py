"""What `check` found, in words and as data."""

from codex_review.approvals.coverage import Approved, Coverage
from codex_review.model import findings as ledger
from codex_review.model.record import Cycle
from codex_review.report import note
from codex_review.report.data import finding_data, scope_data
from codex_review.report.next_step import round_command
from codex_review.text import one_line

_MOST_LISTED = 25


def vouched_range(found: Coverage, approved: Approved) -> str:
    return f"{approved.extent.base_name}..{found.commit[:12] if found.commit else 'working tree'}"


def coverage_lines(found: Coverage, cycle: Cycle | None) -> list[str]:
    what, approved = f"commit {found.commit[:12]}" if found.commit else "the working tree", found.approved
    if approved is None:
        return [f"NOT APPROVED: no code approval covers {what}.", f"Next: {remedy(cycle)}"]
    task = f"the task '{one_line(approved.cycle.task_description)}' at {approved.approval.at}"
    if found.differences:
        listed = [f"  {difference[:300]}" for difference in found.differences[:_MOST_LISTED]]
        more = [f"  and {len(found.differences) - len(listed):,} more"] * (len(found.differences) > len(listed))
        heading = f"NOT APPROVED: {what} differs from what was approved for {task}:"
        return [heading, *listed, *more, f"Next: {remedy(cycle)}"]
    reviewed = approved.cycle.rounds[approved.approval.round - 1]
    lines = [f"APPROVED: {vouched_range(found, approved)}", f"By {reviewed.reviewer}, for {task}"]
    lines += note.scope_lines(approved.extent) + note.failed_passes(reviewed)
    lines += [f"Open on the plan: {note.in_brief(finding)[2:]}" for finding in ledger.blockers(approved.cycle, "plan")]
    if approved.extent.paths and not found.commit:
        lines.append("Uncommitted edits outside those paths are not vouched for.")
    return lines + [
        f"Waived: {finding.id} [{finding.severity}] {one_line(finding.title)}: {one_line(finding.last_word())}"
        for finding in ledger.waived(approved.cycle)
    ]


def remedy(cycle: Cycle | None) -> str:
    first = '`codex-review init "TASK"`, then: ' if cycle is None else "`codex-state reset`, then: " * cycle.closed
    return f"To have it reviewed, run {first}{round_command('code')}"


def coverage_data(found: Coverage, cycle: Cycle | None) -> dict[str, object]:
    approved = found.approved
    return {
        "covered": found.covered,
        "commit": found.commit,
        "range": vouched_range(found, approved) if approved and found.covered else None,
        "approval": approved
        and {
            "task": approved.cycle.task_description,
            "at": approved.approval.at,
            "scope": scope_data(approved.extent),
            "waivers": [finding_data(finding) for finding in ledger.waived(approved.cycle)],
        },
        "differences": found.differences,
        "next": None if found.covered else remedy(cycle),
    }
