"""After ExitPlanMode: the user approved the plan, perhaps having edited it in the dialog."""

from contextlib import suppress

from codex_review.approvals import ledger
from codex_review.errors import ReviewError
from codex_review.hosts.claude.hooks.cycles import replacement_notice
from codex_review.hosts.claude.hooks.event import Event, Reply
from codex_review.model import commands, transitions
from codex_review.model.record import ApprovedPlan
from codex_review.store import files
from codex_review.store.branch import Store
from codex_review.text import digest_of


def handle(event: Event) -> Reply | None:
    store = Store(event.paths)
    if notice := replacement_notice(event, store.load()):
        return event.context(f"codex-review: {notice}")
    with store.writing("hook plan-approved"):
        cycle = store.load()
        if cycle is None or cycle.closed or cycle.approved_plan is None:
            return None
        # With the gate off, this may be another session's plan for other work.
        if cycle.author_session not in ("", event.session):
            return None
        users_edit = _keep_users_edit(event, cycle.approved_plan)
        ledger.save(store, transitions.start_implementing(cycle, users_edit))
    if event.auto_review is False:
        return None
    if event.auto_review:
        _set_earlier_edits_aside(store)
    sentences = ["codex-review: the phase is now implementing."]
    if users_edit:
        sentences.append("The user edited the plan, and the code review is held to their version.")
    sentences.append(f"When the work is done, run: {commands.CODE}")
    return event.context(" ".join(sentences))


def _keep_users_edit(event: Event, approved: ApprovedPlan) -> ApprovedPlan | None:
    plan = event.text("tool_response", "plan")
    if not plan or digest_of(plan) == approved.digest:
        return None
    from codex_review.secrets.masker import Masker

    name = files.free_stem(event.paths.home, "plan-edited", ".md") + ".md"
    files.replace(event.paths.home / name, Masker(event.paths.location.root).mask(plan))
    return ApprovedPlan(name, digest_of(plan), edited_by_user=True)


def _set_earlier_edits_aside(store: Store) -> None:
    """What is in the tree before the work starts is not the work, so the Stop hook must not ask for its review."""
    from codex_review.commands.check import check
    from codex_review.hosts.claude.hooks.reminders import remember

    with suppress(ReviewError):  # A shallow clone may lack the history. The code round says what to fetch.
        remember(store.paths, check(store).coverage)
