"""Recording the work in which a reviewer saw a finding, and what was done to fix it."""

from collections.abc import Sequence

from codex_review.findings.presence import is_restored
from codex_review.git.tree import Tree, edits_in
from codex_review.model.changeset import Change, Changeset
from codex_review.model.finding import Finding, Fix, Sighting

_MOST_EDITS = 200


def sighting_of(finding: Finding, whole: Tree, shown: Tree, approvals: list[str]) -> Sighting:
    """`whole` is the branch's whole change, and `shown` the part of it that the reviewer was shown."""
    added = _change_that_added(finding, whole, shown)
    return Sighting(
        point=whole.point,
        whole=Changeset.of(whole.changes.values()),
        approvals=approvals,
        files=Changeset.of([added] if added else _suspects(finding, whole, shown)),
        anchor=finding.anchor if added else None,
    )


def _change_that_added(finding: Finding, whole: Tree, shown: Tree) -> Change | None:
    anchor = finding.anchor
    if anchor is None or finding.code_state != "same" or not whole.adds(anchor.file, anchor.lines):
        return None
    newest = shown if shown.adds(anchor.file, anchor.lines) else whole
    return newest.change_to(anchor.file)


def _suspects(finding: Finding, whole: Tree, shown: Tree) -> list[Change]:
    """Any task of the branch may have broken code that it did not write. Otherwise it is about what was shown."""
    own_file = shown.change_to(finding.file or "")
    cites_other_code = bool(finding.file) and (own_file is None or finding.line is not None)
    changes = [own_file] if own_file else list(shown.changes.values())
    undoes_earlier_work = any(change.path not in whole.changes for change in changes)
    if cites_other_code or undoes_earlier_work or finding.is_a_regression or finding.not_pre_existing:
        return list(whole.changes.values())
    return changes


def fix_of(sightings: Sequence[Sighting], whole: Tree, approval: str) -> Fix:
    """For a finding that is ruled fixed in this change. `approval` is the one that covers all of it, if any."""
    before = edits_in(whole.blobs, sightings[-1].whole) if sightings else whole.edits
    return Fix(
        added=sorted(whole.edits - before)[:_MOST_EDITS],
        removed=sorted(before - whole.edits)[:_MOST_EDITS],
        in_place=not any(is_restored(sighting, whole) for sighting in sightings),
        approval=approval,
    )
