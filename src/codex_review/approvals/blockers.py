"""Which findings block a content, whichever cycle or branch they were raised in."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from msgspec.structs import replace

from codex_review.approvals import tracing
from codex_review.approvals.branch import Branch
from codex_review.approvals.versions import changes_of, combined
from codex_review.git.blobs import blob_of
from codex_review.git.objects import Change
from codex_review.model import verdict
from codex_review.model.finding import Finding, Trace
from codex_review.model.ledger import Known
from codex_review.model.step import Step


def suspects(branch: Branch, steps: Sequence[Step] | None = None) -> list[Finding]:
    """Code findings that block wherever their code is: open ones, and fixed ones whose fix may be undone.

    With the `steps` that a content rests on, a ruling on another branch counts only if the content has that work.
    """
    known = branch.ledger.findings()
    if steps is not None:
        known |= _ruled_only_elsewhere(branch, known, steps)
    if branch.cycle and not branch.cycle.once:
        own = branch.ledger.entries[branch.cycle.id]
        known |= {finding.key: Known(finding, own) for finding in verdict.blockers(branch.cycle, "code")}
    copies = [*known.values(), *_no_longer_waived(branch, known)]
    blocking = [each.finding for each in copies if each.would_block and not each.only_once]
    return [each for each in blocking if each.trace and each.trace.files and each.status in ("open", "fixed")]


def blockers(
    branch: Branch,
    start: str,
    head: str | None,
    changes: Sequence[Change],
    steps: Sequence[Step] | None = None,
    is_covered: bool = False,
) -> list[Finding]:
    """The findings that block the change from `start`, which `steps` cover in part or in full."""
    edits = tracing.Edits(branch.blobs, changes)
    versions = [{change.path: blob_of(change.new) for change in changes}]
    if steps and is_covered:
        # After a rebase, only the steps still name the versions that were sent back.
        versions.append({change.path: blob_of(change.new) for step in steps for change in changes_of(step)})
    committed = partial(branch.committed_blobs, start, head)

    def applies(finding: Finding) -> bool:
        trace = finding.trace
        assert trace
        if trace.fixed_in_place and any(tracing.is_restored(trace, blobs) for blobs in versions):
            return True
        if finding.status == "fixed":
            return tracing.is_undone(trace, edits, branch.name)
        return tracing.is_present(trace, edits, branch.name, committed) or _was_published(branch, trace, start, changes)

    standing = {each.key: each for each in suspects(branch, steps) if applies(each)}
    return verdict.by_severity(standing.values())


def unlisted_waivers(branch: Branch, start: str, head: str | None, changes: Sequence[Change]) -> list[Finding]:
    """Blockers on this change that were waived outside their cycle, so that no step lists them."""
    listed = {each.key for step in branch.steps for each in step.caveats}
    known = [each for key, each in branch.ledger.findings().items() if key not in listed and not each.only_once]
    waived = [each.finding for each in known if each.finding.status == "waived" and each.would_block]
    edits = tracing.Edits(branch.blobs, changes)
    committed = partial(branch.committed_blobs, start, head)
    return [each for each in waived if each.trace and tracing.is_present(each.trace, edits, branch.name, committed)]


def _was_published(branch: Branch, trace: Trace, start: str, changes: Sequence[Change]) -> bool:
    """Pushing rejected code to the target does not settle it for the branch that it came from."""
    if trace.branch != branch.name or not branch.precedes(trace.point, start):
        return False
    since = tracing.Edits(branch.blobs, combined(branch.between(trace.point, start), changes))
    return tracing.is_mostly_there(trace, since, branch.name)


def _ruled_only_elsewhere(branch: Branch, known: Mapping[str, Known], steps: Sequence[Step]) -> dict[str, Known]:
    """The open copies of findings that another branch has closed, on work that this content does not rest on."""
    last_on_branch: dict[tuple[str, str], Known] = {}
    for entry in branch.ledger.entries.values():
        for finding in () if entry.once else entry.findings:
            earlier = last_on_branch.get((finding.key, entry.branch))
            if earlier is None or earlier.finding.order <= finding.order:
                last_on_branch[finding.key, entry.branch] = Known(finding, entry)
    standing = {}
    for (key, _), copy in last_on_branch.items():
        ruled, elsewhere = known[key].finding, known[key].entry.branch
        if copy.finding.status != "open" or ruled.status not in ("fixed", "withdrawn") or elsewhere == branch.name:
            continue
        if not any(step.branch == elsewhere and step.order >= ruled.order for step in steps):
            standing[key] = copy
    return standing


def _no_longer_waived(branch: Branch, known: Mapping[str, Known]) -> Iterator[Known]:
    """Each approval that rested on a waiver knows the work that it was about at the time."""
    for step in branch.steps:
        for caveat in step.caveats:
            latest = known.get(caveat.key)
            if latest and latest.finding.trace and caveat.status == "waived" != latest.finding.status:
                yield replace(latest, finding=replace(latest.finding, trace=caveat.trace))
