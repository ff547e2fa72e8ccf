"""The words that the Markdown and the HTML report have in common. All of it is plain text."""

from msgspec.structs import replace

from codex_review.approvals.coverage import Approval
from codex_review.commands.reporting import Listed, Report
from codex_review.commands.tasks import Decision, Stage, Task
from codex_review.model import commands
from codex_review.model.finding import Event, Finding
from codex_review.model.proof import Run
from codex_review.model.record import Round
from codex_review.model.session import Tokens
from codex_review.model.step import Step, real_path
from codex_review.text import count, one_line, some
from codex_review.views import coverage, note
from codex_review.views import finding as words

_MOST_DIFFERENCES = 10
_MOST_IN_A_TITLE = 2
_EVENTS = {
    "raised": "Raised",
    "carried": "Taken over from an earlier review",
    "answered": "The author answered",
    "upheld": "The reviewer upheld it",
    "repeated": "The reviewer raised it again",
    "fixed": "The reviewer ruled it fixed",
    "withdrawn": "The reviewer withdrew it",
    "waived": "The user waived it",
    "reopened": "Reopened",
}


def headline(report: Report) -> str:
    """It has the word APPROVED only where `check` passes."""
    blockers = len(report.standing_as("Blocking"))
    if report.cycle.once:
        return f"SINGLE REVIEW, with {count(blockers, 'blocker') if blockers else 'no blocker'}"
    if report.outcome != "APPROVED":
        return f"{report.outcome}, with {count(blockers, 'blocker')}" if blockers else report.outcome
    if report.coverage is None:
        return "PAST REVIEW, passed at the time"
    kinds = {each.step.kind for each in report.approvals}
    if kinds == {"accepted"}:
        return "ACCEPTED without review"
    parts = ["APPROVED"]
    if waivers := len(report.standing_as("Waived by the user")):
        parts.append(f"with {count(waivers, 'waiver')}")
    if "accepted" in kinds:
        parts.append("in part without review")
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
    steps = [step for task in report.tasks for step in task.cycle.approvals]
    named = [reviewer(each.reviewer, each.model) for each in rounds_of(report)]
    named += [reviewer(each.reviewer, each.model) for each in steps]
    return " and ".join(dict.fromkeys(named))


def reviewer(name: str, model: str) -> str:
    return f"{name} ({one_line(model, 80)})" if model else name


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
    spent = note.spending(sum(each.seconds for each in cycles), sum((each.tokens for each in cycles), Tokens()))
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
    if not (report.approvals or report.outcome == "OUTDATED"):
        return "No code approval covers this work.", []
    reasons = coverage.differences(found)
    if len(reasons) > _MOST_DIFFERENCES:
        reasons = [*reasons[:_MOST_DIFFERENCES], f"and {len(reasons) - _MOST_DIFFERENCES:,} more"]
    return "The approval does not cover the present work.", reasons


def limits(report: Report) -> list[str]:
    """What the review does not vouch for, other than its findings."""
    lines = []
    for step in (each.step for each in report.approvals):
        if step.kind == "accepted":
            lines.append(f"Accepted without review: {files_of(step)}. Reason: {one_line(step.reason)}")
    if any(each.is_carried for each in report.approvals):
        lines.append(
            f"Approved on an older base: no reviewer has seen it on this one. {commands.CHECK} --exact refuses it."
        )
    if report.coverage and report.coverage.unreviewed_before:
        lines.append(f"Not examined: {count(report.coverage.unreviewed_before, 'unreviewed commit')} before this work.")
    changes = [each.step.change for each in report.approvals if each.step.kind != "accepted"]
    rounds = [task.cycle.rounds[number - 1] for task in report.tasks for number in relied_on(report, task)]
    if not report.cycle.closed or report.cycle.once:
        rounds += report.cycle.rounds[-1:]
    for change in changes + [each.change for each in rounds if each.change]:
        lines += note.limits(change)
        if change.paths:
            lines.append(f"A round was narrowed to {some(change.paths)}")
    for done in rounds:
        lines += [f"Not verified: {one_line(each, 600)}" for each in done.unverified]
        lines += [one_line(each, 600) for each in done.notices] + note.failed_passes(done)
        if done.question:
            lines.append(f"The reviewer asks: {one_line(done.question, 1000)}")
    fixed = [each for each in report.findings if words.is_fixed_over_its_proof(each.finding)]
    lines += [f"{each.name} is ruled fixed, but its proof still fails." for each in fixed]
    return list(dict.fromkeys(lines))


