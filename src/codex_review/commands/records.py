"""Finding the cycle that a report is about."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from codex_review.approvals.ledger import with_stored_decisions
from codex_review.model.record import Cycle
from codex_review.store import archive
from codex_review.store.branch import Store
from codex_review.store.reading import read_cycle


class Record(Struct):
    """A cycle where it is stored."""

    name: str
    directory: Path
    cycle: Cycle
    outcome: str


def find_cycle(store: Store, name: str | None) -> Record | None:
    """With no name, the branch's latest review, which may be one by `once`, or else one of another branch's work."""
    branch = name or store.paths.branch
    live = _live(store, branch)
    if name is not None:
        return live or next((each for each in _archived(store, name) if not each.cycle.once or each.name == name), None)
    archives = _archived(store, branch, live.cycle.started_at if live else "")
    past = next((each for each in archives if each.cycle.about in ("", branch)), None)
    if not (live or past):
        return last_archived(store, branch)
    if live is None or (past and past.cycle.once and _last_round(past) > _last_round(live)):
        return past
    return live


def last_archived(store: Store, name: str, since: str = "") -> Record | None:
    """The archive of that name, or else that branch's newest one."""
    return next(_archived(store, name, since), None)


def outcome_of(summary: archive.Summary, cycle: Cycle) -> str:
    """A cycle that ended with only its plan approved has approved no code."""
    if summary.final_verdict == "APPROVED" and not (cycle.closed or cycle.once):
        return "UNFINISHED"
    return summary.final_verdict or "UNFINISHED"


def _archived(store: Store, name: str, since: str = "") -> Iterator[Record]:
    names = archive.archived(store.paths)
    for each in [name] if name in names else names:
        directory = store.paths.archived(each)
        summary = archive.read_summary(directory)
        if summary.archived_at < since:
            return
        if name in (each, summary.branch) and (cycle := read_cycle(directory)):
            yield Record(each, directory, with_stored_decisions(store, cycle), outcome_of(summary, cycle))


def _last_round(record: Record) -> int:
    return record.cycle.rounds[-1].order if record.cycle.rounds else 0


def _live(store: Store, branch: str) -> Record | None:
    present = store.load() if branch == store.paths.branch else None
    found = [(store.paths.directory, present)] if present else archive.present_cycles(store.paths)
    for directory, cycle in found:
        if cycle is present or cycle.branch == branch:
            cycle = with_stored_decisions(store, cycle)
            return Record(branch, directory, cycle, "APPROVED" if cycle.closed else "OPEN")
    return None
