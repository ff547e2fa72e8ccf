"""What a round is about: a plan or a change."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from codex_review.store.record import Extent, Round


class Showing(Struct):
    """The work as one session gets it."""

    text: str
    # What did not fit in the prompt. An approval then needs a sign that the reviewer read it.
    left_to_reviewer: str = ""
    # Whether a file was shown in an earlier round and is unchanged.
    seen_before: Callable[[str | None], bool] = lambda _: False


class Subject(Protocol):
    # Names the content that a verdict is about.
    digest: str

    def surroundings(self) -> str:
        """Whatever else would make the same request deserve a new answer."""

    def prepare(self, directory: Path, attempt: str) -> None:
        """Save what prompts point to, once the round is certain to be sent."""

    def show(self, previous: Round | None) -> Showing:
        """All of the work, or what has changed since the session's previous round."""

    def cited(self, path: str) -> str | bool:
        """A file's text, or only whether it exists where the text cannot be had."""

    def close(self, has_read: bool) -> Extent | None:
        """Save what the next round needs to know about the last showing."""
