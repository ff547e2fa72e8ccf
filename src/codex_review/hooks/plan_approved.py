"""After ExitPlanMode: the user approved the plan, perhaps having edited it in the dialog."""

from codex_review.config import auto_review
from codex_review.hooks.dispatch import Event, Reply
from codex_review.model import commands, transitions
from codex_review.model.record import ApprovedPlan
from codex_review.secrets.masker import Masker
from codex_review.store import files
from codex_review.store.branch import Store
from codex_review.text import digest_of


def handle(event: Event) -> Reply | None:
    store = Store(event.paths)
    with store.writing("hook plan-approved"):
        cycle = store.load()
        if cycle is None or cycle.closed or cycle.approved_plan is None:
            return None
        # With the gate off, this may be another session's plan for other work.
        if cycle.claude_session not in ("", event.session):
            return None
        plan = event.text("tool_response", "plan")
        edited = bool(plan) and digest_of(plan) != cycle.approved_plan.digest
        users_edit = None
        if edited:
            name = files.free_stem(event.paths.home, "plan-edited", ".md") + ".md"
            files.replace(event.paths.home / name, Masker(event.paths.location.root).mask(plan))
            users_edit = ApprovedPlan(name, digest_of(plan), edited_by_user=True)
        store.save(transitions.start_implementing(cycle, users_edit))
    automatic = auto_review(event.paths.config)
    if automatic:
        from codex_review.hooks.stop import remember_present_work

        remember_present_work(store)  # What is in the tree before the work starts is not the work.
    if automatic is False:
        return None
    held = " The user edited the plan, and the code review is held to their version." * edited
    return event.context(
        f"codex-review: the phase is now implementing.{held} When the work is done, run: {commands.CODE}"
    )
