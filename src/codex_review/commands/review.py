"""`plan` and `code`: a round of the branch's cycle."""

from codex_review.commands.check import check, has_new_base
from codex_review.config import Config
from codex_review.errors import NoSession, ReviewError
from codex_review.model import commands, transitions
from codex_review.model.finding import Phase
from codex_review.model.record import Cycle
from codex_review.reviewers.programs import refuse_inside_sandbox
from codex_review.rounds.request import Request
from codex_review.rounds.result import Observer, Result
from codex_review.rounds.round import run_round
from codex_review.store.archive import open_cycles_elsewhere
from codex_review.store.branch import Store


def review(store: Store, config: Config, request: Request, observer: Observer) -> Result:
    store.require_writable()
    _require_session(store, config)
    refuse_inside_sandbox()
    with store.writing(request.phase) as hold:
        stored = _require_session(store, config)
        cycle = _opened_for(store, config, stored, request.phase)
        observer.tell(_task_line(cycle))
        return run_round(store, hold, config, cycle, request, observer, on_failure=stored)


def _require_session(store: Store, config: Config) -> Cycle:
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


def _opened_for(store: Store, config: Config, cycle: Cycle, phase: Phase) -> Cycle:
    """A closed cycle takes a round only on work that a rebase or a merge has put on a new base."""
    if not cycle.closed:
        return cycle
    if phase == "code" and has_new_base(check(store).coverage):
        return transitions.reset(cycle, config.max_iterations)
    raise ReviewError(
        f"The cycle for the task '{cycle.task_description}' is closed: its code was approved.",
        f"For a new task run `{commands.INIT}`. For more work on this one run `{commands.RESET}`.",
    )


def _task_line(cycle: Cycle) -> str:
    label = cycle.task_description or "(no label)"
    if not (cycle.rounds or cycle.reviews_completed):
        return f"Task: {label}"
    previous = cycle.rounds[-1].at if cycle.rounds else cycle.last_review_timestamp
    return f"Continuing task: {label} (previous round {previous or 'unknown'})"
