"""What a round is about, a plan or a change, and how one session is shown it."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from codex_review.model.change import ReviewedChange


class Previous(Struct, frozen=True):
    """A session's last round of the same phase."""

    attempt: str
    # The digest of the work that it was about.
    subject: str
    point: str = ""
    unread: bool = False
    # HEAD at the time. The session has had the commit messages up to there.
    head: str = ""


class Presentation(Struct):
    # One message each.
    parts: list[str]
    # What was too long for a message. An approval then needs a sign that the reviewer read it.
    must_read: str = ""
    # Whether a file was shown in an earlier round and is unchanged.
    seen_before: Callable[[str | None], bool] = lambda _: False


class Source(Struct, frozen=True):
    """A file that a finding cites. Its text is not masked, and is None where it must not be quoted."""

    text: str | None
    blob: str = ""


class Work(Protocol):
    # Names the content that a verdict is about.
    digest: str

    def cache_key(self) -> str:
        """Whatever else would make the same request deserve a new answer."""

    def save(self, directory: Path, attempt: str) -> None:
        """Save what prompts point to, once the round is certain to be sent. It comes before `show`."""

    def show(self, previous: Previous | None) -> Presentation:
        """All of the work, or what has changed since the session's previous round."""

    def source(self, path: str) -> Source | None:
        """None where there is no such file."""

    def finish(self) -> ReviewedChange | None:
        """Save what the next round needs to know, once the reviewer has answered."""

    def close(self) -> None:
        """Wait for background work. It is called whether or not the round succeeded."""
