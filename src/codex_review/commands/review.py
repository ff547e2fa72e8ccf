"""`plan` and `code`: a round of the branch's cycle."""

from codex_review.commands import admission
from codex_review.commands.result import Observer, Result
from codex_review.config import Config
from codex_review.model.record import Cycle
from codex_review.reviewers import refuse_inside_sandbox
from codex_review.rounds.request import Request, reviewers_for
from codex_review.rounds.site import Site
from codex_review.store.branch import Store
from codex_review.store.lock import Hold


def review(store: Store, config: Config, request: Request, observer: Observer) -> Result:
    store.require_writable()
    admission.require_session(store, config)
    refuse_inside_sandbox()
    with store.writing(request.phase) as hold:
        stored = admission.require_session(store, config)
        cycle = admission.opened_for(store, config, stored, request.phase)
        observer.tell(_task_line(cycle))
        return run_round(store, hold, config, cycle, request, observer, on_failure=stored)


def run_round(
    store: Store, hold: Hold, config: Config, cycle: Cycle, request: Request, observer: Observer, on_failure: Cycle
) -> Result:
    with Site(store.paths, hold, config, reviewers_for(cycle, config, request)) as site:
        # The rest of a round's code loads while the sandbox is probed.
        from codex_review.commands.conduct import conduct

        return conduct(store, site, config, cycle, request, observer, on_failure)


def _task_line(cycle: Cycle) -> str:
    label = cycle.task_description or "(no label)"
    if not (cycle.rounds or cycle.reviews_completed):
        return f"Task: {label}"
    previous = cycle.rounds[-1].at if cycle.rounds else cycle.last_review_timestamp
    return f"Continuing task: {label} (previous round {previous or 'unknown'})"
