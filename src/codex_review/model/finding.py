"""A finding and what happened to it, as stored in `cycle.json` and in the ledger."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace

from codex_review.model.change import ObjectId
from codex_review.model.changeset import NO_CHANGES, Changeset
from codex_review.model.proof import Mark, Reproduction, Run

Phase = Literal["plan", "code"]
Severity = Literal["critical", "important", "minor"]
Status = Literal["open", "fixed", "withdrawn", "waived"]
CodeState = Literal["same", "changed", "gone"]
EventKind = Literal[
    # The reviewer's.
    "raised",
    "repeated",
    "upheld",
    "demoted",
    "fixed",
    "withdrawn",
    # The author's.
    "answered",
    # The tool's.
    "carried",
    "reopened",
    # The user's.
    "waived",
    "unwaived",
]

SEVERITIES: tuple[Severity, ...] = ("critical", "important", "minor")

_STATUS_AFTER: dict[EventKind, Status] = {
    "raised": "open",
    "upheld": "open",
    "reopened": "open",
    "fixed": "fixed",
    "withdrawn": "withdrawn",
}


class Excerpt(Struct, frozen=True):
    """The lines around a finding."""

    first_line: int
    text: str


class Anchor(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The code that a finding cites, as the reviewer saw it. It is masked."""

    # Empty where there is nothing to follow: for a plan, and for a file that the change deletes.
    file: str = ""
    line: int | None = None
    code: str = ""
    excerpt: Excerpt | None = None
    # The version of the file in which `line` counts, and the published point at the time.
    blob: ObjectId = ""
    point: ObjectId = ""

    @property
    def lines(self) -> range:
        if self.line is None:
            return range(0)
        return range(self.line, self.line + self.code.count("\n") + 1)


