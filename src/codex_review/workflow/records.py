"""Finding the cycle that a report is about."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from codex_review.approvals.ledger import with_stored_decisions
from codex_review.errors import ReviewError
from codex_review.model import commands
from codex_review.model.record import Cycle
from codex_review.store import archive
from codex_review.store.branch import Store
from codex_review.store.reading import read_cycle
from codex_review.workflow import standing
from codex_review.workflow.standing import Standing


class Record(Struct):
    """A cycle where it is stored."""

    name: str
    directory: Path
    cycle: Cycle
    outcome: str
    # Where its branch stands now. None for a single review, a named archive, and a branch that is gone.
    standing: Standing | None = None


def find_cycle(store: Store, name: str | None) -> Record:
    """With no name, the branch's latest review, which may be one by `once`."""
    store.require_trusted()
    branch = name or store.paths.branch
    found = _live(store, branch)
    if found is None or name is None:
        past = last_archived(store, branch, found.cycle.started_at if found else "")
        if found is None or (past and past.cycle.once and _last_round(past) > _last_round(found)):
            found = past
    if found is None:
        raise ReviewError(
            f"There is no cycle named {name!r}." if name else f"Branch {store.paths.branch} has had no review.",
            f"`{commands.HISTORY}` lists the past ones, and `{commands.ONCE}` makes one.",
        )
    # An archive that is asked for by its own name is history. Anything else is about the branch as it is now.
    is_history = found.cycle.once or (name == found.name and name != found.cycle.branch)
    return found if is_history else _with_standing(store, found)


def last_archived(store: Store, name: str, since: str = "") -> Record | None:
    """The archive of that name, or else that branch's newest one."""
    names = archive.archived(store.paths)
    for each in [name] if name in names else names:
        directory = store.paths.archived(each)
        summary = archive.read_summary(directory)
        if summary.archived_at < since:
            break
        if name in (each, summary.branch) and (cycle := read_cycle(directory)):
            return Record(each, directory, with_stored_decisions(store, cycle), outcome_of(summary, cycle))
    return None


def outcome_of(summary: archive.Summary, cycle: Cycle) -> str:
    """A cycle that ended with only its plan approved has approved no code."""
    if summary.final_verdict == "APPROVED" and not (cycle.closed or cycle.once):
        return "UNFINISHED"
    return summary.final_verdict or "UNFINISHED"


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


def _with_standing(store: Store, record: Record) -> Record:
    found = standing.of_branch(store, record.cycle.branch or store.paths.branch)
    if record.outcome == "APPROVED" and found and not found.coverage.covered:
        return replace(record, outcome="OUTDATED", standing=found)
    return replace(record, standing=found)
