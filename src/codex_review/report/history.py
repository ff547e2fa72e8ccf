"""Past cycles: listing them, and finding the one that a report is about."""

import time
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from codex_review.approvals.coverage import coverage
from codex_review.errors import ReviewError
from codex_review.model.record import TIME_FORMAT, Cycle
from codex_review.model.session import Tokens
from codex_review.report.note import duration
from codex_review.report.table import table
from codex_review.store import archive
from codex_review.store.branch import Store
from codex_review.store.reading import read_cycle


class Record(Struct):
    """A cycle where it is stored."""

    name: str
    directory: Path
    cycle: Cycle
    outcome: str
    # How the working tree differs from the approval, where the outcome is OUTDATED.
    changed_since: list[str] = []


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
    closed = [(directory, cycle) for directory, cycle in archive.cycles_about(store.paths, ()) if cycle.closed]
    rows = [_row(cycle.branch, archive.summarise(cycle, directory), cycle) for directory, cycle in closed]
    rows += [_archived_row(store, name) for name in names[: limit or None]]
    return sorted(rows, key=lambda row: row.ended_at, reverse=True)[: limit or None], len(closed) + len(names)


def older_than(store: Store, seconds: int) -> list[Past]:
    """An archive that does not say when it ended is kept."""
    cutoff = time.strftime(TIME_FORMAT, time.gmtime(max(0, time.time() - seconds)))
    rows = (_archived_row(store, name) for name in archive.archived(store.paths))
    return [row for row in rows if "" < row.ended_at <= cutoff]


def _archived_row(store: Store, name: str) -> Past:
    directory, cycle = store.paths.archive / name, None
    with suppress(ReviewError):
        cycle = read_cycle(directory)
    return _row(name, archive.read_summary(directory), cycle or Cycle())


def _row(name: str, summary: archive.Summary, cycle: Cycle) -> Past:
    statuses = [finding.status for finding in cycle.findings]
    return Past(
        cycle=name,
        branch=summary.branch or cycle.branch,
        task=summary.task_description,
        outcome=summary.final_verdict or "UNFINISHED",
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


def history_table(rows: list[Past]) -> str:
    return table(
        ("CYCLE", "BRANCH", "OUTCOME", "ROUNDS", "FIXED", "WITHDRAWN", "WAIVED", "TIME", "TOKENS", "TASK"),
        [
            (
                *(row.cycle, row.branch, row.outcome),
                "once" if row.once else f"{row.plan_rounds} plan, {row.code_rounds} code",
                *(row.fixed, row.withdrawn, row.waived),
                *(duration(row.seconds), f"{row.tokens.spent:,}", row.task),
            )
            for row in rows
        ],
    )


def find_cycle(store: Store, name: str | None) -> Record:
    """With no name, the branch's latest review, which may be one by `once`."""
    store.require_trusted()
    live = _live(store, name or store.paths.branch)
    last_round = live.cycle.rounds[-1].order if live and live.cycle.rounds else 0
    since = live.cycle.started_at if live else ""
    past = None if live and name else last_archived(store, name or store.paths.branch, since)
    if past and (live is None or (past.cycle.once and past.cycle.rounds[-1].order > last_round)):
        return past
    if live is None:
        raise ReviewError(
            f"There is no cycle named {name!r}." if name else f"Branch {store.paths.branch} has had no review.",
            "`codex-review history` lists the past ones, and `codex-review once` makes one.",
        )
    if live.cycle.closed and live.name == store.paths.branch and not (found := coverage(store)).covered:
        live.outcome, live.changed_since = "OUTDATED", found.differences
    return live


def _live(store: Store, branch: str) -> Record | None:
    present = store.load() if branch == store.paths.branch else None
    found = [(store.paths.directory, present)] if present else archive.cycles_about(store.paths, ())
    for directory, cycle in found:
        if cycle is present or cycle.branch == branch:
            return Record(branch, directory, cycle, "APPROVED" if cycle.closed else "OPEN")
    return None


def last_archived(store: Store, name: str, since: str = "") -> Record | None:
    """The archive of that name, or else that branch's newest one."""
    names = archive.archived(store.paths)
    for each in [name] if name in names else names:
        directory = store.paths.archive / each
        summary = archive.read_summary(directory)
        if summary.archived_at < since:
            break
        if name in (each, summary.branch) and (cycle := read_cycle(directory)):
            return Record(each, directory, cycle, summary.final_verdict or "UNFINISHED")
    return None
