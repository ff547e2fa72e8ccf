"""The one thing to do next, as data. `views.next_step` puts it into words."""

from typing import Literal

from msgspec import Struct

from codex_review.model import counters
from codex_review.model.finding import Finding, Phase
from codex_review.model.record import Cycle, Round

Kind = Literal[
    # In a cycle.
    "start",
    "send first",
    "send",
    "implement",
    "answer",
    "ask about upheld",
    "ask about limit",
    "ask about churn",
    "escalate",
    "put plan to user",
    "finish",
    "finish part",
    # After a single review.
    "fix and look again",
    "fix and commit",
    "read report",
    # For work that is not covered.
    "review",
    "review edits",
    "commit",
    "remove secret",
    "ask to accept",
    "check out",
    "settle nested",
    "nothing to check",
    "withdrawn",
    # Anywhere.
    "wait",
    "fix error",
]


Preliminary = Literal["", "init", "reset"]


class Action(Struct, frozen=True):
    kind: Kind
    phase: Phase = "code"
    plan_path: str = ""
    # The findings that it is about: blockers, or after an approval those to show to the user.
    findings: list[str] = []
    has_proofs: bool = False
    # Those of them that have a tested fix.
    fixable: list[str] = []
    question: str = ""
    # What must come before a code round.
    first: Preliminary = ""
    # Rounds spent, where the limit matters.
    spent: int = 0
    # An error's own remedy, a command to repeat, or the name of a revision or an archive.
    detail: str = ""


def next_action(cycle: Cycle | None) -> Action:
    if cycle is None:
        return Action("start")
    if cycle.failure:
        return Action("fix error", detail=cycle.failure.fix)
    last = cycle.rounds[-1] if cycle.rounds else None
    if cycle.closed:
        return _after_code_approval(cycle, last)
    if cycle.phase == "implementing":
        return Action("implement")
    if last is None:
        return Action("send", cycle.counted_phase) if cycle.counted_phase else Action("send first")
    if cycle.verdict is None:
        return Action("send", last.phase, last.plan_path)
    if cycle.verdict.status == "APPROVED":
        return Action("put plan to user", "plan", findings=_undecided(cycle, "plan"), question=last.question)
    return _after_changes_requested(cycle, last)


def after_once(cycle: Cycle, archive: str) -> Action:
    last = cycle.rounds[-1]
    blockers = cycle.blockers(last.phase)
    kind: Kind = "fix and look again"
    if not blockers:
        kind = "read report"
    elif last.change and last.change.is_commit:
        kind = "fix and commit"
    return Action(
        kind,
        last.phase,
        findings=[finding.id for finding in blockers],
        has_proofs=_has_proofs(blockers),
        fixable=_fixable(blockers),
        question=last.question,
        detail=archive,
    )


def _after_code_approval(cycle: Cycle, last: Round | None) -> Action:
    if last and last.change and last.change.edited_meanwhile.total:
        return Action("review edits", first="reset")
    is_part = last and last.change and last.change.narrowed
    return Action(
        "finish part" if is_part else "finish",
        findings=_undecided(cycle, "code"),
        question=last.question if last else "",
    )


def _undecided(cycle: Cycle, phase: Phase) -> list[str]:
    """Open findings that the user has not been asked about in an earlier task, or by a waiver."""
    still_open = [each for each in cycle.findings if each.phase == phase and each.status == "open"]
    return [each.id for each in still_open if not (each.is_carried or each.repeats_waived)]


def _after_changes_requested(cycle: Cycle, last: Round) -> Action:
    blockers = cycle.blockers(last.phase)
    stuck = [finding for finding in blockers if len(finding.said("upheld")) >= 2]
    kind: Kind = "answer"
    if stuck:
        kind = "ask about upheld"
    elif counters.at_limit(cycle, last.phase):
        kind = "ask about limit"
    elif _is_churning(cycle, last.phase):
        kind = "ask about churn"
    return Action(
        kind,
        last.phase,
        last.plan_path,
        findings=[finding.id for finding in stuck or blockers],
        has_proofs=_has_proofs(blockers),
        fixable=_fixable(blockers),
        question=last.question,
        spent=cycle.iteration,
    )


def _has_proofs(blockers: list[Finding]) -> bool:
    return any(finding.is_rerunnable and (finding.is_confirmed or finding.is_unconfirmed) for finding in blockers)


def _fixable(blockers: list[Finding]) -> list[str]:
    return [finding.id for finding in blockers if finding.has_tested_fix and finding.code_state == "same"]


def _is_churning(cycle: Cycle, phase: Phase) -> bool:
    rounds = counters.counted_rounds(cycle, phase)
    if len(rounds) <= 2:
        return False
    caused = {finding.id for finding in cycle.findings if finding.caused_by_last_change}
    return all(each.blockers and caused.issuperset(each.blockers) and not each.stored for each in rounds[-2:])
