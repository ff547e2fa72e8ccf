"""When a Claude session starts, resumes or is compacted: two lines about the open cycle."""

from codex_review.hosts.claude.hooks.cycles import replacement_notice
from codex_review.hosts.claude.hooks.event import Event, Reply
from codex_review.model.action import next_action
from codex_review.store.branch import Store
from codex_review.text import one_line
from codex_review.views.next_step import for_an_agent


def handle(event: Event) -> Reply | None:
    cycle = Store(event.paths).load()
    if cycle is None or cycle.closed:
        return None
    if notice := replacement_notice(event, cycle):
        return event.context(f"codex-review: {notice}")
    next_step = one_line(for_an_agent(next_action(cycle)), 1200)
    return event.context(
        f"This branch has an open codex-review cycle for the task '{one_line(cycle.task_description)}': "
        f"phase {one_line(cycle.phase)}, round {cycle.iteration}/{cycle.max_iterations}.\n"
        f"If you work on that task, load the codex-review skill. Next: {next_step}"
    )
