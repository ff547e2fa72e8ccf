"""One line of a shared note. Other clones and other versions read it, so a change here needs a new format."""

from collections.abc import Iterable
from typing import Annotated, Literal

from msgspec import Meta, Struct

from codex_review.model.approval import Approval, Kind
from codex_review.model.change import NO_NAMES, Names
from codex_review.model.changeset import StoredChange
from codex_review.model.finding import Phase, Severity

FORMAT = 2

_Id = Annotated[str, Meta(pattern=r"\A([0-9a-f]{40}|[0-9a-f]{64})?\Z")]
_Word = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9@:.-]{0,40}\Z")]
_Count = Annotated[int, Meta(ge=0, le=2**63 - 1)]


class Caveat(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A finding, without its code, scenario, proof or output."""

    key: Annotated[str, Meta(pattern=r"\AF[0-9]{1,9}@[a-z0-9]{1,30}\Z")]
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


class SharedScope(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What the reviewer was shown. Each field is that of `ReviewedChange`."""

    base_name: str
    paths: list[str] = []
    conflicts: list[str] = []
    files: _Count = 0
    added: _Count = 0
    removed: _Count = 0
    parts: _Count = 1
    listed_only: Names = NO_NAMES
    not_shown: Names = NO_NAMES
    undecodable: Names = NO_NAMES
    masked: Names = NO_NAMES
    credentials: Names = NO_NAMES
    nested: Names = NO_NAMES


class SharedCheck(Struct, frozen=True):
    """The project's own check command, without its output."""

    command: str
    outcome: Literal["passed", "failed", "not run"]


class SharedApproval(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: _Word
    kind: Kind
    task: str = ""
    reviewer: _Word = ""
    model: str = ""
    sandbox: str = ""
    check: SharedCheck | None = None
    reason: str = ""
    at: _Word
    older_base: bool = False
    scope: SharedScope
    caveats: list[Caveat] = []


class _Line(Struct, frozen=True, kw_only=True, tag_field="kind"):
    format: int = FORMAT


class Shared(_Line, frozen=True, kw_only=True, tag="approval"):
    """All that covers a commit, as one change. So it names no version that only the author's clone has."""

    # When the last of its approvals and waivers was given, in nanoseconds.
    order: _Count
    # The published point with its tree, and the commit's tree.
    point: _Id
    base: _Id
    tree: _Id
    files: dict[str, StoredChange]
    approvals: Annotated[list[SharedApproval], Meta(min_length=1)]
    # The withdrawals of this work whose blockers have been ruled on or waived since.
    answers: list[_Word] = []


class Withdrawal(_Line, frozen=True, kw_only=True, tag="withdrawal"):
    """Some shared work has been rejected since. That holds for all that is built on it, until a note answers it."""

    id: _Word
    # When the last thing happened to its blockers, in nanoseconds.
    order: _Count
    approvals: Annotated[list[_Word], Meta(min_length=1)]
    # The files of that work which the blockers are about.
    point: _Id
    files: dict[str, StoredChange]
    blockers: Annotated[list[Caveat], Meta(min_length=1)]

    def names(self, approvals: Iterable[Approval | SharedApproval]) -> bool:
        """Whether all of its approvals are among these. One that was shared with no id goes by its time."""
        return {name for approval in approvals for name in (approval.id, approval.at)}.issuperset(self.approvals)


Line = Shared | Withdrawal
