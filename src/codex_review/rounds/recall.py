"""What a round takes over from other cycles: blockers to rule on, and findings that the user knows of."""

from collections.abc import Collection
from functools import cache

from msgspec.structs import replace

from codex_review.approvals import tracing
from codex_review.approvals.blockers import blockers
from codex_review.change.presentation import Work
from codex_review.model import rulings
from codex_review.model.finding import Finding, Trace
from codex_review.model.ledger import Known, Ledger
from codex_review.model.record import Cycle
from codex_review.rounds.places import telling_part, unchanged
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
    paths: Collection[str], findings: list[Finding], work: Work, change: ScopedChange, masker: Masker
) -> list[Finding]:
    """Other cycles' waived and open findings whose code is in these files, as it was. `findings` are this cycle's."""
    if not paths:
        return []
    own = {finding.key for finding in findings}
    known = [each.finding for each in change.branch.ledger.findings().values() if each.finding.key not in own]
    standing = [each for each in known if each.file and each.status in ("open", "waived")]
    gone = _gone({each.file or "" for each in standing if each.excerpt}, change)
    source = cache(work.source)

    def found_in(path: str, finding: Finding) -> Finding | None:
        return unchanged(replace(finding, file=path), source(path), masker)

    def moved(finding: Finding) -> Finding | None:
        """Where two files have its code, one is a copy, and nothing says which."""
        part = telling_part(finding.code)
        if not any(part in (text.text or "") for text in filter(None, map(source, paths))):
            return None
        found = [each for path in _files_that_may_have(part, change) if (each := found_in(path, finding))]
        return found[0] if len(found) == 1 and found[0].file in paths else None

    staying = set(paths) - gone
    in_place = [found_in(each.file, each) for each in standing if each.file and each.file in staying]
    return list(filter(None, in_place + [moved(each) for each in standing if each.file in gone]))


def _files_that_may_have(text: str, change: ScopedChange) -> set[str]:
    changes = change.snapshot.work
    in_base = set(change.branch.objects.files_with(change.snapshot.base, [text]))
    return (in_base - {each.path for each in changes}) | {each.path for each in changes if each.new}


def _gone(paths: set[str], change: ScopedChange) -> set[str]:
    changed = {each.path: each.new for each in change.snapshot.work}
    untouched = change.branch.objects.entries(change.snapshot.base, paths - changed.keys())
    return {path for path in paths if not changed.get(path) and path not in untouched}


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
