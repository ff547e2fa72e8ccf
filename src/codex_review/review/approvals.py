"""Holding present content against past code approvals."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from codex_review.errors import ReviewError
from codex_review.git.command import Git
from codex_review.git.objects import Change, Objects, private_objects
from codex_review.git.snapshot import Camera, read_large_ids
from codex_review.store.archive import cycles_about
from codex_review.store.branch import Store
from codex_review.store.paths import OBJECTS, Paths
from codex_review.store.record import Approval, Cycle, Extent
from codex_review.text import file_name

_MOST_TRIED = 8


class Approved(Struct):
    directory: Path
    cycle: Cycle
    approval: Approval
    extent: Extent


class Coverage(Struct):
    """`approved` covers the content if there are no `differences`. Otherwise it is the branch's latest."""

    commit: str | None
    approved: Approved | None = None
    differences: list[str] = []

    @property
    def covered(self) -> bool:
        return self.approved is not None and not self.differences


def approvals_among(cycles: Sequence[tuple[Path, Cycle]]) -> list[Approved]:
    """Newest first, without those whose very content a later review sent back."""
    rounds = [each for _, cycle in cycles for each in cycle.rounds if each.verdict == "CHANGES_REQUESTED"]
    standing = [
        Approved(directory, cycle, approval, extent)
        for directory, cycle in cycles
        for approval in cycle.approvals
        if (extent := cycle.rounds[approval.round - 1].extent)
        and not any(r.extent and r.extent.tree == extent.tree and r.order > approval.order for r in rounds)
    ]
    return sorted(standing, key=lambda each: -each.approval.order)


def coverage(store: Store, revision: str | None = None) -> Coverage:
    """Whether an approval covers a commit, or else the working tree."""
    paths, git = store.paths, Git(store.paths.location.root)
    commit = None if revision is None else git.named_commit(revision)
    if store.distrust:
        raise store.distrust
    store.load()  # If this branch's record cannot be read, it may hold a later rejection.
    head = commit or git.commit("HEAD")
    tree = git.tree(head)
    approvals = approvals_among(list(cycles_about(paths, {tree, head or "", f"refs/heads/{paths.branch}"})))
    exact = [each for each in approvals if each.extent.tree == tree]
    own = [each for each in approvals if each.cycle.branch == paths.branch]
    from_head = [each for each in approvals if each.extent.head == head and not commit]
    latest = Coverage(commit)
    for approved in {id(each): each for each in [*own[:1], *exact[:1], *from_head, *own][:_MOST_TRIED]}.values():
        found = Coverage(commit, approved, _differences(paths, approved, tree, working_tree=commit is None))
        if found.covered:
            return found
        if own and approved is own[0]:
            latest = found
    return latest


def _differences(paths: Paths, approved: Approved, tree: str, working_tree: bool) -> list[str]:
    extent = approved.extent
    with private_objects(paths.location, [approved.directory / OBJECTS]) as objects:
        try:
            changes, nested = (
                _in_working_tree(paths, objects, extent, tree)
                if working_tree
                else (objects.compare(extent.tree, tree), [])
            )
        except ReviewError as error:
            return [f"cannot be compared: {error.cause}"]
    return [f"{c.kind}: {file_name(c.path)}" for c in changes if not _is_approved_secret(c, extent)] + [
        f"unreviewed work in another repository (commit it there, or ignore it): {file_name(path)}" for path in nested
    ]


def _in_working_tree(paths: Paths, objects: Objects, extent: Extent, head: str) -> tuple[list[Change], list[str]]:
    """Inside the approval's scope the files on disk count. Outside it, what is committed does."""
    now = Camera(objects, extent.paths, extent.left_out, read_large_ids(paths.large_ids)).take(extent.tree)
    changes = [change for change in now.changes if change.old or change.path not in now.untracked_secrets]
    if extent.paths:
        inside = set(objects.compare(extent.tree, head, extent.paths))
        changes += [change for change in objects.compare(extent.tree, head) if change not in inside]
    return changes, now.nested


def _is_approved_secret(change: Change, extent: Extent) -> bool:
    """It was untracked when the change was approved, and has since been committed as it was."""
    approved_id = extent.untracked_secrets.get(file_name(change.path))
    return change.old is None and change.new is not None and change.new.id == approved_id