def relied_on(report: Report, task: Task) -> list[int]:
    """The numbers of a task's rounds that gave one of the report's approvals."""
    steps = [each.step for each in report.approvals if each.step.cycle == task.cycle.id]
    return [step.round for step in steps if 0 < step.round <= len(task.cycle.rounds)]


def files_of(step: Step) -> str:
    return some([real_path(path) for path in step.files or ()]) or count(step.change.files, "file")


def approval_kind(approval: Approval) -> str:
    kinds = {"approved": "Approved", "waived": "Approved by the user's waiver", "accepted": "Accepted without review"}
    return kinds[approval.step.kind]


def approval_facts(approval: Approval) -> list[str]:
    step = approval.step
    if step.kind == "accepted":
        facts = [files_of(step), "by the user"]
    else:
        facts = [note.scope_lines(step.change)[0].removeprefix("Scope: ")]
        facts.append(f"reviewed by {reviewer(step.reviewer, step.model)}")
    facts.append(moment(step.at))
    if approval.is_carried:
        facts.append("on an older base")
    return facts


def moment(at: str) -> str:
    return f"{at[:10]} {at[11:16]} UTC"


def stage_name(stage: Stage) -> str:
    return f"{stage.round.phase.capitalize()} {stage.position}"


def verdict(task: Task, done: Round) -> str:
    if done.verdict != "APPROVED":
        return "Changes requested"
    return "No blocker" if task.cycle.once else "Approved"


def stage_of(task: Task, event: Event) -> Stage | None:
    return task.stages[event.round - 1] if 0 < event.round <= len(task.stages) else None


def event_name(event: Event) -> str:
    return _EVENTS[event.kind]


def event_text(event: Event) -> str:
    """Some events only repeat the finding's title or its key."""
    return "" if event.kind in ("raised", "carried") else event.text


def place(listed: Listed) -> str:
    return words.place(replace(listed.finding, line=listed.line))


def marks(listed: Listed) -> list[str]:
    found = [mark for mark in words.marks(listed.finding) if mark not in ("waived by the user", "line corrected")]
    if listed.finding.phase == "plan":
        found.insert(0, "on the plan")
    if listed.standing == "Blocking" and listed.finding.status == "fixed":
        found.append("its fix has been undone")
    return found


def runs(finding: Finding) -> list[tuple[str, Run]]:
    """Each run of its proof, with what came of it."""
    proof = finding.reproduction
    known = {
        "When the reviewer ran it": finding.reviewers_run,
        "On the change": proof and proof.change,
        "On the base": proof and proof.base,
        "Run again later": finding.rerun,
    }
    return [(f"{where}: {_result(run)}", run) for where, run in known.items() if run]


def checks(done: Round) -> list[str]:
    """What the reviewer had, and what it says that it did."""
    lines = [f"Sandbox: {done.sandbox}"] if done.sandbox else []
    return lines + note.rule_lines(done) + note.remarks(done, most=100, limit=2000)


def away_from_the_diff(finding: Finding) -> str:
    """Why a finding in a changed file is on none of its lines."""
    if not finding.line or finding.place == "not found":
        return ""
    if finding.excerpt and finding.status != "withdrawn":
        return " · outside the changed lines"
    return " · the code as it was then"


def decided(decision: Decision) -> str:
    return "waived" if decision.event.kind == "waived" else "took back the waiver of"


def _result(run: Run) -> str:
    if run.outcome == "not run":
        return f"not run, because {one_line(run.obstacle, 160)}"
    return f"{run.outcome} (exit {run.exit_code})"
