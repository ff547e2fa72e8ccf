"""What a round came to."""

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from codex_review.errors import ReviewError
from codex_review.findings.standing import Standing, by_standing
from codex_review.model import counters
from codex_review.model.action import Action, after_once, next_action
from codex_review.model.finding import Finding, Phase, Severity, by_severity
from codex_review.model.record import Cycle, Round, note_file, script_file


class Result(Struct, frozen=True, kw_only=True):
    status: str
    phase: str
    action: Action
    iteration: int = 0
    limit: int = 0
    session: str = ""
    # Why there is no verdict.
    message: str = ""
    round: Round | None = None
    sections: dict[Standing, list[Finding]] = {}
    # The findings that this round closed.
    settled: list[Finding] = []
    open_elsewhere: list[str] = []
    is_single: bool = False
    # The round sent the work back, and the user's waivers have approved it since.
    by_waiver: bool = False
    # At the limit: the rounds that were spent, and what still blocks.
    spent: list[Round] = []
    blockers: list[Finding] = []
    note: Path | None = None
    # Where each finding's proof is saved, by its id.
    scripts: dict[str, Path] = {}
    # When it came about, in nanoseconds.
    order: int = 0

    def has_finding(self, severity: Severity) -> bool:
        """Whether one in this work is open and at least that grave."""
        listed = [finding for findings in self.sections.values() for finding in findings]
        return any(each.status == "open" and each.is_the_authors and each.is_at_least(severity) for each in listed)


class Observer(Struct, frozen=True):
    """The caller's part in a round: showing its progress, and putting its result into words for the note."""

    tell: Callable[[str], None]
    describe: Callable[[Result], str]


def reviewed(cycle: Cycle, directory: Path) -> Result:
    """The last round with the findings as they stand, which a waiver may have changed since."""
    done = cycle.rounds[-1]
    status = cycle.decision(done.phase)
    closed = [each for each in cycle.findings if each.status in ("fixed", "withdrawn") and each.history]
    # A waiver shows in every later result, whatever its phase.
    shown = [finding for finding in cycle.findings if finding.phase == done.phase or finding.status == "waived"]
    groups = by_standing(shown, cycle.blockers(done.phase))
    return Result(
        status=status,
        phase=done.phase,
        action=after_once(cycle, directory.name) if cycle.once else next_action(cycle),
        open_elsewhere=[finding.id for finding in cycle.blockers() if finding.phase != done.phase],
        iteration=done.iteration,
        limit=done.limit,
        session=done.session,
        round=done,
        is_single=cycle.once,
        sections={
            Standing.BLOCKING: groups[Standing.BLOCKING],
            Standing.NON_BLOCKING: by_severity(groups[Standing.NON_BLOCKING] + groups[Standing.WAIVED]),
            Standing.PRE_EXISTING: groups[Standing.PRE_EXISTING],
        },
        settled=[finding for finding in closed if finding.history[-1].round == done.number],
        by_waiver=(done.verdict, status) == ("CHANGES_REQUESTED", "APPROVED"),
        note=directory / note_file(done.phase, done.iteration),
        scripts={finding.id: directory / script_file(finding) for finding in shown if finding.proof},
        order=max(done.order, cycle.verdict.order if cycle.verdict else 0),
    )


def failed(cycle: Cycle) -> Result:
    failure = cycle.failure
    assert failure
    return replace(refused(ReviewError(failure.cause, failure.fix), failure.phase, cycle), order=failure.order)


def refused(error: ReviewError, phase: Phase, cycle: Cycle | None) -> Result:
    result = Result(status=error.status, phase=phase, message=error.cause, action=Action("fix error", detail=error.fix))
    if cycle is None:
        return result
    spent = counters.tally(cycle, phase).iteration
    return replace(result, iteration=spent, limit=cycle.max_iterations, session=cycle.session_id)


def latest(cycle: Cycle, directory: Path) -> Result | None:
    if cycle.failure:
        return failed(cycle)
    if cycle.rounds and (cycle.verdict or cycle.closed):
        result = reviewed(cycle, directory)
        return replace(result, scripts={name: script for name, script in result.scripts.items() if script.exists()})
    return None


def escalation(cycle: Cycle, phase: Phase, limit: int, again: str) -> Result:
    """`again` is the command that was not sent, without its limit."""
    spent = counters.tally(cycle, phase).iteration
    return Result(
        status="ESCALATE",
        phase=phase,
        action=Action("escalate", phase, spent=spent, detail=again),
        iteration=spent,
        limit=limit,
        session=cycle.session_id,
        spent=counters.counted_rounds(cycle, phase),
        blockers=cycle.blockers(phase),
    )
