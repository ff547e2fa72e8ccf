"""What a round came to, and the one thing to do next."""

import shlex
from pathlib import Path

from msgspec import Struct

from codex_review.errors import ReviewError
from codex_review.review import ledger, progression
from codex_review.store.record import Cycle, Finding, Phase, Round
from codex_review.text import count, one_line

NO_LIMIT = 999


class Result(Struct, kw_only=True):
    status: str
    phase: str
    next: str
    iteration: int = 0
    limit: int = 0
    session: str = ""
    # Why there is no verdict.
    message: str = ""
    round: Round | None = None
    sections: dict[str, list[Finding]] = {}
    # The findings that this round closed.
    settled: list[Finding] = []
    note: Path | None = None


def reviewed(cycle: Cycle, directory: Path, done: Round) -> Result:
    """A round with the ledger as it stands, which a waiver may have changed since."""
    closed_now = [f for f in cycle.findings if f.status in ("fixed", "withdrawn") and f.history]
    return Result(
        status=cycle.verdict.status if cycle.verdict else done.verdict,
        phase=done.phase,
        next=next_step(cycle),
        iteration=done.iteration,
        limit=done.limit,
        session=done.session,
        round=done,
        sections=ledger.sections(cycle, done.phase),
        settled=[finding for finding in closed_now if finding.history[-1].round == done.number],
        note=directory / "notes" / f"{done.phase}-review-{done.iteration}.md",
    )


def failed(cycle: Cycle) -> Result:
    assert cycle.failure
    return refused(ReviewError(cycle.failure.cause, cycle.failure.fix), cycle.failure.phase, cycle)


def refused(error: ReviewError, phase: Phase, cycle: Cycle | None) -> Result:
    result = Result(status=error.status, phase=phase, message=error.cause, next=error.fix)
    if cycle:
        result.iteration, result.limit = progression.counters(cycle, phase)[0], cycle.max_iterations
        result.session = cycle.session_id
    return result


def latest(cycle: Cycle, directory: Path) -> Result | None:
    if cycle.failure:
        return failed(cycle)
    return reviewed(cycle, directory, cycle.rounds[-1]) if cycle.rounds else None


def escalation(cycle: Cycle, phase: Phase, again: str) -> Result:
    """`again` is the command that was not sent, without its limit."""
    spent = progression.counters(cycle, phase)[0]
    rounds = round_lines(progression.counted_rounds(cycle, phase))
    standing = [f"Open: {f.id} [{f.severity}] {one_line(f.title, 120)}" for f in ledger.blockers(cycle, phase)]
    heading = f"The limit of {count(cycle.max_iterations, phase + ' round')} is reached, so nothing was sent."
    choices = (
        "Summarise the rounds for the user, and ask which to run:\n"
        f"  one more round: {again} --max-iter {spent + 1}\n"
        f"  no limit: {again} --max-iter {max(NO_LIMIT, spent + 1)}\n"
        "  give up, with nothing approved: codex-review stop"
    )
    result = refused(ReviewError("\n".join([heading, *rounds, *standing[:10]]), choices), phase, cycle)
    result.status = "ESCALATE"
    return result


def round_lines(rounds: list[Round]) -> list[str]:
    return [
        f"{each.phase.capitalize()} round {each.iteration}: {each.verdict}"
        + (f" ({', '.join(each.blockers[:10])})" if each.blockers else "")
        + f". {one_line(each.summary, 120)}"
        for each in rounds[-20:]
    ]


def round_command(phase: Phase, plan_path: str = "") -> str:
    if phase == "plan":
        return f"codex-review plan --plan-file {shlex.quote(plan_path) if plan_path else 'PLAN_FILE'}"
    return 'codex-review code "DESCRIPTION"'


FIRST_STEP = f"Send a plan with `{round_command('plan')}`, or finished code with `{round_command('code')}`."


def next_step(cycle: Cycle) -> str:
    if cycle.failure:
        return cycle.failure.fix
    last = cycle.rounds[-1] if cycle.rounds else None
    if cycle.closed:
        return _after_code_approval(cycle, last)
    if cycle.phase == "implementing":
        return f"Implement the plan, then run: {round_command('code')}"
    if last is None:
        return FIRST_STEP
    command = round_command(last.phase, last.plan_path)
    if cycle.verdict is None:
        return f"No verdict stands. When the {last.phase} is ready, run: {command}"
    if cycle.verdict.status == "APPROVED":
        return (
            f"{_leftovers(cycle, 'plan')}Leave the plan file as it is and put it to the user (ExitPlanMode in "
            "plan mode). Once they approve, run: codex-state set phase implementing"
        )
    return _after_changes_requested(cycle, last, command)


def _after_code_approval(cycle: Cycle, last: Round | None) -> str:
    if last and last.extent and last.extent.edited_meanwhile.total:
        return (
            "The approval does not cover the edits made during the round. "
            f"Run `codex-state reset`, then: {round_command('code')}"
        )
    return f"{_leftovers(cycle, 'code')}The cycle is closed. Change nothing more; `codex-review check` confirms it."


def _leftovers(cycle: Cycle, phase: Phase) -> str:
    if not any(finding.phase == phase and finding.status == "open" for finding in cycle.findings):
        return ""
    return "Show the user the findings above, fix none unasked, and ask: now, a separate task, or never? "


def _after_changes_requested(cycle: Cycle, last: Round, command: str) -> str:
    blockers = ledger.blockers(cycle, last.phase)
    waive = 'If they accept the risk: `codex-review waive {} --reason "THEIR REASON"`. Otherwise fix it and run: '
    if stuck := [finding.id for finding in blockers if ledger.times_upheld(finding) >= 2]:
        return f"{', '.join(stuck[:10])}: upheld twice, so ask the user. {waive.format(stuck[0])}{command}"
    if _is_churning(cycle, last.phase):
        return (
            "Two rounds in a row block only on defects that fixes brought in, so ask the user whether to "
            f"change the approach. To go on, fix them and run: {command}"
        )
    ids = ", ".join(finding.id for finding in blockers[:10]) + (" and the rest" if len(blockers) > 10 else "")
    return (
        f"Check {ids} against the code, then fix or dispute each by id under 'Addressed concerns', and run: {command}"
    )


def _is_churning(cycle: Cycle, phase: Phase) -> bool:
    rounds = progression.counted_rounds(cycle, phase)
    caused = {finding.id for finding in cycle.findings if finding.caused_by_last_change}
    return len(rounds) > 2 and all(
        each.blockers and caused.issuperset(each.blockers) and not each.stored for each in rounds[-2:]
    )
