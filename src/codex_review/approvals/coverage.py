"""Whether a content is approved. Every view of an approval's standing comes from here."""

from collections.abc import Collection, Sequence

from msgspec import Struct
from msgspec.structs import replace

from codex_review.approvals.branch import Branch
from codex_review.approvals.point import Point, commits_since_an_approval, earlier_points
from codex_review.approvals.search import Match
from codex_review.approvals.versions import changes_of, combined, stored_files
from codex_review.change.snapshot import take_snapshot
from codex_review.errors import ReviewError
from codex_review.git.blobs import blob_of
from codex_review.git.history import Commit
from codex_review.git.objects import Change, Entry
from codex_review.model.finding import Finding
from codex_review.model.step import Step, stored_path


class Approval(Struct, frozen=True):
    """A step that the content rests on."""

    step: Step
    # It was given on another base than the one that it is replayed on.
    is_carried: bool


class Coverage(Struct, frozen=True, kw_only=True):
    # None for the working tree.
    commit: str | None
    head: str | None
    point: Point
    # From the point to the content, and from what the approvals give to the content.
    changes: list[Change]
    uncovered: list[Change]
    approvals: list[Approval]
    # The files as the approvals leave them.
    replayed: dict[str, Entry | None]
    blockers: list[Finding]
    unreviewed_commits: list[Commit] = []
    nested: list[str] = []
    # How a commit that was made since the approval differs from the approved working tree.
    uncommitted: list[Change] = []
    exact: bool = False
    # On a trunk, the commits between the point and the approval before it.
    unreviewed_before: int | None = None

    @property
    def is_inexact(self) -> bool:
        return self.exact and any(each.is_carried for each in self.approvals)

    @property
    def covered(self) -> bool:
        faults = (self.uncovered, self.blockers, self.nested, self.uncommitted, self.is_inexact)
        return bool(self.approvals) and not any(faults)

    @property
    def is_empty(self) -> bool:
        """Nothing differs from the point, and no approval leads to it."""
        return not (self.approvals or self.uncovered or self.nested)


def of_commit(branch: Branch, point: Point, commit: str) -> Coverage:
    return _examine(branch, point, commit, commit, branch.between(point.commit, commit))


def of_working_tree(branch: Branch, point: Point) -> Coverage:
    snapshot = take_snapshot(branch.objects, branch.tree(point.commit), keep_text=True)
    found = _examine(branch, point, None, snapshot.head, snapshot.work, snapshot.untracked)
    found = replace(found, nested=snapshot.nested)
    if found.covered:
        return replace(found, uncommitted=_missing_from_a_new_commit(branch, found))
    return found


def with_gap(branch: Branch, found: Coverage) -> Coverage:
    if not (found.covered and found.point.is_trunk):
        return found
    return replace(found, unreviewed_before=commits_since_an_approval(branch, found.point.commit))


def _examine(
    branch: Branch,
    point: Point,
    commit: str | None,
    head: str | None,
    changes: list[Change],
    untracked: Collection[str] = (),
) -> Coverage:
    left_out = branch.cycle.left_out if branch.cycle else {}
    match = branch.cover(point.commit, head, branch.goal(changes, untracked, left_out))
    # Part of the approved work, or all of it, may have been published since.
    if match.uncovered or not match.replay.steps:
        for earlier in earlier_points(branch, point.commit, _ending_in(branch.steps, match.uncovered, changes)):
            wider = combined(branch.between(earlier, point.commit), changes)
            other = branch.cover(earlier, head, branch.goal(wider, untracked, left_out))
            if other.replay.steps and not other.uncovered and _was_reviewed_over(branch, other, point, changes):
                point, changes, match = replace(point, commit=earlier), wider, other
                break
    steps = match.replay.steps
    blockers = branch.blockers(point.commit, head, changes, [] if match.uncovered else steps)
    if steps and (waivers := branch.unlisted_waivers(point.commit, head, changes)):
        steps = [*steps[:-1], replace(steps[-1], caveats=[*steps[-1].caveats, *waivers])]
    return Coverage(
        commit=commit,
        head=head,
        point=point,
        changes=changes,
        uncovered=match.uncovered,
        approvals=_approvals(branch, point, steps),
        replayed=match.replay.files,
        blockers=[branch.named(each) for each in blockers],
        unreviewed_commits=_commits_behind(branch, point, head, match),
    )


