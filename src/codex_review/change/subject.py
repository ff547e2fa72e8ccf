"""What a round is about: a plan or a change."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from codex_review.model.change import ReviewedChange
from codex_review.model.record import Round


class Presentation(Struct):
    """The work as one session gets it."""

    text: str
    # What did not fit in the prompt. An approval then needs a sign that the reviewer read it.
    left_to_reviewer: str = ""
    # Whether a file was shown in an earlier round and is unchanged.
    seen_before: Callable[[str | None], bool] = lambda _: False


class Subject(Protocol):
    # Names the content that a verdict is about.
    digest: str

    def cache_key(self) -> str:
        """Whatever else would make the same request deserve a new answer."""

    def prepare(self, directory: Path, attempt: str) -> None:
        """Save what prompts point to, once the round is certain to be sent."""

    def show(self, previous: Round | None) -> Presentation:
        """All of the work, or what has changed since the session's previous round."""

    def cited(self, path: str) -> str | bool:
        """A file's text, or only whether it exists where the text cannot be had."""

    def close(self, has_read: bool) -> ReviewedChange | None:
        """Save what the next round needs to know about the last presentation."""
