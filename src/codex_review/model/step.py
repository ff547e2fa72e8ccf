"""An approval as a step from one content to another, which can be replayed on any base."""

from typing import Annotated, Literal
from urllib.parse import quote, unquote

from msgspec import Meta, Struct

from codex_review.model.change import ObjectId, ReviewedChange
from codex_review.model.finding import Finding

# A file's mode and id, as in "100644 3fa9…". Empty means no file.
Version = Annotated[str, Meta(pattern=r"\A([0-7]{6} [0-9a-f]{40,64})?\Z")]


class Step(Struct, frozen=True, kw_only=True):
    id: str
    kind: Literal["approved", "waived", "accepted"] = "approved"
    # Where it was given. An acceptance has no round.
    cycle: str = ""
    round: int = 0
    branch: str = ""
    task: str = ""
    reviewer: str = ""
    model: str = ""
    # The user's words, for an acceptance.
    reason: str = ""
    at: str
    order: int

    change: ReviewedChange
    # For each stored path, the version before and after. None until a step of format 1 has been worked out.
    files: dict[str, tuple[Version, Version]] | None = None
    # The steps that covered the rest of the branch at the time.
    parents: list[str] = []
    # Waivers, and the serious findings that stood without blocking.
    caveats: list[Finding] = []

    @property
    def point(self) -> ObjectId:
        return self.change.point


def stored_path(path: str) -> str:
    """JSON cannot hold a file name that is not UTF-8."""
    return quote(path, safe="/ ", errors="surrogateescape")


def real_path(stored: str) -> str:
    return unquote(stored, errors="surrogateescape")
