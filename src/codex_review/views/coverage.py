"""What `check` found, in words and as data."""

from codex_review.approvals.coverage import Approval, Coverage
from codex_review.commands.standing import Standing
from codex_review.git.objects import Change
from codex_review.model import commands
from codex_review.model.finding import Finding
from codex_review.model.step import Step
from codex_review.text import count, file_name, one_line
from codex_review.views import finding, next_step, note
from codex_review.views.data import finding_data, scope_data

_MOST_LISTED = 25


def subject(found: Coverage) -> str:
    return f"commit {found.commit[:12]}" if found.commit else "the working tree"


def vouched_range(found: Coverage) -> str:
    return f"{found.point.commit[:12] or 'no commit'}..{found.commit[:12] if found.commit else 'working tree'}"


def differences(found: Coverage) -> list[str]:
    """Why it is not covered, a line for each reason."""
    lines = [_changed(change) for change in found.uncovered]
    lines += [f"not as approved in HEAD, which was committed since: {file_name(c.path)}" for c in found.uncommitted]
    lines += [f"unreviewed work in another repository: {file_name(path)}" for path in found.nested]
    lines += [f"open blocker: {each.id} {_titled(each)} [{each.severity}]" for each in found.blockers]
    if found.is_inexact:
        lines += [f"approved on an older base: {_task(each.step)}" for each in found.approvals if each.is_carried]
    return lines


def coverage_lines(standing: Standing) -> list[str]:
    found = standing.coverage
    if standing.action is None:
        lines = [f"APPROVED: {vouched_range(found)}", *approval_lines(found)]
        if not found.is_committed:
            lines.append(f"HEAD is not what was approved. Commit the work before you push: `{commands.CHECK} HEAD`.")
        return lines
    lines = [f"NOT APPROVED: {_why_not(found)}", *_indented(differences(found))]
    if found.unreviewed_commits:
        lines.append("They come from these commits:")
        lines += _indented([f"{each.id[:12]} {one_line(each.subject, 100)}" for each in found.unreviewed_commits])
    if standing.action.kind == "review" and found.uncovered and found.approvals:
        lines.append(f"The user can take a change on themselves, with no review: {commands.ACCEPT}")
    return [*lines, f"Next: {next_step.for_claude(standing.action)}"]


def approval_lines(found: Coverage) -> list[str]:
    lines = []
    for approval in found.approvals:
        lines.append(origin(approval))
        if approval.step.kind != "accepted":
            lines += [f"  {line}" for line in note.scope_lines(approval.step.change)]
        lines += [f"  {caveat(each)}" for each in approval.step.caveats]
    if any(each.is_carried for each in found.approvals):
        lines.append(f"No reviewer has seen this work on its present base. `{commands.CHECK} --exact` requires that.")
    if found.unreviewed_before:
        gap = count(found.unreviewed_before, "unreviewed commit")
        lines.append(f"Not examined: {gap} between {found.point.commit[:12]} and the approval before it.")
    return lines


def origin(approval: Approval) -> str:
    """Who gave it, for what, and when."""
    step = approval.step
    reviewer = f"{step.reviewer} ({one_line(step.model, 80)})" if step.model else step.reviewer
    if step.kind == "accepted":
        line = f"Accepted without review by the user at {step.at} ({count(step.change.files, 'file')})"
    elif step.kind == "waived":
        line = f"By the user's waiver, after a review by {reviewer}, for {_task(step)} at {step.at}"
    else:
        line = f"By {reviewer}, for {_task(step)} at {step.at}"
    if approval.is_carried:
        line += ", on an older base"
    return f"{line}: {one_line(step.reason)}" if step.reason else line


def caveat(each: Finding) -> str:
    named = f"{each.id} [{each.severity}] {_titled(each)}"
    if each.status == "waived":
        return f"Waived: {named}: {one_line(each.ruling())}"
    if each.pre_existing:
        return f"Pre-existing: {named}"
    if each.phase == "plan":
        return f"Open on the plan: {named}"
    return f"Demoted: {named}, {'a repeat of a waived finding' if each.repeats_waived else 'raised late'}"


def coverage_data(standing: Standing) -> dict[str, object]:
    found = standing.coverage
    return {
        "covered": found.covered,
        "commit": found.commit,
        "range": vouched_range(found) if found.covered else None,
        "approval": standing.latest and _step_data(standing.latest),
        "approvals": approvals_data(found),
        "differences": differences(found),
        "commits": [each.id for each in found.unreviewed_commits],
        "blockers": [finding_data(each) for each in found.blockers],
        "unreviewed_before": found.unreviewed_before,
        "next": standing.action and next_step.for_claude(standing.action),
    }


def approvals_data(found: Coverage) -> list[dict[str, object]]:
    return [_step_data(each.step) | {"older_base": each.is_carried} for each in found.approvals]


def _step_data(step: Step) -> dict[str, object]:
    return {
        "kind": step.kind,
        "task": step.task,
        "at": step.at,
        "reviewer": step.reviewer,
        "model": step.model,
        "reason": step.reason,
        "scope": scope_data(step.change),
        "waivers": [finding_data(each) for each in step.caveats if each.status == "waived"],
        "open": [finding_data(each) for each in step.caveats if each.status == "open"],
    }


def _why_not(found: Coverage) -> str:
    what = subject(found)
    start = found.point.target or "where the task began"
    if found.is_empty and not found.blockers:
        return f"no code approval covers {what}, which adds nothing to {start}."
    if not found.approvals:
        return f"no code approval covers {what}, which differs from {start} ({found.point.commit[:12] or 'no commit'}):"
    if found.uncovered:
        return f"{what} has changes that no approval covers:"
    return f"{what} has been reviewed, but this stands in the way:"


def _task(step: Step) -> str:
    return "an acceptance" if step.kind == "accepted" else f"the task '{one_line(step.task)}'"


def _titled(each: Finding) -> str:
    title = one_line(each.title, 120)
    return f"{title} ({finding.place(each)})" if each.file else title


def _changed(change: Change) -> str:
    return f"{change.kind}: {file_name(change.path)}"


def _indented(lines: list[str]) -> list[str]:
    listed = [f"  {line[:400]}" for line in lines[:_MOST_LISTED]]
    if len(lines) > len(listed):
        listed.append(f"  and {len(lines) - len(listed):,} more")
    return listed
