"""What outlives a cycle: its approvals and findings. A change here needs a new format and a migration."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from codex_review.model import verdict
from codex_review.model.change import ObjectId
from codex_review.model.finding import Finding
from codex_review.model.record import Cycle
from codex_review.model.step import Step

FORMAT = 1

Ending = Literal["", "approved", "stopped", "dropped"]


class Entry(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One cycle, or one acceptance."""

    id: str
    branch: str
    task: str = ""
    started_at: str = ""
    start: ObjectId | None = None
    once: bool = False
    about: str = ""
    # The digest of what its last round reviewed.
    subject: str = ""
    # When that round ended, in nanoseconds.
    reviewed: int = 0
    calibrated: bool = True
    claude_sessions: list[str] = []
    ending: Ending = ""
    steps: list[Step] = []
    findings: list[Finding] = []


class Known(Struct, frozen=True):
    """The latest copy of a finding, and the cycle that has it."""

    finding: Finding
    entry: Entry

    @property
    def only_once(self) -> bool:
        """No cycle has it, only single reviews, which bear on no approval."""
        return self.entry.once

    @property
    def would_block(self) -> bool:
        return verdict.would_block(self.finding, self.entry.calibrated)


class Ledger(Struct, frozen=True):
    format: int = FORMAT
    # In the order in which they began.
    entries: dict[str, Entry] = {}

    def including(self, *entries: Entry) -> "Ledger":
        return replace(self, entries=self.entries | {entry.id: entry for entry in entries})

    def steps(self) -> list[Step]:
        """Oldest first."""
        return sorted((step for entry in self.entries.values() for step in entry.steps), key=lambda step: step.order)

    def findings(self) -> dict[str, Known]:
        """By key. A single review's copy never outranks a cycle's, so that it bears on no approval."""
        latest: dict[str, Known] = {}
        for entry in self.entries.values():
            for finding in entry.findings:
                known = latest.get(finding.key)
                if known is None or (not known.only_once, known.finding.order) <= (not entry.once, finding.order):
                    latest[finding.key] = Known(finding, entry)
        return latest

    def cycles_on(self, branch: str) -> Iterator[Entry]:
        """Newest first, without single reviews and acceptances."""
        for entry in reversed(self.entries.values()):
            if entry.branch == branch and entry.start is not None and not entry.once:
                yield entry


def entry_of(cycle: Cycle, ending: Ending = "") -> Entry:
    return Entry(
        id=cycle.id,
        branch=cycle.branch,
        task=cycle.task_description,
        started_at=cycle.started_at,
        start=cycle.scope.start if cycle.scope else None,
        once=cycle.once,
        about=cycle.about,
        subject=cycle.rounds[-1].subject if cycle.rounds else "",
        reviewed=cycle.rounds[-1].order if cycle.rounds else 0,
        calibrated=cycle.calibrated,
        claude_sessions=sorted({cycle.opened_by, cycle.claude_session} - {""}),
        ending="approved" if cycle.closed else ending,
        # A single review approves nothing.
        steps=[] if cycle.once else cycle.approvals,
        findings=cycle.findings,
    )
