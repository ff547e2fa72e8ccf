"""From Claude Code's own error messages to a cause and a fix."""

import re

from codex_review.errors import ReviewError
from codex_review.model import commands
from codex_review.reviewers.protocol import SessionLost
from codex_review.sandbox.process import RETRY
from codex_review.text import one_line

_WAYS_OUT = f"add `--reviewer codex` to the same command; or, in a cycle, give up with `{commands.STOP}`."


def classify(said: str, status: int | None) -> ReviewError:
    quoted = f"Claude Code said: {one_line(said, 700)}"
    if re.search(r"No conversation found|[Pp]rompt is too long", said):
        return SessionLost(f"The Claude session is gone, or too full to go on. {quoted}", f"Please {RETRY}.")
    if re.search(r"(?i)credit balance|out of (extra usage|credits)|spend(ing)? (cap|limit)|usage limits", said):
        return ReviewError(
            f"The Anthropic account's quota is spent. {quoted}", f"Ask the user: add credits, and {RETRY}; {_WAYS_OUT}"
        )
    if re.search(r"(?i)usage policy|content filter|safeguards flagged", said):
        return ReviewError(
            f"The model service refused the content of the review, and would refuse it again. {quoted}",
            f"Ask the user: {_WAYS_OUT}",
        )
    if status in (401, 403) or "/login" in said:
        cause, fix = ("Claude Code is not logged in, or its login was refused.", "Have the user log in to `claude`")
    elif status == 429:
        cause, fix = ("Claude's rate limit or usage limit is reached.", f"Give up with `{commands.STOP}`, or wait")
    elif status == 404:
        cause, fix = "The service does not offer this model.", "Correct CODEX_CLAUDE_MODEL"
    elif status and status >= 500:
        cause, fix = "The model service has a fault or is overloaded.", "Wait a few minutes"
    else:
        cause, fix = "Claude Code failed.", f"Run `{commands.DOCTOR}`"
    return ReviewError(f"{cause} {quoted}", f"{fix}, then {RETRY}.")
