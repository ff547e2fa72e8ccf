"""An author's session whose cycle another one has replaced must not work under that other task."""

from codex_review.errors import ReviewError
from codex_review.model import commands
from codex_review.model.ledger import Ledger
from codex_review.model.record import Cycle


def is_a_stranger(cycle: Cycle, author_session: str) -> bool:
    return not cycle.once and author_session not in ("", cycle.opened_by, cycle.author_session)


def refusal(cycle: Cycle, ledger: Ledger, author_session: str) -> ReviewError | None:
    if not is_a_stranger(cycle, author_session):
        return None
    earlier = (review for review in ledger.cycles_on(cycle.branch) if review.id != cycle.id)
    own = next((review for review in earlier if author_session in review.author_sessions), None)
    if own is None or own.ending != "dropped":
        return None
    return ReviewError(
        f"This session's cycle, for the task '{own.task}', was replaced. "
        f"The branch's cycle is now for another task: '{cycle.task_description}'.",
        f"Ask the user: go on with your own task on another branch or worktree, or take this branch back with "
        f"`{commands.INIT}`? If they want this session to work on the other task, run `{commands.RESET}`.",
    )
