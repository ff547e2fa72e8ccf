"""The words that the Markdown and the HTML report have in common. All of it is plain text."""

from codex_review.commands.reporting import Listed, Report
from codex_review.commands.tasks import Stage, Task
from codex_review.findings.standing import Standing
from codex_review.model import commands
from codex_review.model.finding import Event
from codex_review.model.record import Round
from codex_review.model.session import Tokens
from codex_review.text import count, one_line, some
from codex_review.views import coverage, proofs, wording

_MOST_DIFFERENCES = 10
_MOST_IN_A_TITLE = 2


def headline(report: Report) -> str:
    """It has the word APPROVED only where `check` passes."""
    blockers = len(report.standing_as(Standing.BLOCKING))
    if report.cycle.once:
        return f"SINGLE REVIEW, with {count(blockers, 'blocker') if blockers else 'no blocker'}"
    if report.outcome != "APPROVED":
        return f"{report.outcome}, with {count(blockers, 'blocker')}" if blockers else report.outcome
    if report.coverage is None:
        return "PAST REVIEW, passed at the time"
    kinds = {credit.approval.kind for credit in report.credits}
    if kinds == {"accepted"}:
        return "ACCEPTED without review"
    parts = ["APPROVED"]
    if waivers := len(report.standing_as(Standing.WAIVED)):
        parts.append(f"with {count(waivers, 'waiver')}")
    if "accepted" in kinds:
        parts.append("in part without review")
    if wording.has_a_weaker_review(report.credits):
        parts.append("after a weaker review")
    return ", ".join(parts)


def title(report: Report) -> str:
    labels = [task.cycle.task_description for task in report.tasks if task.cycle.task_description]
    if len(labels) > _MOST_IN_A_TITLE:
        return f"{labels[0]}, and {len(labels) - 1} more tasks"
    return "; ".join(labels) or report.branch


def content(report: Report) -> str:
    """What the report is about."""
    parts = []
    if report.commit and report.coverage is None:
        parts.append(f"Reviewed when HEAD was {report.commit[:12]}")
    elif report.commit:
        parts.append(f"Commit {report.commit[:12]}")
        if report.has_uncommitted_work:
            parts[0] += " plus uncommitted changes"
    if size := report.size:
        parts.append(f"{count(size.files, 'file')}, +{size.added:,} -{size.removed:,} lines")
        if found := report.coverage:
            parts[-1] += f" against {found.point.target or found.point.commit[:12] or 'no commit'}"
    return ": ".join(parts)


def rounds_of(report: Report) -> list[Round]:
    return [done for task in report.tasks for done in task.cycle.rounds]


def reviewers(report: Report) -> str:
    approvals = [approval for task in report.tasks for approval in task.cycle.approvals]
    named = [wording.reviewer(done.reviewer, done.model) for done in rounds_of(report)]
    named += [wording.reviewer(approval.reviewer, approval.model) for approval in approvals]
    return " and ".join(dict.fromkeys(named))


def effort(report: Report) -> str:
    """Who reviewed, and what it took."""
    rounds, cycles = rounds_of(report), [task.cycle for task in report.tasks]
    if not reviewers(report):
        return "No round has given a verdict"
    line = f"Reviewed by {reviewers(report)}"
    if len(cycles) > 1:
        line += f", for {len(cycles)} tasks"
    if not rounds:
        return line
    spent = wording.spending(sum(each.seconds for each in cycles), sum((each.tokens for each in cycles), Tokens()))
    if any(task.directory is None for task in report.tasks):
        return f"{line}. Still on record: {count(len(rounds), 'round')} ({spent})"
    return f"{line} in {count(len(rounds), 'round')} ({spent})"


def caution(report: Report) -> tuple[str, list[str]]:
    """What to know before trusting the rest, and its details."""
    found = report.coverage
    if report.cycle.once:
        return "A single review approves nothing.", []
    if found is None:
        return "This is a past cycle. It says nothing about the branch as it is now.", []
    if found.covered:
        return ("" if report.outcome == "APPROVED" else "The approvals below cover the present work."), []
    if not (report.credits or report.outcome == "OUTDATED"):
        return "No code approval covers this work.", []
    reasons = coverage.differences(found)
    if len(reasons) > _MOST_DIFFERENCES:
        reasons = [*reasons[:_MOST_DIFFERENCES], f"and {len(reasons) - _MOST_DIFFERENCES:,} more"]
    return "The approval does not cover the present work.", reasons


def limits(report: Report) -> list[str]:
    """What the review does not vouch for, other than its findings."""
    lines = []
    approvals = [credit.approval for credit in report.credits]
    for approval in approvals:
        if approval.kind == "accepted":
            lines.append(f"Accepted without review: {wording.files_of(approval)}. Reason: {one_line(approval.reason)}")
    lines += [f"Approved in {weaker}" for each in approvals if (weaker := wording.weakness(each.sandbox))]
    failed = [each.check for each in approvals if each.check and not each.check.passed]
    lines += [f"Approved although the check {proofs.check_outcome(check)}" for check in failed]
    if any(credit.older_base for credit in report.credits):
        lines.append(
            f"Approved on an older base: no reviewer has seen it on this one. {commands.CHECK} --exact refuses it."
        )
    if report.unreviewed_before:
        lines.append(f"Not examined: {count(report.unreviewed_before, 'unreviewed commit')} before this work.")
    changes = [approval.change for approval in approvals if approval.kind != "accepted"]
    rounds = [task.cycle.rounds[number - 1] for task in report.tasks for number in relied_on(report, task)]
    if not report.cycle.closed or report.cycle.once:
        rounds += report.cycle.rounds[-1:]
    for change in changes + [each.change for each in rounds if each.change]:
        lines += wording.limits(change)
        if change.paths:
            lines.append(f"A round was narrowed to {some(change.paths)}")
    for done in rounds:
        lines += [f"Not verified: {one_line(each, 600)}" for each in done.unverified]
        lines += [one_line(each, 600) for each in done.notices] + wording.failed_passes(done)
        if done.question:
            lines.append(f"The reviewer asks: {one_line(done.question, 1000)}")
    fixed = [each for each in report.findings if proofs.is_fixed_over_its_proof(each.finding)]
    lines += [f"{each.name} is ruled fixed, but its proof still fails." for each in fixed]
    return list(dict.fromkeys(lines))


def relied_on(report: Report, task: Task) -> list[int]:
    """The numbers of a task's rounds that gave one of the report's approvals."""
    approvals = [credit.approval for credit in report.credits if credit.approval.cycle == task.cycle.id]
    return [approval.round for approval in approvals if 0 < approval.round <= len(task.cycle.rounds)]


def stage_of(task: Task, event: Event) -> Stage | None:
    return task.stages[event.round - 1] if 0 < event.round <= len(task.stages) else None


def checks(done: Round) -> list[str]:
    """What the reviewer had, and what it says that it did."""
    lines = [f"Sandbox: {done.sandbox}"] if done.sandbox else []
    return [
        *lines,
        *wording.check_lines(done),
        *wording.rule_lines(done),
        *wording.ran_lines(done, 100, 2000),
        *wording.remarks(done, 100, 2000),
    ]


def marks(listed: Listed) -> list[str]:
    found = wording.marks(listed.present, in_a_report=True)
    if listed.finding.phase == "plan":
        found.insert(0, "on the plan")
    if listed.standing is Standing.BLOCKING and listed.finding.status == "fixed":
        found.append("its fix has been undone")
    return found
