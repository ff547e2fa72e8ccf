"""Fixing where a cycle's change starts, and taking its snapshot."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from codex_review.approvals.coverage import approvals_among
from codex_review.change.snapshot import Snapshot, Snapshotter
from codex_review.errors import ReviewError
from codex_review.git import base
from codex_review.git.command import Git
from codex_review.git.objects import Objects, private_objects
from codex_review.model import findings as ledger
from codex_review.model.record import Cycle, Scope
from codex_review.store.archive import cycles_about
from codex_review.store.large_files import read_large_ids
from codex_review.store.paths import OBJECTS, Paths
from codex_review.text import one_line, some


def default_scope(paths: Paths) -> Scope:
    git = Git(paths.location.root)
    head = git.commit("HEAD")
    fork = head and (base.fork_point(git, paths.branch) or head)
    if not fork:
        return Scope("", "")
    return Scope(fork if fork == head else _after_approved_work(paths, git, fork), fork)


def next_scope(paths: Paths, previous: Cycle | None) -> Scope:
    """Starting a new cycle does not get code that was sent back, and then committed, out of review."""
    scope, earlier = default_scope(paths), previous.scope if previous and not previous.closed else None
    is_unsettled = previous and earlier and (earlier.inherited or ledger.blockers(previous, "code"))
    if is_unsettled and earlier and earlier.start and Git(paths.location.root).is_ancestor(earlier.start, scope.start):
        return Scope(earlier.start, earlier.fork, inherited=True)
    return scope


def _after_approved_work(paths: Paths, git: Git, fork: str) -> str:
    """The last commit that an unbroken chain of approvals leads to from the fork point."""
    history = base.history_since(git, fork)
    approvals = approvals_among(list(cycles_about(paths, {tree for _, tree in history})))
    start, covered = fork, {git.tree(fork)}
    for commit, tree in history:
        for extent in (
            each.extent for each in approvals if each.extent.tree == tree and not ledger.blockers(each.cycle, "code")
        ):
            if extent.base in covered or not extent.start or git.is_ancestor(extent.start, fork):
                start = commit
                covered.add(tree)
    return start


def chosen_scope(paths: Paths, scope: Scope | None, named_base: str | None, pathspecs: Sequence[str]) -> Scope:
    """The cycle's scope, with `--base` and `--path` applied."""
    git, root = Git(paths.location.root), paths.location.root
    narrowed = [base.from_root(each, root) for each in pathspecs] or (scope.paths if scope else [])
    if named_base is not None:
        start = base.named_start(git, named_base)
        scope = Scope(start, base.fork_point(git, paths.branch) or start)
    scope = scope or default_scope(paths)
    return Scope(scope.start, scope.fork, [] if narrowed == ["."] else narrowed, scope.inherited)


def take_snapshot(paths: Paths, objects: Objects, cycle: Cycle, scope: Scope) -> Snapshot:
    """The cycle's change as it is now, by ids alone."""
    tree, _ = base.current_base(objects.git, paths.branch, scope.start, scope.fork)
    return Snapshotter(objects, scope.paths, cycle.left_out, read_large_ids(paths)).take(tree)


@contextmanager
def cycle_objects(paths: Paths, writing: bool = False) -> Iterator[Objects]:
    inside = paths.scratch if writing else None
    with private_objects(paths.location, [paths.directory / OBJECTS], inside) as objects:
        yield objects


def nothing_to_review(git: Git, base_name: str, scope: Scope, nested: list[str]) -> ReviewError:
    recent = (git.maybe("log", "-5", "--format=%h %s") or "").splitlines()
    within = f" in {some(scope.paths)}" if scope.paths else ""
    cause = f"There is nothing to review: no file{within} differs from the base ({base_name})."
    if nested:
        cause += f" Work inside {some(nested)} belongs to another repository: review it from there."
    if recent:
        cause += "\nRecent commits:\n" + "\n".join(f"  {one_line(line, 100)}" for line in recent)
    return ReviewError(
        cause, "If the work is already committed, add `--base REF` with the commit before it, such as HEAD~1."
    )
