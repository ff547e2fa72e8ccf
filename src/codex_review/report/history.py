"""Past cycles: listing them, and finding the one that a report is about."""

import time
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from codex_review.errors import ReviewError
from codex_review.report.table import table
from codex_review.review.note import duration
from codex_review.store import archive
from codex_review.store.branch import Store
from codex_review.store.reading import read_cycle
from codex_review.store.record import TIME_FORMAT, Cycle, Tokens


class Record(Struct):
    """A cycle where it is stored."""

    name: str
    directory: Path
    cycle: Cycle
    outcome: str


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
    if store.distrust:
        raise store.distrust
    paths, branch = store.paths, name or store.paths.branch
    present = store.load() if branch == paths.branch else None
    live = [(paths.directory, present)] if present else archive.cycles_about(paths, ())
    for directory, cycle in live:
        if cycle is present or cycle.branch == branch:
            return Record(branch, directory, cycle, "APPROVED" if cycle.closed else "OPEN")
    names = archive.archived(paths)
    for each in [name] if name and name in names else names:
        summary = archive.read_summary(paths.archive / each)
        if (each == name or summary.branch == branch) and (found := read_cycle(paths.archive / each)):
            return Record(each, paths.archive / each, found, summary.final_verdict or "UNFINISHED")
    raise ReviewError(
        f"There is no cycle named {name!r}." if name else f"Branch {branch} has had no review.",
        "`codex-review history` lists the past ones, and `codex-review once` makes one.",
    )
