"""One line of a shared note. Other clones and other versions read it, so a change here needs a new format."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from codex_review.model.change import Names
from codex_review.model.finding import Phase, Severity

FORMAT = 1

_Id = Annotated[str, Meta(pattern=r"\A([0-9a-f]{40}|[0-9a-f]{64})?\Z")]
_Version = Annotated[str, Meta(pattern=r"\A((100644|100755|120000|160000) ([0-9a-f]{40}|[0-9a-f]{64}))?\Z")]
_Word = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9@:-]{0,40}\Z")]
_Count = Annotated[int, Meta(ge=0, le=2**63 - 1)]


class Caveat(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A finding, without its code, scenario, proof or output."""

    key: _Word
    phase: Phase
    severity: Severity
    status: Literal["open", "waived"]
    title: str
    file: str | None = None
    line: _Count | None = None
    pre_existing: bool = False
    late: bool = False
    repeats_waived: bool = False
    # The user's words, for a waiver.
    reason: str = ""


class Scope(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What the reviewer was shown. Each field is that of `ReviewedChange`."""

    base_name: str
    paths: list[str] = []
    files: _Count = 0
    added: _Count = 0
    removed: _Count = 0
    parts: _Count = 1
    listed_only: Names = field(default_factory=Names)
    not_shown: Names = field(default_factory=Names)
    undecodable: Names = field(default_factory=Names)
    masked: Names = field(default_factory=Names)
    credentials: Names = field(default_factory=Names)
    nested: Names = field(default_factory=Names)


class Given(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One approval or acceptance."""

    kind: Literal["approved", "waived", "accepted"]
    task: str = ""
    reviewer: _Word = ""
    model: str = ""
    reason: str = ""
    at: _Word
    older_base: bool = False
    scope: Scope
    caveats: list[Caveat] = []


class Shared(Struct, frozen=True, kw_only=True):
    """All that covers a commit, as one step. So it names no version that only the author's clone has."""

    format: int = FORMAT
    # When the last of its approvals and waivers was given, in nanoseconds.
    order: _Count
    # The published point with its tree, and the commit's tree.
    point: _Id
    base: _Id
    tree: _Id
    # For each stored path, the version at the point and in the commit.
    files: dict[str, tuple[_Version, _Version]]
    approvals: Annotated[list[Given], Meta(min_length=1)]
