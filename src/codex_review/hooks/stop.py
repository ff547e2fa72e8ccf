"""When Claude stops with AUTO_REVIEW=true: send it back, once, if its work has had no code review."""

from datetime import datetime

from codex_review.approvals import scope
from codex_review.approvals.coverage import coverage
from codex_review.git.command import Git
from codex_review.hooks.dispatch import Event, Reply
from codex_review.model import transitions as progression
from codex_review.model.record import Cycle
from codex_review.report.next_step import move_command, round_command
from codex_review.store import files, lock
from codex_review.store.archive import open_cycles_elsewhere
from codex_review.store.branch import Store
from codex_review.store.paths import Paths
from codex_review.store.reading import read_word


def handle(event: Event) -> Reply | None:
    paths, store = event.paths, Store(event.paths)
    cycle = store.load_settled() or (None if store.distrust else _left_behind(event))
    if cycle is None or event.text("permission_mode") == "plan":
        return None
    if not _awaits_code_review(cycle) or lock.running(paths):
        return None
    content, last = note_present_work(paths, cycle), cycle.last_round("code")
    if content is None or (last and last.subject == content) or (cycle.closed and coverage(store).covered):
        return None
    first = "Run"
    if cycle.branch != paths.branch:
        first = f"Its plan was approved on another branch. Run `{move_command(cycle)}`, then"
    elif cycle.closed:
        first = 'The cycle is closed. Run `codex-state reset` (or `codex-review init "TASK"` for a new task), then'
    return {
        "decision": "block",
        "reason": f"No code review covers the present work. {first}: {round_command('code')}\n"
        "The codex-review skill says how. If you stopped to ask the user something, just stop again.",
    }


def _left_behind(event: Event) -> Cycle | None:
    """The session's open cycle on the branch that this one was made from."""
    own = (each for each in open_cycles_elsewhere(event.paths) if each.claude_session == event.session)
    return next((each for each in own if _was_branched_since(event.paths, each)), None)


def _was_branched_since(paths: Paths, cycle: Cycle) -> bool:
    """A branch with commits of its own from before the cycle is other work."""
    before = int(datetime.fromisoformat(cycle.started_at).timestamp()) - 1
    own = ("HEAD", f"^refs/heads/{cycle.branch}")
    return not Git(paths.location.root).maybe("rev-list", "-1", f"--min-age={before}", *own, "--")


def note_present_work(paths: Paths, cycle: Cycle) -> str | None:
    """Remember the change as spoken about. Returns its digest if there is a change and it is news."""
    if cycle.scope is None:
        return None
    with scope.cycle_objects(paths) as objects:
        snapshot = scope.take_snapshot(paths, objects, cycle, cycle.scope)
    content, spoken = snapshot.digest(), read_word(paths.run / "reminded").split()
    if not snapshot.work or content in spoken:
        return None
    paths.run.mkdir(parents=True, exist_ok=True)
    files.replace(paths.run / "reminded", "\n".join([*spoken[-100:], content]))
    return content


def _awaits_code_review(cycle: Cycle) -> bool:
    if cycle.last_review_status == "ERROR" or (progression.at_limit(cycle, "code") and not cycle.closed):
        return False
    # Approving a plan with "clear context" skips the hook that sets the phase.
    return cycle.phase != "plan" or cycle.last_review_status == "APPROVED"
