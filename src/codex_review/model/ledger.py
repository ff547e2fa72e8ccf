"""What outlives a cycle: its approvals and findings. A change here needs a new format and a migration."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from codex_review.model.approval import Approval
from codex_review.model.change import ObjectId
from codex_review.model.finding import Event, Finding, with_repeats_settled
from codex_review.model.record import Cycle

FORMAT = 2

Ending = Literal["", "approved", "stopped", "dropped"]


class Review(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What the ledger keeps of a cycle or a single review."""

    id: str
    branch: str
    task: str = ""
    started_at: str = ""
    start: ObjectId | None = None
    once: bool = False
    about: str = ""
    pull_request: str = ""
    # The digest of what its last round reviewed, and when that round ended, in nanoseconds.
    subject: str = ""
    reviewed: int = 0
    author_sessions: list[str] = []
    ending: Ending = ""
    # The key of each of its findings, by the id that it has there.
    findings: dict[str, str] = {}


class Ledger(Struct, frozen=True, omit_defaults=True, dict=True):
    format: int
    # Each is in the order in which it came about.
    reviews: dict[str, Review] = {}
    approvals: list[Approval] = []
    findings: dict[str, Finding] = {}
    # The stored cycles may know more. It is never written so.
    is_partial: bool = False

    def including(self, cycle: Cycle, ending: Ending = "") -> "Ledger":
        """With this cycle's part as its record has it. A killed command may have left more here."""
        earlier = self.reviews.get(cycle.id)
        findings = dict(self.findings)
        for key in earlier.findings.values() if earlier else ():
            if key in findings and cycle.finding(key) is None:
                findings[key] = _with_events_of(findings[key], cycle.id, [])
                if not findings[key].history:
                    del findings[key]
        for finding in cycle.findings:
            holder = self.review_of(finding) if cycle.once and finding.key in findings else None
            # A single review has no say on what a cycle has raised.
            if holder is None or holder.once:
                findings[finding.key] = _merged(findings.get(finding.key), finding, cycle.id)
        # A single review approves nothing.
        own = {approval.id: approval for approval in cycle.approvals if not cycle.once}
        approvals = [own.pop(kept.id, kept) for kept in self.approvals if kept.cycle != cycle.id or kept.id in own]
        reviews = self.reviews | {cycle.id: _review_of(cycle, ending)}
        return replace(self, reviews=reviews, approvals=[*approvals, *own.values()], findings=_settled(findings))

    def with_approvals(self, approvals: Iterable[Approval]) -> "Ledger":
        """For those that no cycle gave. One from a shared note rests on nothing, so it comes first."""
        new = [approval for approval in approvals if approval.id not in self._positions]
        shared = [approval for approval in new if approval.note]
        accepted = [approval for approval in new if not approval.note]
        return replace(self, approvals=[*shared, *self.approvals, *accepted])

    def with_findings(self, findings: Iterable[Finding]) -> "Ledger":
        """For the caveats of shared notes. What this clone knows of one outranks a note."""
        return replace(self, findings={finding.key: finding for finding in findings} | self.findings)

    def with_event(self, key: str, event: Event) -> "Ledger":
        """For what the user decides outside the finding's cycle."""
        finding = self.findings[key]
        return replace(self, findings=_settled(self.findings | {key: finding.with_history([*finding.history, event])}))

    def cycles_on(self, branch: str) -> Iterator[Review]:
        """Newest first, without single reviews."""
        for review in reversed(self.reviews.values()):
            if review.branch == branch and review.start is not None and not review.once:
                yield review

    def review_of(self, finding: Finding) -> Review | None:
        """The latest cycle that had it, or else the latest single review. None for one from a shared note."""
        events = self.findings.get(finding.key, finding).history
        reviews = [self.reviews[event.cycle] for event in reversed(events) if event.cycle in self.reviews]
        return min(reviews, key=lambda review: review.once, default=None)

    def in_order(self, ids: Iterable[str]) -> list[Approval]:
        """Those of these approvals that are known, oldest first."""
        positions = {self._positions[name] for name in ids if name in self._positions}
        return [self.approvals[position] for position in sorted(positions)]

    def chain(self, ids: Iterable[str]) -> list[Approval]:
        """These approvals and all that they rest on, oldest first."""
        found: set[str] = set()
        pending = set(ids)
        while pending:
            found |= pending
            parents: set[str] = set()
            for approval in self.in_order(pending):
                if approval.whole is None:
                    parents.update(self.parents_of(approval))
                else:
                    found.update(approval.parents)
            pending = parents - found
        return self.in_order(found)

    def parents_of(self, approval: Approval) -> list[str]:
        """One that began after the published point, at exactly what another one approved, rests on that."""
        change = approval.change
        if approval.parents or change.start == change.point:
            return approval.parents
        before = self._by_tree.get(change.base)
        return [before.id] if before and before.id != approval.id else []

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {approval.id: position for position, approval in enumerate(self.approvals)}

    @cached_property
    def _by_tree(self) -> dict[str, Approval]:
        return {approval.change.tree: approval for approval in reversed(self.approvals) if approval.change.tree}


def _merged(stored: Finding | None, own: Finding, cycle_id: str) -> Finding:
    """The history is that of all cycles. The rest is as the last of them to review it has it."""
    if stored is None:
        return replace(own, id=own.key)
    merged = _with_events_of(stored, cycle_id, [event for event in own.history if event.cycle == cycle_id])
    reviewing = [event.cycle for event in merged.history if not event.is_the_users]
    if reviewing[-1:] == [cycle_id]:
        return replace(own, id=own.key).with_history(merged.history)
    return merged


def _with_events_of(finding: Finding, cycle_id: str, events: list[Event]) -> Finding:
    wanted = {event.identity for event in events}
    kept = [event for event in finding.history if event.cycle != cycle_id or event.identity in wanted]
    known = {event.identity for event in kept}
    return finding.with_history(kept + [event for event in events if event.identity not in known])


def _settled(findings: dict[str, Finding]) -> dict[str, Finding]:
    return {finding.key: finding for finding in with_repeats_settled(findings.values())}


def _review_of(cycle: Cycle, ending: Ending) -> Review:
    last = cycle.rounds[-1] if cycle.rounds else None
    return Review(
        id=cycle.id,
        branch=cycle.branch,
        task=cycle.task_description,
        started_at=cycle.started_at,
        start=cycle.scope.start if cycle.scope else None,
        once=cycle.once,
        about=cycle.about,
        pull_request=cycle.pull_request,
        subject=last.subject if last else "",
        reviewed=last.order if last else 0,
        author_sessions=sorted({cycle.opened_by, cycle.author_session} - {""}),
        ending="approved" if cycle.closed else ending,
        findings={finding.id: finding.key for finding in cycle.findings},
    )
