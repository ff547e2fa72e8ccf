"""What a round takes over from other cycles: blockers to rule on, and findings that the user knows of."""

from collections.abc import Collection, Sequence

from codex_review.findings import rulings
from codex_review.findings.locate import located
from codex_review.findings.standing import FIX_UNDONE
from codex_review.git.tree import Tree
from codex_review.model.finding import Finding
from codex_review.model.ledger import Ledger


def with_carried(findings: list[Finding], blockers: Sequence[Finding], stamp: rulings.Stamp) -> list[Finding]:
    """A cycle's findings, with each of these blockers open among them."""
    for blocker in blockers:
        if not any(finding.key == blocker.key for finding in findings):
            findings = rulings.carry(findings, blocker, stamp)
        own = next(finding for finding in findings if finding.key == blocker.key)
        if own.status != "open" or own.is_demoted:
            reopened = rulings.with_event(own, stamp.event("reopened", FIX_UNDONE))
            findings = rulings.updated(findings, reopened)
    return findings


def remembered(ledger: Ledger, own: Sequence[Finding], paths: Collection[str], tree: Tree) -> list[Finding]:
    """Other cycles' waived and open findings whose code is in these files, as it was. `own` are this cycle's."""
    keys = {finding.key for finding in own}
    known = []
    for finding in ledger.findings.values():
        if paths and finding.key not in keys and finding.status in ("open", "waived") and finding.anchor:
            known.append((finding, finding.anchor.file))
    tree.look_up(file for _, file in known)
    # Code cannot have left a file that is untouched and still there.
    nearby = [finding for finding, file in known if file and (file in paths or not tree.entry(file))]
    return [finding for finding in located(nearby, tree) if finding.code_state == "same" and finding.file in paths]


def of_earlier_single_reviews(ledger: Ledger, about: str, subject: str, tree: Tree, is_narrowed: bool) -> list[Finding]:
    """The open findings on this branch's work. The same content is given a fresh look."""
    earlier = []
    for finding in ledger.findings.values():
        # What was ruled minor is judged afresh, as what was ruled fixed is: its fix may have been undone.
        is_open = finding.status == "open" and not finding.is_demoted
        review = ledger.review_of(finding) if is_open and finding.sightings else None
        if not (about and review and review.once and review.about == about and review.subject != subject):
            continue
        sighting = finding.sightings[-1]
        is_touched = not tree.changes.keys().isdisjoint(sighting.files.by_path)
        # A fix may take a file out of the change.
        if is_touched or (sighting.point == tree.point and not is_narrowed):
            earlier.append(finding)
    return earlier
