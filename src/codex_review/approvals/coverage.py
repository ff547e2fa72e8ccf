"""Holding present content against past code approvals."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from codex_review.change.snapshot import Snapshotter
from codex_review.errors import ReviewError
from codex_review.git.command import Git
from codex_review.git.objects import Change, Objects, private_objects
from codex_review.model import findings as ledger
from codex_review.model.change import ReviewedChange
from codex_review.model.record import Approval, Cycle, Finding
from codex_review.store.archive import cycles_about
from codex_review.store.branch import Store
from codex_review.store.large_files import read_large_ids
from codex_review.store.paths import OBJECTS, Paths
from codex_review.text import file_name, one_line

_MOST_TRIED = 8


class Approved(Struct):
    directory: Path
    cycle: Cycle
    approval: Approval
    extent: ReviewedChange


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
    store.require_trusted()
    present = store.load()  # If this branch's record cannot be read, it may hold a later rejection.
    head = commit or git.commit("HEAD")
    tree = git.tree(head)
    approvals = approvals_among(list(cycles_about(paths, {tree, head or "", f"refs/heads/{paths.branch}"})))
    exact = [each for each in approvals if each.extent.tree == tree]
    own = [each for each in approvals if each.cycle.branch == paths.branch]
    from_head = [each for each in approvals if each.extent.head == head and not commit]
    tried = [*own[:1], *exact[:1], *from_head, *(own or approvals[:2])][:_MOST_TRIED]
    newest = present.last_round("code") if present else None
    latest = Coverage(commit)
    for approved in {id(each): each for each in tried}.values():
        is_latest = bool(own) and approved is own[0]
        # Edits outside an approval's paths are overlooked only while no later review is about them.
        narrowed = is_latest and not (newest and newest.order > approved.approval.order)
        found = Coverage(commit, approved, _differences(paths, approved, tree, commit is None, narrowed))
        if found.covered:
            return found
        latest = found if is_latest else latest
    return latest


def _differences(paths: Paths, approved: Approved, tree: str, on_disk: bool, narrowed: bool) -> list[str]:
    extent = approved.extent
    with private_objects(paths.location, [approved.directory / OBJECTS]) as objects:
        try:
            changes, nested = (
                _in_working_tree(paths, objects, extent, tree, extent.paths if narrowed else [])
                if on_disk
                else (objects.compare(extent.tree, tree), [])
            )
        except ReviewError as error:
            return [f"cannot be compared: {error.cause}"]
        changes = [change for change in changes if not _was_set_aside(change, extent, objects)]
        disputed = [f for f in ledger.blockers(approved.cycle, "code") if _is_about(f, approved, objects)]
    return [
        *(f"{change.kind}: {file_name(change.path)}" for change in changes),
        *(f"unreviewed work in another repository (commit it there, or ignore it): {file_name(p)}" for p in nested),
        *(f"a blocker raised since: {finding.id} {one_line(finding.title, 120)}" for finding in disputed),
    ]


def _is_about(finding: Finding, approved: Approved, objects: Objects) -> bool:
    """Whether a later round's finding is about the approved content, and not about what came after it."""
    later = approved.cycle.rounds[finding.history[0].round - 1].extent if finding.history else None
    if later is None or not finding.file:
        return not finding.caused_by_last_change
    return finding.file not in {change.path for change in objects.compare(approved.extent.tree, later.tree)}


def _in_working_tree(
    paths: Paths, objects: Objects, extent: ReviewedChange, head: str, scope: list[str]
) -> tuple[list[Change], list[str]]:
    """Inside the scope the files on disk count. Outside it, what is committed does."""
    now = Snapshotter(objects, scope, extent.left_out, read_large_ids(paths)).take(extent.tree)
    inside = set(objects.compare(extent.tree, head, scope)) if scope else set()
    outside = [change for change in objects.compare(extent.tree, head) if change not in inside] if scope else []
    return now.work + outside, now.nested


def _was_set_aside(change: Change, extent: ReviewedChange, objects: Objects) -> bool:
    """A new secret, or a document that the reviewer was sent, which has since been added to git as it was."""
    if change.old or change.new is None:
        return False
    if change.path in extent.left_out and change.path.lower().endswith((".md", ".txt")):
        content = objects.git.run("cat-file", "blob", change.new.id) if objects.sizes([change.new.id]) else b""
        return hashlib.sha256(content).hexdigest() == extent.left_out[change.path]
    return change.new.id == extent.new_secrets.get(file_name(change.path))
