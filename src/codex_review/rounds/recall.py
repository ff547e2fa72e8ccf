"""What a round takes over from other cycles: blockers to rule on, and findings that the user knows of."""

from codex_review.approvals import tracing
from codex_review.approvals.blockers import blockers
from codex_review.change.presentation import Work
from codex_review.model import rulings
from codex_review.model.finding import Finding, Trace
from codex_review.model.ledger import Known, Ledger
from codex_review.model.record import Cycle
from codex_review.rounds.places import unchanged
from codex_review.rounds.scoping import ScopedChange
from codex_review.secrets.masker import Masker


def carried_in(cycle: Cycle, ledger: Ledger, work: Work, change: ScopedChange | None) -> list[Finding]:
    """The findings that stand on this work, and that the cycle does not have open."""
    if cycle.once:
        standing = _of_earlier_single_reviews(cycle, ledger, work, change) if change else []
    elif change:
        head = change.reviewed.head
        standing = blockers(change.branch, change.point.own, head, change.own_changes, change.approved)
    else:
        standing = [each.finding for each in _open(ledger) if _blocks_this_plan(each, work.digest)]
    already = {finding.key for finding in cycle.findings if finding.status == "open"}
    return [finding for finding in standing if finding.key not in already]


def with_carried(cycle: Cycle, carried: list[Finding], occasion: rulings.Occasion) -> list[Finding]:
    findings = cycle.findings
    for finding in carried:
        own = cycle.finding(finding.key)
        if own is None:
            findings = rulings.carry(findings, finding, occasion)
            own = findings[-1]
        if own.status != "open":
            findings = rulings.reopen(findings, own, "The code is as it was before the fix.", occasion)
    return findings


def remembered(
    findings: list[Finding], ledger: Ledger, work: Work, change: ScopedChange | None, masker: Masker
) -> list[Finding]:
    """Other cycles' waived and open findings in the files of this change, whose code is still as it was."""
    if change is None:
        return []
    touched = {each.path for each in change.snapshot.work}
    own = {finding.key for finding in findings}
    known = [each.finding for each in ledger.findings().values() if each.finding.key not in own]
    standing = [each for each in known if each.file in touched and each.status in ("open", "waived")]
    sources = {path: work.source(path or "") for path in {each.file for each in standing}}
    return [found for each in standing if (found := unchanged(each, sources[each.file], masker))]


def _open(ledger: Ledger) -> list[Known]:
    return [each for each in ledger.findings().values() if each.finding.status == "open"]


def _blocks_this_plan(known: Known, digest: str) -> bool:
    trace = known.finding.trace
    return trace is not None and trace.plan == digest and known.would_block and not known.only_once


def _of_earlier_single_reviews(cycle: Cycle, ledger: Ledger, work: Work, change: ScopedChange) -> list[Finding]:
    """Only once the branch has moved: the same content is given a fresh look."""
    if not cycle.about:
        return []
    earlier = [each for each in _open(ledger) if each.only_once and each.entry.about == cycle.about]
    moved = [each.finding for each in earlier if each.entry.subject != work.digest]
    edits = tracing.Edits(change.branch.blobs, change.own_changes)

    def is_same_work(trace: Trace) -> bool:
        """A fix may take a file out of the change."""
        return tracing.is_touched(trace, edits) or (trace.point == change.point.own and not change.scope.paths)

    return [each for each in moved if each.trace and is_same_work(each.trace)]
