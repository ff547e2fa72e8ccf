"""What a round came to."""

from pathlib import Path
from tempfile import gettempdir

from msgspec import Struct
from msgspec.structs import replace

from codex_review.errors import ReviewError
from codex_review.model import findings as ledger
from codex_review.model import transitions as progression
from codex_review.model.record import Cycle, Finding, Phase, Round
from codex_review.report.next_step import next_step, step_for_a_person
from codex_review.text import count, one_line

NO_LIMIT = 999


class Result(Struct, kw_only=True):
    status: str
    phase: str
    next: str
    for_a_person: str = ""
    iteration: int = 0
    limit: int = 0
    session: str = ""
    # Why there is no verdict.
    message: str = ""
    round: Round | None = None
    sections: dict[str, list[Finding]] = {}
    # The findings that this round closed.
    settled: list[Finding] = []
    open_elsewhere: list[str] = []
    note: Path | None = None


def reviewed(cycle: Cycle, directory: Path, done: Round) -> Result:
    """A round with the ledger as it stands, which a waiver may have changed since."""
    closed_now = [f for f in cycle.findings if f.status in ("fixed", "withdrawn") and f.history]
    return Result(
        status=ledger.verdict(cycle, done.phase),
        phase=done.phase,
        next=next_step(cycle),
        for_a_person=step_for_a_person(cycle),
        open_elsewhere=[f.id for f in ledger.all_blockers(cycle) if f.phase != done.phase],
        iteration=done.iteration,
        limit=done.limit,
        session=done.session,
        round=done,
        sections=ledger.sections(cycle, done.phase),
        settled=[finding for finding in closed_now if finding.history[-1].round == done.number],
        note=directory / progression.note_file(done.phase, done.iteration),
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
    stands = cycle.verdict or cycle.closed
    return reviewed(cycle, directory, cycle.rounds[-1]) if cycle.rounds and stands else None


def escalation(cycle: Cycle, phase: Phase, again: str) -> Result:
    """`again` is the command that was not sent, without its limit."""
    spent = progression.counters(cycle, phase)[0]
    rounds = round_lines(progression.counted_rounds(cycle, phase))
    standing = [f"Open: {f.id} [{f.severity}] {one_line(f.title, 120)}" for f in ledger.blockers(cycle, phase)]
    heading = f"The limit of {count(cycle.max_iterations, phase + ' round')} is reached, so nothing was sent."
    piped = " (with the same text on stdin)" * ("-file -" in again)
    choices = (
        f"Summarise the rounds for the user, and ask which to run{piped}:\n"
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


def of_once(result: Result, archived: Path) -> Result:
    """A single review leads to no further round, and its note has moved to the archive."""
    assert result.note
    report = f"codex-review report {archived.name}"
    return replace(
        result,
        note=archived / "notes" / result.note.name,
        next=f"Nothing is pending. `{report}` prints this review as Markdown.",
        for_a_person=f"For a page to read or share:\n  {report} --format html > {Path(gettempdir(), 'review.html')}",
    )
