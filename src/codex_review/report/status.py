"""Where a branch's review stands."""

from msgspec import Struct

from codex_review.approvals.coverage import Coverage, coverage
from codex_review.model import findings as ledger
from codex_review.model.record import Cycle
from codex_review.model.session import Tokens
from codex_review.report import note
from codex_review.report.coverage import remedy
from codex_review.report.data import finding_data
from codex_review.report.next_step import next_step, step_for_a_person
from codex_review.report.table import table
from codex_review.store import archive, lock
from codex_review.store.branch import Store
from codex_review.store.paths import Paths
from codex_review.text import count, inert, one_line, some

_NO_CYCLE = 'Run `codex-review once` for one review now, or `codex-review init "TASK"` to start a cycle.'


class Row(Struct):
    branch: str
    task: str
    state: str
    phase: str
    iteration: int
    max_iterations: int
    last_status: str
    blockers: int
    seconds: float
    tokens: Tokens


class _Standing:
    def __init__(self, store: Store, for_a_person: bool = False) -> None:
        cycle = self.cycle = store.load_settled()
        self.row = _row(store.paths, cycle) if cycle else None
        self.coverage: Coverage | None = None if store.distrust else coverage(store)
        groups = ledger.by_standing(cycle or Cycle())
        self.blocking, self.waived = groups["Blocking"], groups["Waived by the user"]
        self.others = groups["Non-blocking"] + groups["Pre-existing"]
        if store.distrust:
            self.next = str(store.distrust)
        elif holder := lock.running(store.paths) or lock.running(Paths(store.paths.location, once=True)):
            self.next = f"A round is running ({holder.title or holder.command}). To watch it: codex-review wait"
        elif cycle and cycle.closed and self.coverage and not self.coverage.covered:
            self.next = remedy(cycle)
        else:
            self.next = (step_for_a_person if for_a_person else next_step)(cycle) if cycle else _NO_CYCLE


def _row(paths: Paths, cycle: Cycle) -> Row:
    return Row(
        branch=paths.branch,
        task=cycle.task_description,
        state="running" if lock.running(paths) else "closed" if cycle.closed else "open",
        phase=cycle.phase,
        iteration=cycle.iteration,
        max_iterations=cycle.max_iterations,
        last_status=cycle.last_review_status,
        blockers=len(ledger.all_blockers(cycle)),
        seconds=cycle.seconds,
        tokens=cycle.tokens,
    )


def status_text(store: Store, for_a_person: bool) -> str:
    now = _Standing(store, for_a_person)
    lines = [f"Branch: {one_line(store.paths.branch)}" + ("" if now.row else " (no cycle)")]
    if row := now.row:
        last = f", last status {one_line(row.last_status)}" if row.last_status else ""
        lines += [
            f"Task: {one_line(row.task)}",
            f"Phase: {one_line(row.phase)} ({row.state}), round {row.iteration}/{row.max_iterations}{last}",
            f"Spent: {note.spending(row.seconds, row.tokens)}",
        ]
    if now.cycle and now.cycle.failure:
        lines.append(f"Last attempt, at a {now.cycle.failure.phase} round: {one_line(now.cycle.failure.cause, 1000)}")
    lines.append(f"Code approval: {_approval(now.coverage)}")
    for title, findings in (("Blocking", now.blocking), ("Open, not blocking", now.others), ("Waived", now.waived)):
        if findings:
            lines += [f"{title} ({len(findings)}):", *map(note.in_brief, findings[:20])]
    return "\n".join([*lines, f"Next: {inert(now.next)}"])


def _approval(found: Coverage | None) -> str:
    if found is None or found.approved is None:
        return "none"
    if found.covered:
        return "covers the working tree"
    return f"out of date by {count(len(found.differences), 'change')} ({some(found.differences, limit=5)})"


def status_data(store: Store) -> dict[str, object]:
    now = _Standing(store)
    return {
        "branch": store.paths.branch,
        "cycle": now.row,
        "covered": bool(now.coverage and now.coverage.covered),
        "differences": now.coverage.differences if now.coverage else [],
        "blocking": [finding_data(finding) for finding in now.blocking],
        "other_open": [finding_data(finding) for finding in now.others],
        "waived": [finding_data(finding) for finding in now.waived],
        "next": now.next,
    }


def all_branches(store: Store) -> list[Row]:
    cycles = [] if store.distrust else archive.cycles_about(store.paths, ())
    return [_row(Paths(store.paths.location, cycle.branch), cycle) for _, cycle in cycles]


def branch_table(rows: list[Row]) -> str:
    if not rows:
        return "No branch has a cycle."
    return table(
        ("BRANCH", "STATE", "PHASE", "ROUND", "LAST", "BLOCKERS", "TASK"),
        [
            (r.branch, r.state, r.phase, f"{r.iteration}/{r.max_iterations}", r.last_status or "-", r.blockers, r.task)
            for r in rows
        ],
    )
