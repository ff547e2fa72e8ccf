"""Whether the branch's cycle may take a round from this caller."""

from codex_review.config import Config
from codex_review.errors import NoSession, ReviewError
from codex_review.model import commands, transitions
from codex_review.model.finding import Phase
from codex_review.model.record import Cycle
from codex_review.store.archive import open_cycles_elsewhere
from codex_review.store.branch import Store


def require_session(store: Store, config: Config) -> Cycle:
    cycle = store.load_or_blank()
    if cycle.closed or config.session_id or cycle.session_id or cycle.sessions:
        return cycle
    fix = (
        f"Ask the user: start a new session with `{commands.INIT}`, or attach a live Codex session "
        "by setting CODEX_SESSION_ID in .codex-review/config.env?"
    )
    for other in open_cycles_elsewhere(store.paths)[:3]:
        fix += f" If this is the task '{other.task_description}', bring its open cycle here: "
        fix += f"`{commands.move(other.branch)}`."
    raise NoSession(f"Branch {store.paths.branch} has no review session.", fix)


def opened_for(store: Store, config: Config, cycle: Cycle, phase: Phase) -> Cycle:
    """A closed cycle takes a round only on work that a rebase or a merge has put on a new base."""
    if not cycle.closed:
        return cycle
    from codex_review.commands.standing import may_reopen

    if phase == "code" and may_reopen(store):
        return transitions.reset(cycle, config.max_iterations)
    raise ReviewError(
        f"The cycle for the task '{cycle.task_description}' is closed: its code was approved.",
        f"For a new task run `{commands.INIT}`. For more work on this one run `{commands.RESET}`.",
    )
