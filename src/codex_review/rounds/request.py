"""What the author asked for, and who reviews it in which session."""

import shlex
from copy import copy

from msgspec import Struct
from msgspec.structs import replace

from codex_review.change.request import Text
from codex_review.config import Config
from codex_review.model.finding import Phase
from codex_review.model.record import Cycle
from codex_review.model.reviewers import ATTACHABLE
from codex_review.model.session import Session

_INLINE_CHARACTERS = 500


class Choice(Struct, frozen=True):
    """The options that narrow a review, or turn it to something other than the working tree."""

    base: str | None = None
    paths: tuple[str, ...] = ()
    # One commit, or a whole branch.
    commit: str | None = None
    head: str | None = None


class Request(Struct, frozen=True, kw_only=True):
    """What the author asked for."""

    phase: Phase
    text: Text
    limit: int | None = None
    choice: Choice = Choice()
    # The branch that `choice.head` names.
    branch: str | None = None
    # Stands in for the task, in a review that has no cycle.
    focus: str = ""
    deep: bool = False
    reviewers: tuple[str, ...] = ()
    # For this call only.
    model: str = ""
    effort: str = ""

    def applied_to(self, config: Config, reviewer: str) -> Config:
        """`reviewer` is the one whose model is meant."""
        config = copy(config)
        config.effort = self.effort or config.effort
        if reviewer == "claude":
            config.claude_model = self.model or config.claude_model
        else:
            config.model = self.model or config.model
        return config

    def as_command(self) -> str:
        """The command that sends this again. A long text that has no file goes on stdin."""
        text = self.text.text
        words = ["codex-review", self.phase]
        is_short = len(text) <= _INLINE_CHARACTERS and text.isprintable() and not text.startswith("-")
        if self.phase == "plan":
            words += ["--plan-file", str(self.text.path or "-")]
        elif self.text.path or not is_short:
            words += ["--description-file", str(self.text.path or "-")]
        else:
            words.append(text)
        if self.choice.base:
            words += ["--base", self.choice.base]
        for path in self.choice.paths:
            words += ["--path", path]
        if self.reviewers:
            words += ["--reviewer", self.reviewers[0]]
        if self.model:
            words += ["--model", self.model]
        if self.effort:
            words += ["--effort", self.effort]
        return shlex.join(words)


def reviewers_for(cycle: Cycle, config: Config, request: Request) -> tuple[str, ...]:
    """The first one holds the cycle's session. Any other adds a pass to a deep round."""
    if request.reviewers:
        return request.reviewers
    if cycle.chosen_reviewer not in (None, config.reviewers[0]):
        return (str(cycle.chosen_reviewer),)
    return config.reviewers


def session_for(cycle: Cycle, config: Config, reviewer: str) -> Session:
    """A copy for the reviewer to update. `config.env` outranks the state, and an id from either is the user's."""
    known = cycle.sessions.get(reviewer)
    if reviewer != ATTACHABLE:
        return replace(known) if known else Session()
    wanted = config.session_id or cycle.session_id
    if known and wanted in ("", known.id):
        return replace(known, ours=known.ours and not config.session_id)
    return Session(wanted, ours=not wanted)