def _was_reviewed_over(branch: Branch, match: Match, point: Point, changes: list[Change]) -> bool:
    """Whether what was published since is the approved work itself. If it is another's, this content undoes it."""
    head = match.replay.steps[-1].change.head
    return not changes or (bool(head) and branch.git.is_ancestor(point.commit, head))


def _ending_in(steps: list[Step], uncovered: Sequence[Change], changes: Sequence[Change]) -> list[Step]:
    """The steps that could be the last of a run that gives this content."""
    if not uncovered:
        return steps
    wanted = {path: after for path, (_, after) in stored_files(changes).items()}
    missing = {stored_path(change.path) for change in uncovered}

    def could_end(step: Step) -> bool:
        files = step.files or {}
        agrees = all(wanted.get(path, after) == after for path, (_, after) in files.items())
        return agrees and not missing.isdisjoint(files)

    return [step for step in steps if could_end(step)]


def _approvals(branch: Branch, point: Point, steps: list[Step]) -> list[Approval]:
    """Each with the latest word on its caveats."""
    latest = branch.ledger.findings() if any(step.caveats for step in steps) else {}
    approvals: list[Approval] = []
    tree = branch.tree(point.commit)
    for step in steps:
        follows_on = approvals and step.point == point.commit and approvals[-1].step.id in step.parents
        caveats = [latest[each.key].finding if each.key in latest else each for each in step.caveats]
        standing = [branch.named(each) for each in caveats if each.status in ("open", "waived")]
        is_carried = step.change.base != tree and not follows_on
        approvals.append(Approval(replace(step, caveats=standing), is_carried))
        tree = "" if is_carried else step.change.tree
    return approvals


def _commits_behind(branch: Branch, point: Point, head: str | None, match: Match) -> list[Commit]:
    """The commits that wrote the uncovered files, since the last one that left each as a step does."""
    approved = {(c.path, blob_of(c.new)) for step in match.replay.steps for c in changes_of(step)}
    approved |= {(change.path, blob_of(change.old)) for change in match.uncovered if change.old}
    pending = {change.path for change in match.uncovered}
    found = []
    for commit in branch.commits(point.commit, head) if pending else ():
        pending -= {path for path, blob in commit.blobs.items() if (path, blob) in approved}
        if not pending.isdisjoint(commit.blobs):
            found.append(commit)
    return found


def _missing_from_a_new_commit(branch: Branch, found: Coverage) -> list[Change]:
    """The working tree is approved, but a commit made since may hold an earlier version, or only a part."""
    last, start = found.approvals[-1].step, found.point.commit
    if not found.head or found.head == last.change.head:
        return []
    committed = branch.between(start, found.head)
    lacking = combined([Change(each.path, each.new, each.old) for each in committed], found.changes)
    set_aside = branch.goal(found.changes, [each.path for each in lacking]).set_aside
    lacking = [change for change in lacking if change.old or change.path not in set_aside]
    if not lacking:
        return []
    goal = branch.goal(committed)
    match = branch.cover(start, found.head, goal)
    if not match.uncovered and not branch.blockers(start, found.head, committed):
        return []
    # A rebase or a new message makes a new commit of what was already committed when the approval was given.
    try:
        then = replace(last, id="", files=stored_files(branch.between(last.point, last.change.head)))
    except ReviewError:
        return lacking
    return lacking if branch.search(start, goal).match([then]).uncovered else []
