"""When a Claude session starts, resumes or is compacted: two lines about the open cycle."""

from codex_review.hosts.claude.hooks.cycles import replacement_notice
from codex_review.hosts.claude.hooks.event import Event, Reply
from codex_review.model import commands
from codex_review.model.action import next_action
from codex_review.store.branch import Store
from codex_review.text import one_line
from codex_review.views.next_step import for_an_agent

# Accepting a plan with "clear context" runs no hook of its own, and this one cannot tell it from /clear.
_AFTER_CLEARING = (
    "If the user's message tells you to implement the plan, they have approved it, so do not ask again. "
    f"Run `{commands.IMPLEMENT}`, implement the plan, then run: {commands.CODE} "
    "Otherwise the plan still needs their approval."
)


def handle(event: Event) -> Reply | None:
    cycle = Store(event.paths).load()
    if cycle is None or cycle.closed:
        return None
    if notice := replacement_notice(event, cycle):
        return event.context(f"codex-review: {notice}")
    action = next_action(cycle)
    next_step = one_line(for_an_agent(action), 1200)
    if action.kind == "put plan to user" and event.text("source") == "clear":
        next_step = _AFTER_CLEARING
    return event.context(
        f"This branch has an open codex-review cycle for the task '{one_line(cycle.task_description)}': "
        f"phase {one_line(cycle.phase)}, round {cycle.iteration}/{cycle.max_iterations}.\n"
        f"If you work on that task, load the codex-review skill. Next: {next_step}"
    )
