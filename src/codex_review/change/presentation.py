"""What a round is about, a plan or a change, and how one session is shown it."""

from typing import Protocol

from msgspec import Struct

from codex_review.model.record import Round


class Presentation(Struct, frozen=True):
    # One message each.
    parts: list[str]
    # What was too long for a message. An approval then needs a sign that the reviewer read it.
    must_read: str = ""
    # The files that were shown in an earlier round and are unchanged, or whether all of the work is.
    unchanged: frozenset[str] = frozenset()
    is_unchanged: bool = False


class Source(Struct, frozen=True):
    """A file that a finding cites. Its text is not masked, and is None where it must not be quoted."""

    text: str | None
    # Where the work has it, which version that is, and the published point. Empty where it cannot be followed.
    path: str = ""
    blob: str = ""
    point: str = ""


class Work(Protocol):
    # Names the content that a verdict is about.
    digest: str

    def cache_key(self) -> str:
        """Whatever else would make the same request deserve a new answer."""

    def files(self) -> dict[str, str | bytes]:
        """What to save in the cycle's directory, by name, for prompts to point to and for later rounds."""

    def show(self, previous: Round | None, searching: bool = True) -> Presentation:
        """All of the work, or what has changed since the session's previous round. `searching` adds related code."""

    def source(self, path: str) -> Source | None:
        """None where there is no such file."""
