"""A finding, as it is stored in `cycle.json` and in the ledger."""

from typing import Literal

from msgspec import Struct

from codex_review.model.change import ObjectId
from codex_review.model.proof import Reproduction, Run

Phase = Literal["plan", "code"]
Severity = Literal["critical", "important", "minor"]
Status = Literal["open", "fixed", "withdrawn", "waived"]
EventKind = Literal["raised", "carried", "answered", "upheld", "repeated", "fixed", "withdrawn", "waived", "reopened"]

SEVERITIES: tuple[Severity, ...] = ("critical", "important", "minor")


class Event(Struct, frozen=True):
    # 0 for what happened outside this cycle's rounds.
    round: int
    kind: EventKind
    text: str
    at: str


class Excerpt(Struct, frozen=True):
    """The lines around a finding."""

    first_line: int
    text: str


class Trace(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The work that a finding is about, by which it is recognised in other cycles and on other branches."""

    branch: str
    point: ObjectId = ""
    # For each stored path, the blob before the faulty change and the blob with it. Empty means no file.
    files: dict[str, tuple[ObjectId, ObjectId]] = {}
    # Checksums of the lines that the change added or removed there.
    lines: list[int] = []
    # The branch's whole change at the time, as `files`. The fix is what differs from it.
    whole: dict[str, tuple[ObjectId, ObjectId]] = {}
    # Once it is fixed: the checksums that the fix brought into the branch's change, and those that it took out.
    fix_added: list[int] = []
    fix_removed: list[int] = []
    # False where the fix left `files` as they were, so that finding them so again says nothing.
    fixed_in_place: bool = True
    # The digest of the plan, for a finding on a plan.
    plan: str = ""


class Finding(Struct, frozen=True, kw_only=True):
    # `id` holds within a cycle. `key`, such as F1@3fa9c2, holds everywhere, and stays when the finding is carried.
    id: str = ""
    key: str = ""
    phase: Phase
    severity: Severity
    pre_existing: bool = False
    title: str
    scenario: str = ""
    fix: str = ""
    rule: str | None = None

    file: str | None = None
    line: int | None = None
    quote: str | None = None
    place: Literal["unchecked", "confirmed", "corrected", "not found"] = "unchecked"
    code: str = ""
    excerpt: Excerpt | None = None
    # The version of the file in which `line` counts.
    blob: ObjectId = ""
    # Its own line has been edited or removed since, so `line` is where that happened.
    displaced: bool = False
    # The hunks that the reviewer accepted as its fix.
    fix_diff: str = ""
    trace: Trace | None = None

    proof: str | None = None
    # The script held a credential, so what is stored of it cannot be run again.
    proof_masked: bool = False
    reproduction: Reproduction | None = None
    # The proof's latest run, before a later round.
    rerun: Run | None = None
    # In format 1, a proof was a command that the reviewer itself had run.
    reviewers_run: Run | None = None

    repeats: str | None = None
    caused_by_last_change: bool = False
    # The reviewer called it pre-existing, and this is why that does not hold.
    not_pre_existing: str = ""
    late: bool = False
    repeats_waived: bool = False
    status: Status = "open"
    history: list[Event] = []
    # When it last changed, in nanoseconds. Of two copies of a finding, the later one counts.
    order: int = 0

    @property
    def is_carried(self) -> bool:
        return any(event.kind == "carried" for event in self.history)

    @property
    def is_rerunnable(self) -> bool:
        return bool(self.proof and self.reproduction and not self.proof_masked)

    @property
    def proof_says_nothing(self) -> bool:
        """It passes now, but it also passed while the defect was said to be there."""
        runs = (self.reproduction and self.reproduction.change, self.rerun)
        return all(run and run.outcome == "passed" for run in runs)

    def said(self, kind: EventKind) -> list[str]:
        return [event.text for event in self.history if event.kind == kind]

    def ruling(self) -> str:
        """The reason for its status: the reviewer's, or the user's for a waiver."""
        reasons = [event.text for event in self.history if event.kind == self.status]
        return reasons[-1] if reasons else ""


def key_of(finding_id: str, cycle_id: str) -> str:
    return f"{finding_id}@{cycle_id}"
