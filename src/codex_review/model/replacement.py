"""A Claude session whose cycle another one has replaced must not work under that other task."""

from codex_review.errors import ReviewError
from codex_review.model import commands
from codex_review.model.ledger import Ledger
from codex_review.model.record import Cycle


def is_a_stranger(cycle: Cycle, claude_session: str) -> bool:
    return not cycle.once and claude_session not in ("", cycle.opened_by, cycle.claude_session)


def refusal(cycle: Cycle, ledger: Ledger, claude_session: str) -> ReviewError | None:
    if not is_a_stranger(cycle, claude_session):
        return None
    earlier = (entry for entry in ledger.cycles_on(cycle.branch) if entry.id != cycle.id)
    own = next((entry for entry in earlier if claude_session in entry.claude_sessions), None)
    if own is None or own.ending != "dropped":
        return None
    return ReviewError(
        f"This session's cycle, for the task '{own.task}', was replaced. "
        f"The branch's cycle is now for another task: '{cycle.task_description}'.",
        f"Ask the user: go on with your own task on another branch or worktree, or take this branch back with "
        f"`{commands.INIT}`? If they want this session to work on the other task, run `{commands.RESET}`.",
    )
