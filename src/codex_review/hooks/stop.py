"""When Claude stops with AUTO_REVIEW=true: send it back, once, if its work has had no code review."""

from datetime import datetime

from codex_review.git.command import Git
from codex_review.hooks.dispatch import Event, Reply
from codex_review.model import commands, counters
from codex_review.model.record import Cycle
from codex_review.store import files, lock
from codex_review.store.archive import open_cycles_elsewhere
from codex_review.store.branch import Store
from codex_review.store.paths import Paths
from codex_review.store.reading import read_word
from codex_review.text import digest_of
from codex_review.workflow import standing


def handle(event: Event) -> Reply | None:
    paths, store = event.paths, Store(event.paths)
    cycle = store.load_settled() or (None if store.distrust else _left_behind(event))
    if cycle is None or event.text("permission_mode") == "plan":
        return None
    if not _awaits_code_review(cycle) or lock.running(paths):
        return None
    if not remember_present_work(store):
        return None
    first = "Run"
    if cycle.branch != paths.branch:
        first = f"Its plan was approved on another branch. Run `{commands.move(cycle.branch)}`, then"
    elif cycle.closed:
        first = 'The cycle is closed. Run `codex-state reset` (or `codex-review init "TASK"` for a new task), then'
    return {
        "decision": "block",
        "reason": f"No code review covers the present work. {first}: {commands.CODE}\n"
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


def remember_present_work(store: Store) -> bool:
    """Record the work that no approval covers as mentioned. Returns whether there is some that was not before."""
    found = standing.check(store).coverage
    content = digest_of(ascii(found.uncovered))
    reminded = store.paths.run / "reminded"
    mentioned = read_word(reminded).split()
    if not found.uncovered or content in mentioned:
        return False
    reminded.parent.mkdir(parents=True, exist_ok=True)
    files.replace(reminded, "\n".join([*mentioned[-100:], content]))
    return True


def _awaits_code_review(cycle: Cycle) -> bool:
    if cycle.last_review_status == "ERROR" or (counters.at_limit(cycle, "code") and not cycle.closed):
        return False
    # Approving a plan with "clear context" skips the hook that sets the phase.
    return cycle.phase != "plan" or cycle.last_review_status == "APPROVED"
