"""Where a branch's review stands."""

from contextlib import suppress

from msgspec import Struct

from codex_review.approvals.coverage import Coverage
from codex_review.approvals.ledger import open_branch
from codex_review.commands.check import Checked, Question, check, examine, place_of
from codex_review.errors import ReviewError
from codex_review.findings.locate import located
from codex_review.findings.standing import Standing, by_standing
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
    coverage: Coverage | None = None
    blocking: list[Finding] = []
    other_open: list[Finding] = []
    waived: list[Finding] = []


def status(store: Store) -> Status:
    paths = store.paths
    if store.distrust:
        return Status(branch=paths.branch, action=Action("fix error", detail=str(store.distrust)))
    checked = None
    with open_branch(store, store.load_settled()) as branch:
        cycle = branch.cycle
        findings, blockers = (cycle.findings, cycle.blockers()) if cycle else ([], [])
        try:
            checked = examine(store, branch, Question())
        except ReviewError as error:
            action = Action("fix error", detail=str(error))
        else:
            action, blockers = _action(cycle, checked), checked.coverage.all_blockers
            elsewhere = [finding for finding in blockers if not (cycle and cycle.finding(finding.key))]
            findings = located(findings, checked.coverage.tree) + elsewhere
    if holder := lock.running(paths) or lock.running(Paths(paths.location, once=True)):
        action = Action("wait", detail=holder.title or holder.command)
    groups = by_standing(findings, blockers)
    return Status(
        branch=paths.branch,
        action=action,
        cycle=cycle,
        row=_row(paths, cycle, blockers) if cycle else None,
        coverage=checked.coverage if checked else None,
        blocking=groups[Standing.BLOCKING],
        other_open=groups[Standing.NON_BLOCKING] + groups[Standing.PRE_EXISTING],
        waived=groups[Standing.WAIVED],
    )


def all_branches(store: Store) -> list[Row]:
    rows = []
    with open_branch(store, None) as branch:
        may_block = any(finding.could_block for finding in branch.ledger.findings.values())
    for _, cycle in [] if store.distrust else archive.present_cycles(store.paths):
        blockers = cycle.blockers()
        if may_block and (place := place_of(store, cycle.branch)):
            with suppress(ReviewError):
                blockers = check(*place).coverage.all_blockers
        rows.append(_row(Paths(store.paths.location, cycle.branch), cycle, blockers))
    return rows


def _action(cycle: Cycle | None, checked: Checked) -> Action:
    if cycle and (cycle.failure or not cycle.closed):
        action = next_action(cycle)
        # The work that was sent back may have been undone since.
        is_answered = action.kind == "answer" and not checked.coverage.all_blockers
        return Action("send") if is_answered else action
    if checked.action and (cycle or checked.coverage.credits or checked.coverage.blockers):
        return checked.action
    return next_action(cycle)


def _row(paths: Paths, cycle: Cycle, blockers: list[Finding]) -> Row:
    state = "closed" if cycle.closed else "open"
    return Row(
        branch=paths.branch,
        task=cycle.task_description,
        state="running" if lock.running(paths) else state,
        phase=cycle.phase,
        iteration=cycle.iteration,
        max_iterations=cycle.max_iterations,
        last_status=cycle.last_review_status,
        blockers=len(blockers),
        seconds=cycle.seconds,
        tokens=cycle.tokens,
    )
