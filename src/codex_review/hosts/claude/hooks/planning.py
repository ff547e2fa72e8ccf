"""In plan mode with AUTO_REVIEW=true: tell Claude of the review before the gate has to deny."""

from codex_review.hosts.claude.hooks.event import Event, Reply
from codex_review.model import commands


def handle(event: Event) -> Reply:
    return event.context(
        "This project has every plan and its code reviewed with codex-review, and ExitPlanMode is denied until "
        "the plan is approved. Load the codex-review skill. Unless this very task has an open cycle, start one "
        f"(`{commands.INIT}`), write the plan, then run `{commands.send('plan')}`."
    )
