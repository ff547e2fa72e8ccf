"""The user's decision on a finding, and the verdict that follows from it with no model request."""

from pathlib import Path

from codex_review.approvals import scope
from codex_review.errors import ReviewError
from codex_review.model import findings as ledger
from codex_review.model import transitions as progression
from codex_review.model.record import Cycle, Finding, Round
from codex_review.report.next_step import round_command
from codex_review.store.branch import Store, claude_session
from codex_review.store.reading import read_text
from codex_review.text import digest_of
from codex_review.workflow.result import Result, reviewed


def waive(store: Store, finding_id: str, reason: str) -> tuple[Finding, Result | str]:
    """The finding, and either the verdict that now stands or what it takes to get one."""
    store.require_writable()
    ledger.waivable(_cycle(store), finding_id)
    with store.writing("waive"):
        cycle = _cycle(store)
        had_blockers = {each.phase for each in ledger.all_blockers(cycle)}
        finding, last = ledger.waive(cycle, finding_id, reason), cycle.rounds[-1]
        obstacle = None
        if last.phase in had_blockers and not ledger.blockers(cycle, last.phase):
            obstacle = _obstacle(store, cycle, last)
            if obstacle:
                cycle.verdict = None
            else:
                cycle.claude_session = claude_session() or cycle.claude_session
                progression.conclude(cycle, last)
        store.save(cycle)
    if cycle.verdict is None:
        again = round_command(last.phase, last.plan_path)
        return finding, f"{obstacle or 'No verdict stands'}, so it takes another round.\nNext: {again}"
    return finding, reviewed(cycle, store.paths.directory, last)


def _cycle(store: Store) -> Cycle:
    cycle = store.load()
    if cycle is None:
        raise ReviewError(f"Branch {store.paths.branch} has no cycle.", "There is no finding to waive here.")
    return cycle


def _obstacle(store: Store, cycle: Cycle, last: Round) -> str | None:
    """Why the last round cannot become an approval, now that nothing blocks it."""
    if not cycle.reviews_completed:
        return "The cycle has been reset"
    if last.unread:
        return "The reviewer did not read the part that was left to it"
    if last.phase == "plan":
        # A plan from stdin has no file to differ from. The gate still holds the approval to its text.
        now = digest_of(read_text(Path(last.plan_path)) or "") if last.plan_path else last.subject
    else:
        assert cycle.scope
        with scope.cycle_objects(store.paths, writing=True) as objects:
            now = scope.take_snapshot(store.paths, objects, cycle, cycle.scope).digest()
    return None if now == last.subject else f"The {last.phase} has changed since it was reviewed"