class Sighting(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The work in which a reviewer saw a finding: a plan, or else a branch's change."""

    # The plan's digest.
    plan: str = ""
    # The branch's whole change from this commit, and the latest approvals that the branch had by then.
    point: ObjectId = ""
    whole: Changeset = NO_CHANGES
    approvals: list[str] = []
    # The part of it that may hold the defect, and the lines, if the branch added those that the finding cites.
    files: Changeset = NO_CHANGES
    anchor: Anchor | None = None


class Fix(Struct, frozen=True, omit_defaults=True):
    """How the work that a reviewer ruled fixed differed from the work that had the defect."""

    # Checksums of the edits that came into the branch's change, and of those that left it.
    added: list[int] = []
    removed: list[int] = []
    # Whether the files that may hold the defect were edited.
    in_place: bool = False
    # The approval that already covered that work, if any.
    approval: str = ""


class Event(Struct, frozen=True, omit_defaults=True):
    # 0 for what happened outside this cycle.
    round: int
    kind: EventKind
    text: str
    at: str
    # It tells apart two events that are otherwise alike. Their sequence is that of the history.
    order: int = 0
    cycle: str = ""
    sighting: Sighting | None = None
    fix: Fix | None = None

    @property
    def identity(self) -> tuple[str, str, str, int]:
        """The same in the ledger and in every cycle that has the event."""
        return self.kind, self.text, self.at, self.order

    @property
    def is_the_users(self) -> bool:
        return self.kind in ("waived", "unwaived")


class Edit(Struct, frozen=True, forbid_unknown_fields=True):
    # An exact replacement that a reviewer suggests. An empty `old` makes a new file.
    # This is no docstring, since that would go into the answer's schema.

    file: str
    old: str
    new: str


class Finding(Struct, frozen=True, kw_only=True):
    # `id` holds within a cycle. `key`, such as F1@3fa9c2d0, holds everywhere.
    id: str = ""
    key: str = ""
    phase: Phase
    raised_as: Severity = field(name="severity")
    pre_existing: bool = False
    title: str
    scenario: str = ""
    fix: str = ""
    edits: list[Edit] = []
    rule: str | None = None

    # What the reviewer cited, and whether that was found.
    quote: str | None = None
    place: Literal["unchecked", "confirmed", "corrected", "not found"] = "unchecked"
    anchor: Anchor | None = None
    # Where that code was when `locate` last looked, and in which round.
    file: str | None = None
    line: int | None = None
    code_state: CodeState = "same"
    located_in: int = 0

    proof: str | None = None
    # The script held a credential, so what is stored of it cannot be run again.
    proof_masked: bool = False
    reproduction: Reproduction | None = None
    # The proof's latest run, before a later round.
    rerun: Run | None = None
    # Where the reviewer ran the proof, and the tool did not.
    reviewers_run: Run | None = None

    # The id and the key of the finding that it repeats.
    repeats: str | None = None
    repeats_key: str = ""
    repeats_waived: bool = False
    caused_by_last_change: bool = False
    # The reviewer called it pre-existing, and this is why that does not hold.
    not_pre_existing: str = ""
    late: bool = False
    # False where the project lets every finding block.
    calibrated: bool = True
    # It follows from the history: see `with_history`.
    status: Status = "open"
    history: list[Event] = []

    @property
    def is_demoted(self) -> bool:
        """The reviewer has ruled that what is left of it is minor."""
        kinds = [event.kind for event in self.history if event.kind in ("demoted", "reopened")]
        return kinds[-1:] == ["demoted"]

    @property
    def severity(self) -> Severity:
        return "minor" if self.is_demoted else self.raised_as

    @property
    def is_the_authors(self) -> bool:
        """It is in this work, and the user has not already taken it on themselves."""
        return not (self.pre_existing or self.repeats_waived)

    @property
    def can_block(self) -> bool:
        """Whether it is grave enough. `findings.standing` says whether it blocks some work."""
        return self.is_the_authors and is_serious("minor" if self.late else self.severity, self.calibrated)

    @property
    def could_block(self) -> bool:
        """The same as it was raised. A demoted one still blocks the work that lacks its fix."""
        return self.can_block or (self.is_the_authors and self.is_demoted)

    @property
    def needs_ruling(self) -> bool:
        return self.status == "open" and self.can_block

    @property
    def code(self) -> str:
        return self.anchor.code if self.anchor else ""

    @property
    def is_carried(self) -> bool:
        return any(event.kind == "carried" for event in self.history)

    @property
    def first_run(self) -> Run | None:
        return self.reproduction.change if self.reproduction else self.reviewers_run

    @property
    def is_rerunnable(self) -> bool:
        return bool(self.proof and self.reproduction and not self.proof_masked)

    @property
    def proof_mark(self) -> Mark | None:
        return self.reproduction.mark if self.reproduction else None

    @property
    def is_unconfirmed(self) -> bool:
        """Its proof has failed, and has never been seen to pass."""
        return self.proof_mark is Mark.UNCONFIRMED

    @property
    def is_confirmed(self) -> bool:
        """Its proof has been seen to fail, and to pass."""
        return self.proof_mark in (Mark.PASSES_ON_THE_BASE, Mark.PASSES_WITH_THE_EDITS)

    @property
    def has_tested_fix(self) -> bool:
        edited = self.reproduction and self.reproduction.edited
        return bool(self.edits and edited and edited.outcome == "passed")

    @property
    def is_a_regression(self) -> bool:
        """Its proof failed on the change and passed on the base."""
        return self.proof_mark is Mark.PASSES_ON_THE_BASE

    @property
    def still_fails(self) -> bool:
        return self.rerun is not None and self.rerun.outcome == "failed"

    @property
    def proof_says_nothing(self) -> bool:
        """It passes now, but it also passed while the defect was said to be there."""
        runs = (self.reproduction and self.reproduction.change, self.rerun)
        return all(run and run.outcome == "passed" for run in runs)

    @property
    def sightings(self) -> list[Sighting]:
        return [event.sighting for event in self.history if event.sighting]

    @property
    def users_decision(self) -> Event | None:
        """The latest waiver, or its withdrawal."""
        return next((event for event in reversed(self.history) if event.is_the_users), None)

    def with_history(self, history: list[Event]) -> "Finding":
        """A waiver outranks every ruling."""
        status: Status = "open"
        for event in history:
            status = _STATUS_AFTER.get(event.kind, status)
        finding = replace(self, history=history, status=status)
        decision = finding.users_decision
        if decision and decision.kind == "waived":
            return replace(finding, status="waived")
        return finding

    def is_at_least(self, severity: Severity) -> bool:
        return SEVERITIES.index(self.severity) <= SEVERITIES.index(severity)

    def excuses(self, repeat: "Finding") -> bool:
        """The user accepted a risk of a certain size. A graver one needs their decision too."""
        return (self.status == "waived" or self.repeats_waived) and self.is_at_least(repeat.severity)

    def said(self, kind: EventKind) -> list[str]:
        return [event.text for event in self.history if event.kind == kind]

    def ruling(self) -> str:
        """The reason for its status: the reviewer's, or the user's for a waiver."""
        reasons = [event.text for event in self.history if event.kind == self.status]
        return reasons[-1] if reasons else ""


def is_serious(severity: str, calibrated: bool) -> bool:
    return severity != "minor" or not calibrated


def key_of(finding_id: str, cycle_id: str) -> str:
    return f"{finding_id}@{cycle_id}"


def by_severity(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity))


def with_repeats_settled(findings: Iterable[Finding]) -> list[Finding]:
    """A waiver extends to the findings that repeat it, and so does taking it back. They come oldest first."""
    settled: dict[str, Finding] = {}
    for finding in findings:
        if earlier := settled.get(finding.repeats_key):
            finding = replace(finding, repeats_waived=earlier.excuses(finding))
        settled[finding.key] = finding
    return list(settled.values())
