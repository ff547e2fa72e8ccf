"""Working out what format 1 did not store: an approval's files, and the work that a blocker is about."""

from collections.abc import Sequence

from msgspec.structs import replace

from codex_review.approvals.tracing import Edits, is_restored, trace_of
from codex_review.approvals.versions import stored_files
from codex_review.errors import ReviewError
from codex_review.git.blobs import Blobs, blob_of
from codex_review.git.objects import Change
from codex_review.model import transitions, verdict
from codex_review.model.change import ReviewedChange
from codex_review.model.finding import Finding, Trace
from codex_review.model.record import Cycle
from codex_review.model.step import Step


def needs_backfill(cycle: Cycle) -> bool:
    return any(step.files is None for step in cycle.approvals) or any(_lacks_trace(f, cycle) for f in cycle.findings)


def backfill(cycles: Sequence[Cycle], blobs: Blobs) -> list[Cycle]:
    """`blobs` must read the cycles' own objects."""
    compared: dict[tuple[str, str], list[Change]] = {}

    def changes(reviewed: ReviewedChange) -> list[Change]:
        trees = (reviewed.base, reviewed.tree)
        if trees not in compared:
            try:
                compared[trees] = blobs.objects.compare(*trees)
            except ReviewError:  # git has since dropped a tree, so the step can cover nothing.
                compared[trees] = []
        return compared[trees]

    def with_files(step: Step) -> Step:
        return step if step.files is not None else replace(step, files=stored_files(changes(step.change)))

    def with_trace(finding: Finding, cycle: Cycle) -> Finding:
        if not _lacks_trace(finding, cycle):
            return finding
        blocked = [each for each in cycle.rounds if finding.id in each.blockers]
        last = blocked[-1] if blocked else cycle.rounds[-1]
        trace = Trace(branch=cycle.branch, plan=last.subject)
        if last.change:
            edits = Edits(blobs, changes(last.change))
            trace = trace_of(finding, cycle.branch, last.change.point, edits, edits)
        if finding.status == "fixed" and is_restored(trace, blobs_when_fixed(finding, cycle)):
            # The fix is elsewhere, so these files being as they were says nothing.
            return replace(finding, order=last.order)
        return replace(finding, trace=trace, order=last.order)

    def blobs_when_fixed(finding: Finding, cycle: Cycle) -> dict[str, str]:
        numbers = [event.round for event in finding.history if event.kind == "fixed"][-1:]
        reviewed = [each.change for each in cycle.rounds if each.number in numbers and each.change]
        return {change.path: blob_of(change.new) for each in reviewed for change in changes(each)}

    return [
        transitions.fill_in(cycle, [*map(with_files, cycle.approvals)], [with_trace(f, cycle) for f in cycle.findings])
        for cycle in cycles
    ]


def _lacks_trace(finding: Finding, cycle: Cycle) -> bool:
    return not finding.order and bool(cycle.rounds) and verdict.would_block(finding, cycle.calibrated)
