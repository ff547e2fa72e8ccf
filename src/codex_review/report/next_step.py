"""The one thing to do next, in words for Claude and in words for a person."""

import shlex

from codex_review.model import findings as ledger
from codex_review.model import transitions as progression
from codex_review.model.record import Cycle, Phase, Round


def round_command(phase: Phase, plan_path: str = "") -> str:
    if phase == "plan":
        return f"codex-review plan --plan-file {shlex.quote(plan_path) if plan_path else 'PLAN_FILE'}"
    return 'codex-review code "DESCRIPTION"'


def move_command(cycle: Cycle) -> str:
    return shlex.join(["codex-state", "move", cycle.branch])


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
        return f"Go on with: {round_command(cycle.counted_phase)}" if cycle.counted_phase else FIRST_STEP
    command = round_command(last.phase, last.plan_path)
    if cycle.verdict is None:
        return f"No verdict stands. When the {last.phase} is ready, run: {command}"
    if cycle.verdict.status == "APPROVED":
        return (
            f"{_leftovers(cycle, 'plan')}Leave the plan file as it is and put it to the user (ExitPlanMode in "
            "plan mode). Once they have approved it, run: codex-state set phase implementing"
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
    return "Show the user the open findings, fix none unasked, and ask: now, a separate task, or never? "


def _after_changes_requested(cycle: Cycle, last: Round, command: str) -> str:
    blockers = ledger.blockers(cycle, last.phase)
    waive = 'If they accept the risk: `codex-review waive {} --reason "THEIR REASON"`. Otherwise fix it and run: '
    if stuck := [finding.id for finding in blockers if len(ledger.upholdings(finding)) >= 2]:
        return f"{', '.join(stuck[:10])}: upheld twice, so ask the user. {waive.format(stuck[0])}{command}"
    if progression.at_limit(cycle, last.phase):
        return (
            "That was the last round allowed, so ask the user: one more, no limit (--max-iter 999), or "
            f"`codex-review stop`? For one more, answer them and run: {command} --max-iter {cycle.iteration + 1}"
        )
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


def step_for_a_person(cycle: Cycle) -> str:
    """Each command is on a line of its own, so that wrapping leaves it whole."""
    last = cycle.rounds[-1] if cycle.rounds else None
    if last is None or cycle.verdict is None or cycle.phase == "implementing":
        return next_step(cycle)
    if cycle.closed:
        was_edited = last.extent and last.extent.edited_meanwhile.total
        return next_step(cycle) if was_edited else "Commit the work. To confirm the approval:\n  codex-review check"
    blockers = ledger.blockers(cycle, last.phase)
    if not blockers:
        return "If you approve the plan too:\n  codex-state set phase implementing"
    return (
        f"Fix each blocker, or say in the {'plan' if last.phase == 'plan' else 'description'} why it is wrong, "
        f"naming its id. Then:\n  {round_command(last.phase, last.plan_path)}\n"
        f'To accept one as it is:\n  codex-review waive {blockers[0].id} --reason "WHY"'
    )
