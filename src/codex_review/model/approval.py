"""An approval: a change from one content to another, which can be replayed on any base."""

from typing import Literal

from msgspec import Struct

from codex_review.model.change import ReviewedChange
from codex_review.model.changeset import NO_CHANGES, Changeset
from codex_review.model.proof import ProjectCheck

Kind = Literal["approved", "waived", "accepted"]


class Approval(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    kind: Kind = "approved"
    # Where it was given. An acceptance has no cycle and no round.
    cycle: str = ""
    round: int = 0
    branch: str = ""
    task: str = ""
    reviewer: str = ""
    model: str = ""
    sandbox: str = ""
    check: ProjectCheck | None = None
    # The user's words, for an acceptance.
    reason: str = ""
    at: str
    order: int

    change: ReviewedChange
    # What the reviewer was shown, or the user accepted.
    files: Changeset = NO_CHANGES
    # The approvals that covered the rest of the branch at the time.
    parents: list[str] = []
    # All of the branch's change from its published point, where that is not simply the parents' files and then these.
    # `parents` then names every approval in it, not only the newest.
    whole: Changeset | None = None
    # Earlier approvals whose work the reviewer was shown again.
    reviewed_again: list[str] = []
    # The keys of the waivers, and of the serious findings that stood without blocking.
    caveats: list[str] = []

    # For one that comes from a shared note: the commit that has the note, the approvals that it lists, and the
    # withdrawals that it answers.
    note: str = ""
    listed: "list[Approval]" = []
    answers: list[str] = []
    # For one of those, whether it was on an older base when it was shared.
    older_base: bool = False
