"""Listing past cycles."""

import time
from contextlib import suppress

from msgspec import Struct

from codex_review.errors import ReviewError
from codex_review.model.record import TIME_FORMAT, Cycle
from codex_review.model.session import Tokens
from codex_review.store import archive
from codex_review.store.branch import Store
from codex_review.store.reading import read_cycle
from codex_review.workflow.records import outcome_of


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


def past_cycles(store: Store, limit: int) -> tuple[list[Past], int]:
    """Archived cycles, and approved ones that are still in their branch's directory."""
    if store.distrust:
        return [], 0
    names = archive.archived(store.paths)
    closed = [(directory, cycle) for directory, cycle in archive.present_cycles(store.paths) if cycle.closed]
    rows = [_row(cycle.branch, archive.summarise(cycle, directory), cycle) for directory, cycle in closed]
    rows += [_archived_row(store, name) for name in names[: limit or None]]
    return sorted(rows, key=lambda row: row.ended_at, reverse=True)[: limit or None], len(closed) + len(names)


def older_than(store: Store, seconds: int) -> list[Past]:
    """An archive that does not say when it ended is kept."""
    cutoff = time.strftime(TIME_FORMAT, time.gmtime(max(0, time.time() - seconds)))
    rows = (_archived_row(store, name) for name in archive.archived(store.paths))
    return [row for row in rows if "" < row.ended_at <= cutoff]


def _archived_row(store: Store, name: str) -> Past:
    directory, cycle = store.paths.archived(name), None
    with suppress(ReviewError):
        cycle = read_cycle(directory)
    return _row(name, archive.read_summary(directory), cycle or Cycle(closed=True))


def _row(name: str, summary: archive.Summary, cycle: Cycle) -> Past:
    statuses = [finding.status for finding in cycle.findings]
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
    )
