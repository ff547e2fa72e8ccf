"""Where a branch's review stands."""

from msgspec import Struct

from codex_review.approvals.ledger import with_stored_decisions
from codex_review.commands import standing
from codex_review.commands.standing import Standing
from codex_review.errors import ReviewError
from codex_review.model import verdict
from codex_review.model.action import Action, next_action
from codex_review.model.finding import Finding
from codex_review.model.record import Cycle
from codex_review.model.session import Tokens
from codex_review.store import archive, lock
from codex_review.store.branch import Store
from codex_review.store.paths import Paths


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


class Status(Struct, frozen=True, kw_only=True):
    branch: str
    action: Action
    cycle: Cycle | None = None
    row: Row | None = None
    standing: Standing | None = None
    blocking: list[Finding] = []
    other_open: list[Finding] = []
    waived: list[Finding] = []


def status(store: Store) -> Status:
    paths = store.paths
    if store.distrust:
        return Status(branch=paths.branch, action=Action("fix error", detail=str(store.distrust)))
    cycle = store.load_settled()
    cycle = cycle and with_stored_decisions(store, cycle)
    groups = verdict.by_standing(cycle or Cycle())
    try:
        found = standing.check(store)
        action = _action(cycle, found)
    except ReviewError as error:
        found, action = None, Action("fix error", detail=str(error))
    if holder := lock.running(paths) or lock.running(Paths(paths.location, once=True)):
        action = Action("wait", detail=holder.title or holder.command)
    return Status(
        branch=paths.branch,
        action=action,
        cycle=cycle,
        row=_row(paths, cycle) if cycle else None,
        standing=found,
        blocking=groups["Blocking"] + (standing.blockers_from_elsewhere(found) if found else []),
        other_open=groups["Non-blocking"] + groups["Pre-existing"],
        waived=groups["Waived by the user"],
    )


def all_branches(store: Store) -> list[Row]:
    cycles = [] if store.distrust else archive.present_cycles(store.paths)
    return [_row(Paths(store.paths.location, cycle.branch), cycle) for _, cycle in cycles]


def _action(cycle: Cycle | None, found: Standing) -> Action:
    if cycle and (cycle.failure or not cycle.closed):
        return next_action(cycle)
    if found.action and (cycle or found.coverage.approvals or found.coverage.blockers):
        return found.action
    return next_action(cycle)


def _row(paths: Paths, cycle: Cycle) -> Row:
    state = "closed" if cycle.closed else "open"
    return Row(
        branch=paths.branch,
        task=cycle.task_description,
        state="running" if lock.running(paths) else state,
        phase=cycle.phase,
        iteration=cycle.iteration,
        max_iterations=cycle.max_iterations,
        last_status=cycle.last_review_status,
        blockers=len(verdict.all_blockers(cycle)),
        seconds=cycle.seconds,
        tokens=cycle.tokens,
    )
