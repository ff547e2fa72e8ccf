"""Whether a finding blocks a branch's change, whichever cycle or branch it was raised in.

A blocker follows its code. It blocks any change that has that code, and on its own branch also an edit of it, until a
reviewer rules on it or the user waives it. One that was ruled fixed, or minor after a partial fix, blocks again where
that fix is missing.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import takewhile

from codex_review.errors import ReviewError
from codex_review.findings.presence import has_code, has_most, has_settled_code, is_restored
from codex_review.git.history import commits_between
from codex_review.git.hunks import touch
from codex_review.git.tree import Tree, checksum
from codex_review.model.approval import Approval
from codex_review.model.changeset import Change, blob_of
from codex_review.model.finding import Event, Finding, Fix, Sighting, by_severity
from codex_review.model.ledger import Ledger


class Blockers:
    def __init__(
        self,
        ledger: Ledger,
        branch: str,
        tree: Tree,
        head: str | None,
        approvals: Sequence[Approval] = (),
        is_covered: bool = False,
    ) -> None:
        """`tree` is the change from the published point. `approvals` cover a part of it, or all if `is_covered`."""
        self._ledger = ledger
        self._branch = branch
        self._tree = tree
        self._head = head
        self._approvals = [approval.id for approval in approvals]
        self._is_covered = is_covered
        # The branches whose work this is.
        self._branches = {branch} | {approval.branch for approval in approvals}

    def findings(self) -> list[Finding]:
        return by_severity(finding for finding in self._ledger.findings.values() if self.blocking_sightings(finding))

    def waived(self) -> list[Finding]:
        """The blockers that the user has waived, for as long as their code is there."""
        tree, waived = self._tree, []
        for finding in self._ledger.findings.values():
            if finding.status != "waived" or not finding.could_block:
                continue
            sightings = [event.sighting for event in self._events_of_cycles(finding) if event.sighting]
            for sighting in sightings:
                is_unplaced_here = sighting.anchor is None and sighting.point == tree.point
                if has_settled_code(sighting, tree) or (is_unplaced_here and self._edits_it(sighting)):
                    waived.append(finding)
                    break
        return waived

    def blocking_sightings(self, finding: Finding) -> list[Sighting]:
        if finding.phase != "code" or finding.status == "waived" or not finding.could_block:
            return []
        events = self._events_of_cycles(finding)
        # A ruling on another branch does not close what this one has open.
        own = [event for event in events if self._branch_of(event) in self._branches]
        ruling, since_ruling = _last_ruling(_as_a_blocker(own or events))
        serious = _as_a_blocker(events)
        holding = []
        for event in events:
            if event.sighting is None or (event not in serious and event not in since_ruling):
                continue
            if ruling is None or event in since_ruling:
                stands = self._is_open_here(finding, event, event.sighting)
            else:
                stands = ruling.fix is not None and self._lacks_fix(event, event.sighting, ruling.fix)
            if stands:
                holding.append(event.sighting)
        return holding

    def _is_open_here(self, finding: Finding, event: Event, sighting: Sighting) -> bool:
        if has_code(sighting, self._tree):
            return True
        if sighting.anchor and self._is_as_approved_before(sighting):
            return False
        if self._continues(finding, event, sighting) and self._edits_it(sighting):
            return True
        # Pushing rejected code to the target does not settle it for the branch that it came from.
        if self._branch_of(event) != self._branch or finding.status != "open":
            return False
        git = self._tree.blobs.objects.git
        return git.precedes(sighting.point, self._tree.point) and has_code(sighting, self._tree.since(sighting.point))

    def _lacks_fix(self, event: Event, sighting: Sighting, fix: Fix) -> bool:
        tree = self._tree
        if fix.in_place and is_restored(sighting, tree):
            return True
        if self._has_approvals_of(sighting):
            is_there = has_code(sighting, tree) if sighting.anchor else self._edits_it(sighting)
        else:
            is_related = self._branch_of(event) in self._branches or is_restored(sighting, tree)
            is_there = is_related and has_settled_code(sighting, tree)
        is_from_before_the_fix = self._is_as_approved_before(sighting) and self._approvals[-1] != fix.approval
        return is_there and (is_from_before_the_fix or _is_undone(fix, sighting, tree))

    def _edits_it(self, sighting: Sighting) -> bool:
        """Whether the change edits a place that the rejected one did, other than by putting back what was there."""
        tree = self._tree
        tree.look_up(sighting.files.by_path)
        gone = {change.path: change.new for change in sighting.files if change.new and not tree.entry(change.path)}
        renames = tree.since_if_known(sighting.point).renames(gone) if gone else {}
        pairs = []
        for rejected in sighting.files:
            if present := tree.change_to(renames.get(rejected.path, rejected.path)):
                pairs.append((rejected, present))
        if any(rejected.new == present.new for rejected, present in pairs):
            return True
        lines = sighting.anchor.lines if sighting.anchor else None
        return any(_overlap(rejected, present, lines, tree) for rejected, present in pairs)

    def _continues(self, finding: Finding, event: Event, sighting: Sighting) -> bool:
        """Whether this is the rejected work carried on, and not other work in the same place."""
        was_discarded = self._was_discarded(finding, event)
        if not was_discarded and (self._branch_of(event) in self._branches or self._has_approvals_of(sighting)):
            return True
        if has_most(sighting.whole, self._tree):
            return True
        return not was_discarded and any(blob_of(change.new) in self._committed for change in sighting.files)

    def _was_discarded(self, finding: Finding, event: Event) -> bool:
        """Whether a later task was approved without it. Had its code been there, that would have taken a ruling."""
        # A waiver spared it that ruling, so the approval says nothing of its code.
        if finding.users_decision or finding.repeats_key:
            return False
        branch = self._branch_of(event)
        later = takewhile(lambda review: review.id != event.cycle, reversed(self._ledger.reviews.values()))
        approved = [each for each in later if each.branch == branch and each.ending == "approved" and not each.once]
        return any(finding.key not in review.findings.values() for review in approved)

    @cached_property
    def _committed(self) -> set[str]:
        """The versions that the unpublished commits wrote. They tell a branch that was renamed."""
        with suppress(ReviewError):  # A note's commit need not be in this clone.
            commits = commits_between(self._tree.blobs.objects.git, self._tree.point, self._head) if self._head else []
            return {blob for commit in commits for blob in commit.blobs.values() if blob}
        return set()

    def _has_approvals_of(self, sighting: Sighting) -> bool:
        """Whether it was seen on top of one of this work's approvals."""
        return not set(self._approvals).isdisjoint(sighting.approvals)

    def _is_as_approved_before(self, sighting: Sighting) -> bool:
        """Whether the change is again exactly what had been approved when the finding was raised."""
        return self._is_covered and bool(self._approvals) and self._approvals[-1] in sighting.approvals

    def _events_of_cycles(self, finding: Finding) -> list[Event]:
        """A single review bears on no approval."""
        reviews = self._ledger.reviews
        return [event for event in finding.history if event.cycle in reviews and not reviews[event.cycle].once]

    def _branch_of(self, event: Event) -> str:
        return self._ledger.reviews[event.cycle].branch


