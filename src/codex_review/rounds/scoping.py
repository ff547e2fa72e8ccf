"""What a code round is about: what `check` would fail on, unless the author chose otherwise."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from codex_review.approvals.branch import Branch
from codex_review.approvals.point import Point, published_point
from codex_review.approvals.versions import combined, stored_files
from codex_review.change.snapshot import Snapshot, changed_between, snapshot_of_commit, take_snapshot
from codex_review.errors import ReviewError
from codex_review.git.history import recent_subjects
from codex_review.git.objects import Change
from codex_review.git.pathspec import from_root
from codex_review.git.target import named_start, parent_of
from codex_review.model.change import ReviewedChange
from codex_review.model.record import Moment, Scope
from codex_review.model.step import Step
from codex_review.rounds.request import Choice
from codex_review.text import count, one_line, some


class ScopedChange(Struct, frozen=True, kw_only=True):
    branch: Branch
    point: Point
    scope: Scope
    # The content as it was read, and as the round's change: against what is already approved.
    taken: Snapshot
    snapshot: Snapshot
    is_on_disk: bool
    reviewed: ReviewedChange
    # From `point.own` to the content.
    own_changes: list[Change]
    approved: list[Step]

    def step(self, reviewed: ReviewedChange, moment: Moment) -> Step:
        """What an approval of this change covers."""
        inner = {parent for step in self.approved for parent in step.parents}
        return Step(
            id="",
            branch=self.branch.name,
            at=moment.at,
            order=moment.order,
            change=reviewed,
            files=stored_files(self.snapshot.work),
            parents=[step.id for step in self.approved if step.id not in inner],
        )

    def edited_meanwhile(self) -> list[str]:
        try:
            again = take_snapshot(self.branch.objects, self.taken.base, self.scope.paths)
        except (ReviewError, OSError) as error:  # The verdict on the snapshot still stands.
            return [f"the working tree, which could not be read again: {error}"]
        return changed_between(self.taken, again)


def scope_change(branch: Branch, choice: Choice, base_branch: str, left_out: Mapping[str, str]) -> ScopedChange:
    """Refuses a change that is empty."""
    revision = choice.commit or choice.head
    head = branch.git.named_commit(revision) if revision else branch.git.commit("HEAD")
    point, scope = _point_and_scope(branch, choice, head, base_branch)
    return _scoped(branch, point, scope, head, bool(revision), left_out)


def uncovered_change(branch: Branch, base_branch: str) -> ScopedChange:
    """All that the working tree lacks, however the cycle has been narrowed."""
    head = branch.git.commit("HEAD")
    point = published_point(branch, head, base_branch)
    return _scoped(branch, point, Scope(point.own), head, False, branch.cycle.left_out if branch.cycle else {})


def _scoped(
    branch: Branch, point: Point, scope: Scope, head: str | None, is_commit: bool, left_out: Mapping[str, str]
) -> ScopedChange:
    start = point.commit if scope.base is None else scope.base
    if is_commit:
        taken = snapshot_of_commit(branch.objects, branch.tree(start), head or "", scope.paths)
    else:
        taken = take_snapshot(branch.objects, branch.tree(start), scope.paths, keep_text=True)
    goal = replace(branch.goal(taken.work, taken.untracked, left_out), is_partial=bool(scope.paths))
    work = [change for change in taken.work if change.path not in goal.set_aside]
    own_changes = combined(branch.between(point.own, start), work)

    approved: list[Step] = []
    base = taken.base
    if scope.base is None and not is_commit:
        match = branch.cover(start, head, goal)
        if match.uncovered and match.replay.steps:
            approved = match.replay.steps
            base, work = branch.blobs.write_tree(match.replay.files, taken.base), match.uncovered
        elif start != point.own:
            # All of it is approved, so this is a second opinion. It is on this task, not on the run before it.
            start, base = point.own, branch.tree(point.own)
            work = own_changes
    name = start[:12] or "no commit"
    if not work:
        raise _nothing_to_review(branch, name, scope, taken)
    new_secrets = [change for change in taken.changes if change.path in taken.new_secrets]
    reviewed = ReviewedChange(
        base=base,
        base_name=f"{name} plus {count(len(approved), 'approval')}" if approved else name,
        start=point.own if scope.base is None else scope.base,
        point=start if scope.base is not None and branch.precedes(start, point.commit) else point.commit,
        head=head or "",
        paths=scope.paths,
        is_commit=is_commit,
        narrowed=bool(scope.paths) or (scope.base is not None and branch.precedes(point.own, scope.base)),
        left_out=dict(left_out),
    )
    return ScopedChange(
        branch=branch,
        point=point,
        scope=scope,
        taken=taken,
        snapshot=replace(taken, base=base, changes=sorted(work + new_secrets, key=lambda change: change.path)),
        is_on_disk=not is_commit,
        reviewed=reviewed,
        own_changes=own_changes,
        approved=approved,
    )


def _point_and_scope(branch: Branch, choice: Choice, head: str | None, base_branch: str) -> tuple[Point, Scope]:
    git = branch.git
    earlier = branch.cycle.scope if branch.cycle else None
    paths = [from_root(each, git.root) for each in choice.paths] or (earlier.paths if earlier else [])
    if paths == ["."]:
        paths = []
    if choice.commit:
        parent = parent_of(git, head or "")
        return Point(parent, parent), Scope(parent, parent, parent, paths)
    base = None if choice.base is None else named_start(git, choice.base, head)
    try:
        point = published_point(branch, head, base_branch)
    except ReviewError:
        # A base that is given needs no history behind it.
        base = earlier.base if base is None and earlier else base
        if base is None:
            raise
        point = Point(base, base)
    if base is None and earlier and (point.is_trunk or earlier.base_point == point.own):
        base = earlier.base
    if base is not None and branch.precedes(base, point.own):
        point = replace(point, own=base) if point.is_trunk else point
    start = point.own if point.is_trunk or earlier is None else earlier.start
    return point, Scope(start, base, point.own, paths)


def _nothing_to_review(branch: Branch, base_name: str, scope: Scope, taken: Snapshot) -> ReviewError:
    within = f" in {some(scope.paths)}" if scope.paths else ""
    lines = [f"There is nothing to review: no file{within} differs from the base ({base_name})."]
    if taken.new_secrets:
        lines[0] += f" New files of secrets do not count, and are never sent: {some(sorted(taken.new_secrets))}."
    if taken.nested:
        lines[0] += f" Work inside {some(taken.nested)} belongs to another repository: review it from there."
    if recent := recent_subjects(branch.git, 5):
        lines += ["Recent commits:", *(f"  {one_line(line, 100)}" for line in recent)]
    fix = "If the work is already committed, add `--base REF` with the commit before the first of its commits."
    return ReviewError("\n".join(lines), fix)
