"""What a code round is about. It is what `check` finds uncovered, with these exceptions:

- If all of it is approved, the round is a second opinion on the branch's whole change.
- If the branch adds nothing, and a blocker stands on work that it has published, the round is about that work.
- A commit or another branch is reviewed whole, and so is the work since `--base`.
- `--path` leaves out the other files. It lasts until the next approval, as `--base` does.
- Source that the user's settings deny, and a new file of secrets, are listed and stay uncovered.
"""

from collections.abc import Collection, Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from codex_review.approvals import coverage
from codex_review.approvals.branch import Branch
from codex_review.approvals.coverage import Coverage
from codex_review.approvals.point import Point, published_point
from codex_review.change.snapshot import Snapshot, changed_between, refuse_too_many, take_snapshot
from codex_review.errors import ReviewError
from codex_review.git.history import recent_subjects
from codex_review.git.pathspec import from_root
from codex_review.git.target import named_start, parent_of
from codex_review.git.tree import Tree
from codex_review.model import commands
from codex_review.model.approval import Approval
from codex_review.model.change import ReviewedChange
from codex_review.model.changeset import Change, Changeset, combined
from codex_review.model.record import Scope
from codex_review.rounds.request import Choice
from codex_review.text import count, file_name, one_line, some


class ScopedChange(Struct, frozen=True, kw_only=True):
    coverage: Coverage
    scope: Scope
    # The branch's whole change from its base: for the lab, for proofs, and for what is pre-existing.
    whole: Tree
    # What the reviewer is shown, and the approvals that cover the rest.
    snapshot: Snapshot
    parents: list[Approval]
    reviewed: ReviewedChange
    # What no reviewer may be shown, and no approval covers.
    withheld: list[str] = []

    def without(self, denied: Iterable[str]) -> "ScopedChange":
        """Leave out these files, and the new files of secrets. Refuses a change that has nothing else."""
        unseen = {*denied, *(secret.path for secret in self.coverage.secrets)}
        withheld = [change.path for change in self.snapshot.work if _holds_one_of(unseen, change.path)]
        if not withheld:
            return self
        if len(withheld) == len(self.snapshot.work):
            raise ReviewError(
                f"There is nothing that a reviewer may be shown. {_why_withheld(withheld)}",
                "Take a file of secrets out of the commits. Otherwise ask the user to check the work themselves and "
                f"accept it: {commands.ACCEPT}",
            )
        snapshot = replace(self.snapshot, changes=[each for each in self.snapshot.changes if each.path not in withheld])
        return replace(self, snapshot=snapshot, reviewed=replace(self.reviewed, narrowed=True), withheld=withheld)

    @property
    def notices(self) -> list[str]:
        return [f"Not reviewed, so no approval covers it. {_why_withheld(self.withheld)}"] if self.withheld else []

    @property
    def approved_files(self) -> Collection[str]:
        replayed = self.coverage.match.replay.files if self.parents else {}
        return [path for path, change in self.whole.changes.items() if replayed.get(path, change.old) != change.old]

    def approval(self, reviewed: ReviewedChange) -> Approval:
        """What an approval of this change covers. Who gives it, and when, is added then."""
        branch = self.coverage.branch
        approval = Approval(
            id="", branch=branch.name, at="", order=0, change=reviewed, files=Changeset.of(self.snapshot.work)
        )
        if not self.parents:
            return replace(approval, reviewed_again=self._reviewed_again())
        last = self.parents[-1]
        if last.change.point == reviewed.point and branch.ledger.chain([last.id]) == self.parents:
            return replace(approval, parents=[last.id])
        return replace(approval, parents=[parent.id for parent in self.parents], whole=self._approved_in_all())

    def edited_meanwhile(self) -> list[str]:
        taken = self.coverage.snapshot
        if taken is None:
            return []
        try:
            again = take_snapshot(self.coverage.branch.objects, taken.base, self.scope.paths)
        except (ReviewError, OSError) as error:  # The verdict on the snapshot still stands.
            return [f"the working tree, which could not be read again: {error}"]
        return changed_between(_within(self.coverage.branch, taken.work, self.scope.paths), again.work)

    def _approved_in_all(self) -> Changeset | None:
        """None where `--path` has left a conflict out, whose text must never be taken for approved."""
        tree, shown = self.coverage.tree, self.snapshot.work
        if set(self.coverage.conflicts) - {change.path for change in shown}:
            return None
        files = self.coverage.match.replay.files | {change.path: change.new for change in shown}
        return Changeset.of(combined([], (Change(path, tree.at_point(path), entry) for path, entry in files.items())))

    def _reviewed_again(self) -> list[str]:
        if self.reviewed.narrowed:
            return []
        shown = {change.path for change in self.snapshot.work}
        earlier = [approval for approval in self.coverage.match.approvals if shown & approval.files.by_path.keys()]
        return list(dict.fromkeys(name for approval in earlier for name in (*approval.reviewed_again, approval.id)))


