"""What `check` found, in words and as data."""

from codex_review.approvals.coverage import Coverage
from codex_review.approvals.credits import Credit
from codex_review.commands.check import Checked
from codex_review.model import commands
from codex_review.text import count, file_name, one_line
from codex_review.views import next_step, wording
from codex_review.views.data import Data, check_data, finding_data, pick, scope_data

_MOST_LISTED = 25
_MOST_IGNORED = 5


def differences(found: Coverage) -> list[str]:
    """Why it is not covered, a line for each reason."""
    lines = []
    for change in found.uncovered:
        lines.append(f"{change.kind}: {file_name(change.path)}")
        if change.path in found.conflicts:
            lines[-1] += " (its approved change met a conflict, and no approval covers the resolution)"
    lines += [f"not as approved in HEAD, which was committed since: {file_name(c.path)}" for c in found.miscommitted]
    lines += [f"unreviewed work in another repository: {file_name(path)}" for path in found.nested]
    lines += map(wording.as_a_secret, found.secrets)
    lines += map(wording.as_a_blocker, found.blockers)
    if found.is_inexact:
        older = [credit.approval for credit in found.credits if credit.older_base]
        lines += [f"approved on an older base: {wording.subject(approval)}" for approval in older]
    return lines


def coverage_lines(checked: Checked) -> list[str]:
    found = checked.coverage
    if checked.action is None:
        weaker = ", after a weaker review" if wording.has_a_weaker_review(found.credits) else ""
        lines = [f"APPROVED: {_vouched_range(found)}{weaker}", *_approval_lines(checked)]
        if not found.is_committed:
            lines.append(f"HEAD is not what was approved. Commit the work before you push: `{commands.CHECK} HEAD`.")
        lines += [f"From the note on {commit[:12]}, which anyone who can push could write." for commit in _notes(found)]
        return lines + _ignored_notes(checked)
    lines = [f"NOT APPROVED: {_why_not(found)}", *_indented(differences(found))]
    if checked.unreviewed_commits:
        lines.append("They come from these commits:")
        lines += _indented([f"{each.id[:12]} {one_line(each.subject, 100)}" for each in checked.unreviewed_commits])
    if checked.action.kind == "review" and found.uncovered and found.credits:
        lines.append(f"The user can take a change on themselves, with no review: {commands.ACCEPT}")
    return [*lines, *_ignored_notes(checked), f"Next: {next_step.for_an_agent(checked.action)}"]


def coverage_data(checked: Checked) -> Data:
    found = checked.coverage
    data: Data = {
        "covered": found.covered,
        "weaker": wording.has_a_weaker_review(found.credits),
        "commit": found.commit,
        "range": _vouched_range(found) if found.covered else None,
        "approval": checked.latest and _approval_data(checked.latest),
        "approvals": approvals_data(found),
        "differences": differences(found),
        "commits": [commit.id for commit in checked.unreviewed_commits],
        "blockers": [finding_data(finding) for finding in found.blockers],
        "unreviewed_before": checked.unreviewed_before,
        "next": checked.action and next_step.for_an_agent(checked.action),
    }
    if checked.notes:
        ignored = [{"commit": commit, "reason": why} for commit, why in checked.notes.ignored.items()]
        data |= {"notes": _notes(found), "ignored_notes": ignored}
    return data


def approvals_data(found: Coverage) -> list[Data]:
    return [_approval_data(credit) | {"older_base": credit.older_base} for credit in found.credits]


def _approval_data(credit: Credit) -> Data:
    return pick(credit.approval, "kind", "task", "at", "reviewer", "model", "sandbox", "reason") | {
        "weaker": bool(wording.weakness(credit.approval.sandbox)),
        "check": check_data(credit.approval.check),
        "scope": scope_data(credit.approval.change),
        "waivers": [finding_data(finding) for finding in credit.caveats if finding.status == "waived"],
        "open": [finding_data(finding) for finding in credit.caveats if finding.status == "open"],
    }


def _approval_lines(checked: Checked) -> list[str]:
    found = checked.coverage
    lines = []
    for credit in found.credits:
        lines.append(wording.origin(credit))
        if credit.approval.kind != "accepted":
            lines += [f"  {line}" for line in wording.scope_lines(credit.approval.change)]
        lines += [f"  {wording.as_a_caveat(finding)}" for finding in credit.caveats]
    if any(credit.older_base for credit in found.credits):
        lines.append(f"No reviewer has seen this work on its present base. `{commands.CHECK} --exact` requires that.")
    if checked.unreviewed_before:
        gap = count(checked.unreviewed_before, "unreviewed commit")
        lines.append(f"Not examined: {gap} between {found.point.commit[:12]} and the approval before it.")
    return lines


def _vouched_range(found: Coverage) -> str:
    return f"{found.point.commit[:12] or 'no commit'}..{found.commit[:12] if found.commit else 'working tree'}"


def _notes(found: Coverage) -> list[str]:
    return list(dict.fromkeys(approval.note for approval in found.match.approvals if approval.note))


def _ignored_notes(checked: Checked) -> list[str]:
    ignored = checked.notes.ignored if checked.notes else {}
    lines = [f"Ignored in the note on {commit[:12]}: {why}" for commit, why in ignored.items()][:_MOST_IGNORED]
    if len(ignored) > _MOST_IGNORED:
        lines.append(f"Also ignored: {count(len(ignored) - _MOST_IGNORED, 'note')}.")
    return lines


def _why_not(found: Coverage) -> str:
    what = f"commit {found.commit[:12]}" if found.commit else "the working tree"
    start = found.point.target or "where the task began"
    if found.is_empty:
        return f"no code approval covers {what}, which adds nothing to {start}."
    if found.secrets and not found.uncovered:
        return f"a push of {what} would publish what the user has not accepted:"
    if not found.credits:
        return f"no code approval covers {what}, which differs from {start} ({found.point.commit[:12] or 'no commit'}):"
    if found.uncovered:
        return f"{what} has changes that no approval covers:"
    return f"{what} has been reviewed, but this stands in the way:"


def _indented(lines: list[str]) -> list[str]:
    listed = [f"  {line[:400]}" for line in lines[:_MOST_LISTED]]
    if len(lines) > len(listed):
        listed.append(f"  and {len(lines) - len(listed):,} more")
    return listed