def _is_undone(fix: Fix, sighting: Sighting, tree: Tree) -> bool:
    """Whether cited lines that the fix replaced are back, or else most of its edits are lost."""
    # The fix may have been published since.
    edits = tree.since_if_known(sighting.point).edits
    returned = edits.intersection(fix.removed)
    lost = set(fix.added) - edits
    cited = sighting.anchor.code.encode().splitlines() if sighting.anchor else []
    if (lost or not fix.added) and any(checksum(line, is_added=True) in returned for line in cited):
        return True
    return 2 * (len(lost) + len(returned)) > len(fix.added) + len(fix.removed)


def _overlap(rejected: Change, present: Change, lines: range | None, tree: Tree) -> bool:
    """`lines` narrows the rejected change to the hunks that wrote them. What cannot be read may overlap."""
    before, now = blob_of(rejected.old), blob_of(present.new)
    if before == now:
        return False
    pairs = [(before, blob_of(rejected.new)), (before, now), (blob_of(present.old), now)]
    tree.blobs.fetch_hunks(pairs)
    written, edited, unpublished = (tree.blobs.hunks(*pair) for pair in pairs)
    if written is None or edited is None or unpublished is None:
        return True
    written = [hunk for hunk in written if lines is None or touch(hunk.new, lines)]
    # After a rebase, the target's edits differ from the earlier version too.
    edited = [hunk for hunk in edited if any(touch(hunk.new, own.new) for own in unpublished)]
    return any(touch(hunk.old, other.old) for hunk in written for other in edited)


def _as_a_blocker(events: list[Event]) -> list[Event]:
    """Without what was said of the minor rest, after a demotion."""
    kept, is_minor = [], False
    for event in events:
        if event.kind == "reopened" or not is_minor:
            kept.append(event)
            is_minor = event.kind == "demoted"
    return kept


def _last_ruling(events: list[Event]) -> tuple[Event | None, list[Event]]:
    """The last one that closed the finding, and the events after it."""
    for position in reversed(range(len(events))):
        if events[position].kind in ("fixed", "withdrawn", "demoted"):
            return events[position], events[position + 1 :]
    return None, events