def scope_change(branch: Branch, choice: Choice, base_branch: str) -> ScopedChange:
    """Refuses a change that is empty."""
    revision = choice.commit or choice.head
    commit = branch.git.named_commit(revision) if revision else None
    point, scope = _point_and_scope(branch, choice, commit or branch.git.commit("HEAD"), base_branch)
    if commit:
        return scope_of(coverage.of_commit(branch, point, commit), scope)
    try:
        found = coverage.of_working_tree(branch, point)
    except ReviewError:
        if not scope.paths:
            raise
        # The rest may be more than a snapshot takes.
        found = coverage.of_working_tree(branch, point, scope.paths)
    return scope_of(found, scope)


def scope_of(found: Coverage, scope: Scope) -> ScopedChange:
    branch, point = found.branch, found.point
    start = point.own if scope.base is None else scope.base
    if scope.base is None and not found.work_since(start).changes:
        start = next((commit for commit in found.rejected_points if branch.git.precedes(commit, start)), start)
    is_earlier = start != point.own and branch.git.precedes(start, point.own)
    work = _within(branch, found.uncovered, scope.paths)
    if work and found.match.approvals and scope.base is None and found.snapshot:
        parents = found.match.approvals
        files = found.match.replay.files | {change.path: change.old for change in work}
        base = branch.blobs.write_tree(files, branch.objects.tree(point.commit))
        base_name = f"{point.commit[:12] or 'no commit'} plus {count(len(found.credits), 'approval')}"
        replayed_on = point.commit
    else:
        parents = []
        work = _within(branch, list(found.work_since(start).changes.values()), scope.paths)
        base, base_name = branch.objects.tree(start), start[:12] or "no commit"
        replayed_on = point.commit if point.is_trunk else point.own
    snapshot = _snapshot(found, base, work, scope)
    if not work:
        raise _nothing_to_review(branch, base_name, scope, snapshot)
    refuse_too_many([change.path for change in work])
    reviewed = ReviewedChange(
        base=base,
        base_name=base_name,
        start=start,
        point=start if is_earlier and branch.git.precedes(start, replayed_on) else replayed_on,
        head=found.head or "",
        paths=scope.paths,
        is_commit=found.snapshot is None,
        narrowed=bool(scope.paths) or (start != point.own and not is_earlier),
        conflicts=[file_name(change.path) for change in work if parents and change.path in found.conflicts],
        left_out=branch.cycle.left_out if branch.cycle else {},
    )
    whole = found.work_since(start if is_earlier else point.own)
    return ScopedChange(coverage=found, scope=scope, whole=whole, snapshot=snapshot, parents=parents, reviewed=reviewed)


def options_to_cover(found: Coverage, usual: Coverage | None) -> list[str]:
    """Those without which the next round would leave out some of what `found` lacks.

    `usual` is the coverage that a round starts from, if there is one.
    """
    start, cycle = found.point.commit, found.branch.cycle
    scope = cycle.scope if cycle else None
    begins_elsewhere = usual is None or usual.point.commit != start or (scope is not None and scope.base is not None)
    options = ["--base", start[:12]] if start and (begins_elsewhere or found.is_inexact) else []
    if scope and scope.paths:
        options += ["--path", ":/"]
    return options


def _point_and_scope(branch: Branch, choice: Choice, head: str | None, base_branch: str) -> tuple[Point, Scope]:
    git = branch.git
    earlier = branch.cycle.scope if branch.cycle else None
    paths = [from_root(path, git.root) for path in choice.paths] or (earlier.paths if earlier else [])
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
        if base is None and earlier:
            base = earlier.base
        if base is None:
            raise
        point = Point(base, base)
    if base is None and earlier and (point.is_trunk or earlier.base_point == point.own):
        base = earlier.base
    if point.is_trunk and base is not None and git.precedes(base, point.own):
        point = replace(point, own=base)
    start = point.own if point.is_trunk or earlier is None else earlier.start
    return point, Scope(start, base, point.own, paths)


def _snapshot(found: Coverage, base: str, work: list[Change], scope: Scope) -> Snapshot:
    taken = found.snapshot
    if taken is None:
        return Snapshot(base, found.head, work)
    secrets = _within(found.branch, [each for each in taken.changes if each.path in taken.new_secrets], scope.paths)
    changes = sorted(work + secrets, key=lambda change: change.path)
    return replace(taken, base=base, changes=changes, new_secrets={change.path for change in secrets})


def _holds_one_of(unseen: set[str], path: str) -> bool:
    """A submodule is one change, whichever of its files is denied."""
    return path in unseen or any(each.startswith(f"{path}/") for each in unseen)


def _why_withheld(paths: list[str]) -> str:
    return f"The user's settings deny reading it, or it is a new file of secrets: {some(paths)}."


def _within(branch: Branch, changes: list[Change], pathspecs: Sequence[str]) -> list[Change]:
    if not (pathspecs and changes):
        return changes
    # Only git can read a pathspec, and it reads them in trees.
    trees = branch.objects.two_trees([replace(change, old=None) if change.new else change for change in changes])
    chosen = {change.path for change in branch.objects.compare(*trees, pathspecs)}
    return [change for change in changes if change.path in chosen]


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
