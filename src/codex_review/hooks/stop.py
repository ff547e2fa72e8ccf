"""When Claude stops with AUTO_REVIEW=true: send it back, once, if its work has had no code review."""

from codex_review.hooks.dispatch import Event, Reply
from codex_review.review import progression, scope
from codex_review.review.approvals import coverage
from codex_review.review.result import round_command
from codex_review.store import files, lock
from codex_review.store.branch import Store
from codex_review.store.reading import read_word
from codex_review.store.record import Cycle


def handle(event: Event) -> Reply | None:
    paths, store = event.paths, Store(event.paths)
    cycle = store.load_settled()
    if cycle is None or cycle.scope is None or event.text("permission_mode") == "plan":
        return None
    if not _awaits_code_review(cycle) or lock.running(paths):
        return None
    with scope.cycle_objects(paths) as objects:
        snapshot = scope.photograph(paths, objects, cycle, cycle.scope)
    content, last = snapshot.digest(), cycle.last_round("code")
    spoken = read_word(paths.run / "reminded").split()
    if not snapshot.changes or content in spoken or (last and last.subject == content):
        return None
    if cycle.closed and coverage(store).covered:
        return None
    paths.run.mkdir(parents=True, exist_ok=True)
    files.replace(paths.run / "reminded", "\n".join([*spoken[-100:], content]))
    reopen = "The code changed after it was approved. Run `codex-state reset`, then" if cycle.closed else "Run"
    return {
        "decision": "block",
        "reason": f"No code review covers the present work. {reopen}: {round_command('code')}\n"
        "The codex-review skill says how. If you stopped to ask the user something, just stop again.",
    }


def _awaits_code_review(cycle: Cycle) -> bool:
    if cycle.last_review_status == "ERROR" or (progression.at_limit(cycle, "code") and not cycle.closed):
        return False
    # Approving a plan with "clear context" skips the hook that sets the phase.
    return cycle.phase != "plan" or cycle.last_review_status == "APPROVED"
