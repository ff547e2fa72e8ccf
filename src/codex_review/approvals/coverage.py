"""Whether a content is approved. Every view of an approval's standing comes from here."""

from collections.abc import Collection, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from codex_review.approvals.blockers import blockers, unlisted_waivers
from codex_review.approvals.branch import Branch
from codex_review.approvals.point import Point, commits_since_an_approval, earlier_points, points_before_published_work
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
    # Whether HEAD has all of the approved working tree.
    is_committed: bool = True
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
    if not found.covered:
        return found
    lacking = _missing_from_head(branch, found)
    if lacking and _was_committed_since(branch, found, lacking):
        return replace(found, uncommitted=lacking)
    return replace(found, is_committed=not lacking)


def with_gap(branch: Branch, found: Coverage) -> Coverage:
    if not (found.covered and found.point.is_trunk):
        return found
    later = {each.step.id for each in found.approvals}
    return replace(found, unreviewed_before=commits_since_an_approval(branch, found.point.commit, later))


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
        for earlier in _earlier_points(branch, point, match, changes):
            wider = combined(branch.between(earlier, point.commit), changes)
            other = branch.cover(earlier, head, branch.goal(wider, untracked, left_out))
            if other.replay.steps and not other.uncovered and _was_reviewed_over(branch, other, point, changes):
                point, changes, match = replace(point, commit=earlier), wider, other
                break
    steps = match.replay.steps
    standing = blockers(branch, point.commit, head, changes, steps, is_covered=not match.uncovered)
    if steps and (waivers := unlisted_waivers(branch, point.commit, head, changes)):
        steps = [*steps[:-1], replace(steps[-1], caveats=[*steps[-1].caveats, *waivers])]
    return Coverage(
        commit=commit,
        head=head,
        point=point,
        changes=changes,
        uncovered=match.uncovered,
        approvals=_approvals(branch, point, steps),
        replayed=match.replay.files,
        blockers=[branch.named(each) for each in standing],
        unreviewed_commits=_commits_behind(branch, point, head, match),
    )


def _earlier_points(branch: Branch, point: Point, match: Match, changes: list[Change]) -> Iterator[str]:
    yield from earlier_points(branch, point.commit, _ending_in(branch.steps, match.uncovered, changes))
    if not changes:
        yield from points_before_published_work(branch, point.commit)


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


def _missing_from_head(branch: Branch, found: Coverage) -> list[Change]:
    committed = branch.between(found.point.commit, found.head)
    lacking = combined([Change(each.path, each.new, each.old) for each in committed], found.changes)
    set_aside = branch.goal(found.changes, [each.path for each in lacking]).set_aside
    return [change for change in lacking if change.old or change.path not in set_aside]


def _was_committed_since(branch: Branch, found: Coverage, lacking: list[Change]) -> bool:
    """Whether HEAD was made since the files that it lacks were approved, and is not approved as it is."""
    last_steps = {path: each.step for each in found.approvals for path in each.step.files or ()}
    steps = [last_steps.get(stored_path(change.path), found.approvals[-1].step) for change in lacking]
    last = max((step for step in steps if step.change.head != found.head), key=lambda step: step.order, default=None)
    if last is None or not found.head:
        return False
    start = found.point.commit
    committed = branch.between(start, found.head)
    goal = branch.goal(committed)
    match = branch.cover(start, found.head, goal)
    if not match.uncovered and not blockers(branch, start, found.head, committed, match.replay.steps):
        return False
    # A rebase or a new message makes a new commit of what was already committed when the approval was given.
    try:
        then = replace(last, id="", files=stored_files(branch.between(last.point, last.change.head)))
    except ReviewError:
        return True
    return bool(branch.search(start, goal).match([then]).uncovered)
