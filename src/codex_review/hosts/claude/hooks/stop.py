"""When Claude stops with AUTO_REVIEW=true: send it back, once, if its work has had no code review."""

from codex_review.approvals.branch import Branch
from codex_review.approvals.ledger import open_branch
from codex_review.commands.check import Checked, Question, examine
from codex_review.commands.waive import present_change
from codex_review.git.location import Location
from codex_review.hosts.claude.hooks.cycles import left_behind, replacement_notice
from codex_review.hosts.claude.hooks.event import Event, Reply
from codex_review.hosts.claude.hooks.reminders import remember
from codex_review.model import commands, counters
from codex_review.model.record import Cycle
from codex_review.store import lock
from codex_review.store.branch import Store

_UNFINISHED_OPERATIONS = ("rebase-merge", "rebase-apply", "MERGE_HEAD", "CHERRY_PICK_HEAD")


def handle(event: Event) -> Reply | None:
    paths = event.paths
    store = Store(paths)
    if store.distrust or lock.running(paths) or _is_midway(paths.location):
        return None
    own = store.load_settled()
    cycle = own or left_behind(paths, event.session)
    if cycle is None or not _awaits_code_review(cycle) or replacement_notice(event, own):
        return None
    with open_branch(store, own) as branch:
        found = examine(store, branch, Question())
        if not found.coverage.uncovered or _was_sent_back(store, branch, cycle):
            return None
    if not remember(paths, found.coverage):
        return None
    return {
        "decision": "block",
        "reason": f"No code review covers the present work. {_first_step(paths.branch, cycle, found)}: "
        f"{commands.CODE}\nThe codex-review skill says how. If you stopped to ask the user something, just stop again.",
    }


def _is_midway(location: Location) -> bool:
    """During a rebase or a merge, the working tree is not yet anybody's work."""
    return any((location.git_dir / name).exists() for name in _UNFINISHED_OPERATIONS)


def _awaits_code_review(cycle: Cycle) -> bool:
    if cycle.last_review_status == "ERROR":
        return False
    if counters.at_limit(cycle, "code") and not cycle.closed:
        return False
    # Approving a plan with "clear context" skips the hook that sets the phase.
    return cycle.phase != "plan" or cycle.last_review_status == "APPROVED"


def _was_sent_back(store: Store, branch: Branch, cycle: Cycle) -> bool:
    """The last code round was on this very content, so Claude has stopped to talk about its findings."""
    last = cycle.last_round("code")
    if last is None or last.change is None or last.verdict == "APPROVED" or cycle.closed:
        return False
    change = present_change(store, branch)
    return change is not None and change.snapshot.tree(branch.objects) == last.change.tree


def _first_step(branch: str, cycle: Cycle, found: Checked) -> str:
    if cycle.branch != branch:
        return f"Its plan was approved on another branch. Run `{commands.move(cycle.branch)}`, then"
    if found.action and found.action.first == "reset":
        return f"The cycle is closed. Run `{commands.RESET}` (or `{commands.INIT}` for a new task), then"
    return "Run"
