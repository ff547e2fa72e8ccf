"""Listing past cycles."""

import time
from contextlib import suppress

from msgspec import Struct

from codex_review.commands.records import outcome_of
from codex_review.errors import ReviewError
from codex_review.model.finding import Finding
from codex_review.model.record import TIME_FORMAT, Cycle
from codex_review.model.session import Tokens
from codex_review.store import archive
from codex_review.store.branch import Store
from codex_review.store.reading import read_cycle


class Past(Struct):
    cycle: str
    branch: str
    task: str
    outcome: str
    once: bool
    ended_at: str
    plan_rounds: int
    code_rounds: int
    fixed: int
    withdrawn: int
    waived: int
    seconds: float
    tokens: Tokens
    # Those of its rounds, with commas between.
    model: str


class Totals(Struct):
    cycles: int
    approved: int
    plan_rounds: int
    code_rounds: int
    fixed: int
    withdrawn: int
    waived: int
    seconds: float
    tokens: Tokens


def past_cycles(store: Store, since: float | None = None) -> list[Past]:
    """Newest first: archived cycles, and approved ones that are still in their branch's directory."""
    if store.distrust:
        return []
    closed = [(directory, cycle) for directory, cycle in archive.present_cycles(store.paths) if cycle.closed]
    rows = [_row(cycle.branch, archive.summarise(cycle, directory), cycle) for directory, cycle in closed]
    rows += [_archived_row(store, name) for name in archive.archived(store.paths)]
    cutoff = "" if since is None else _stamp(since)
    return sorted((row for row in rows if row.ended_at >= cutoff), key=lambda row: row.ended_at, reverse=True)


def totals_of(rows: list[Past]) -> Totals:
    return Totals(
        cycles=len(rows),
        approved=sum(row.outcome == "APPROVED" for row in rows),
        plan_rounds=sum(row.plan_rounds for row in rows),
        code_rounds=sum(row.code_rounds for row in rows),
        fixed=sum(row.fixed for row in rows),
        withdrawn=sum(row.withdrawn for row in rows),
        waived=sum(row.waived for row in rows),
        seconds=round(sum(row.seconds for row in rows), 2),
        tokens=sum((row.tokens for row in rows), Tokens()),
    )


def older_than(store: Store, seconds: int) -> list[Past]:
    """An archive that does not say when it ended is kept."""
    cutoff = _stamp(time.time() - seconds)
    rows = (_archived_row(store, name) for name in archive.archived(store.paths))
    return [row for row in rows if "" < row.ended_at <= cutoff]


def _stamp(seconds: float) -> str:
    return time.strftime(TIME_FORMAT, time.gmtime(max(0, seconds)))


def _archived_row(store: Store, name: str) -> Past:
    directory, cycle = store.paths.archived(name), None
    with suppress(ReviewError):
        cycle = read_cycle(directory)
    return _row(name, archive.read_summary(directory), cycle or Cycle(closed=True))


def _row(name: str, summary: archive.Summary, cycle: Cycle) -> Past:
    statuses = [finding.status for finding in cycle.findings if not _was_waived_earlier(finding)]
    return Past(
        cycle=name,
        branch=summary.branch or cycle.branch,
        task=summary.task_description,
        outcome=outcome_of(summary, cycle),
        once=cycle.once,
        ended_at=summary.archived_at or cycle.last_review_timestamp,
        plan_rounds=summary.plan_iterations,
        code_rounds=summary.code_iterations,
        fixed=statuses.count("fixed"),
        withdrawn=statuses.count("withdrawn"),
        waived=statuses.count("waived"),
        seconds=cycle.seconds,
        tokens=cycle.tokens,
        model=", ".join(dict.fromkeys(each.model for each in cycle.rounds if each.model)),
    )


def _was_waived_earlier(finding: Finding) -> bool:
    """A waiver that a later cycle only remembers is counted once."""
    is_own = any(each.kind == "waived" and each.round for each in finding.history)
    return finding.status == "waived" and finding.is_carried and not is_own
