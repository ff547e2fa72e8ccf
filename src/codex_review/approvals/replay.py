"""Replaying approvals on a published point. A conflict is content: it stays, with git's markers, and equals nothing."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from codex_review.git.merging import Merged, merge_file, without_conflicts
from codex_review.git.tree import Tree
from codex_review.model.approval import Approval
from codex_review.model.changeset import Change, Entry, blob_of, combined
from codex_review.text import file_name

Files = dict[str, Entry | None]


class Patch(Struct):
    """One or more approvals as a single change."""

    changes: list[Change]
    approvals: list[Approval]


class Replay(Struct):
    """The files as the approvals leave them."""

    files: Files = {}
    # The files that did not merge, each with the version that was approved.
    conflicts: Files = {}
    # The approvals that had a conflict.
    conflicting: list[Approval] = []


class _Move(Struct, frozen=True):
    """A change to one file, which either side may have renamed."""

    source: str
    destination: str
    old: Entry | None
    new: Entry | None
    is_disputed: bool = False


def patches_of(approvals: Sequence[Approval]) -> list[Patch]:
    """As few as can be. Taken together, two approvals may leave alone a line that the target has edited too."""
    patches = []
    ids = {approval.id for approval in approvals}
    for approval in reversed(approvals):
        if approval.whole is not None and ids.issuperset(approval.parents):
            patches = [Patch(list(approval.whole), [approval])]
            included = {approval.id, *approval.parents}
            approvals = [other for other in approvals if other.id not in included]
            break
    reached = {change.path: change for patch in patches for change in patch.changes}
    for approval in approvals:
        follows_on = all(reached[change.path].new == change.old for change in approval.files if change.path in reached)
        if not (patches and follows_on):
            reached = {}
            patches.append(Patch([], []))
        for change in approval.files:
            reached[change.path] = Change(change.path, reached.get(change.path, change).old, change.new)
        patches[-1] = Patch(list(reached.values()), [*patches[-1].approvals, approval])
    return [Patch(combined([], patch.changes), patch.approvals) for patch in patches]


class Replayer:
    def __init__(self, tree: Tree) -> None:
        """Approvals are replayed on the point of `tree`."""
        self._tree = tree
        self._blobs = tree.blobs
        self._merges: dict[tuple[object, ...], Merged] = {}

    def run(self, approvals: Sequence[Approval]) -> Replay:
        patches = patches_of(approvals)
        self._tree.look_up(change.path for patch in patches for change in patch.changes)
        replay = Replay()
        for patch in patches:
            self._apply(patch, replay)
        return replay

    def _apply(self, patch: Patch, replay: Replay) -> None:
        moves = list(self._moves(patch, replay))
        diverged = [move for move in moves if self._present(move.source, replay) not in (move.old, move.new)]
        for_merging = [(self._present(move.source, replay), move.old, move.new) for move in diverged]
        self._blobs.fetch(side for sides in for_merging for side in sides)
        resolved = {name for approval in patch.approvals for name in approval.change.conflicts}
        for move in moves:
            present = self._present(move.source, replay)
            merged = self._merge(move, present)
            if move.is_disputed:
                # As git does, it stays under each name that a side gave it.
                for name in (move.source, move.destination):
                    replay.files[name], replay.conflicts[name] = merged.entry or present or move.new, None
                replay.conflicting += patch.approvals
                continue
            if move.source != move.destination:
                replay.files[move.source] = None
            replay.files[move.destination] = merged.entry
            if not merged.is_clean:
                replay.conflicts[move.destination] = move.new
                replay.conflicting += patch.approvals
            elif move.source in replay.conflicts:
                approved = replay.conflicts.pop(move.source)
                if file_name(move.source) not in resolved or self._has_markers(merged.entry):
                    replay.conflicts[move.destination] = approved

    def _moves(self, patch: Patch, replay: Replay) -> Iterator[_Move]:
        changes = {change.path: change for change in patch.changes}
        ours = self._renamed_by_patch(changes.values(), replay)
        theirs = self._renamed_by_target(patch, replay)
        for change in changes.values():
            if change.path in ours.values():
                continue
            source = theirs.get(change.path, change.path)
            destination = ours.get(change.path, source)
            new = changes[destination].new if change.path in ours else change.new
            if self._present(source, replay) is None:  # Both sides may have given it the same new name.
                source = destination
            # One side moved the file, and the other moved it elsewhere or deleted it.
            is_disputed = change.path in theirs and change.new is None
            is_disputed |= change.path in ours and self._present(source, replay) is None
            yield _Move(source, destination, change.old, new, is_disputed)

    def _renamed_by_patch(self, changes: Iterable[Change], replay: Replay) -> dict[str, str]:
        """Only where it matters, because the target has changed the file too."""
        deleted, added = {}, {}
        for change in changes:
            present = self._present(change.path, replay)
            if change.old and not change.new and present != change.old:
                deleted[change.path] = change.old
            elif change.new and not change.old:
                added[change.path] = change.new
        renames = self._blobs.renames(deleted, added)
        # Nothing is moved onto another file.
        taken = {old for old, new in renames.items() if self._present(old, replay) and self._present(new, replay)}
        return {old: new for old, new in renames.items() if old not in taken}

    def _renamed_by_target(self, patch: Patch, replay: Replay) -> dict[str, str]:
        lost = {c.path: c.old for c in patch.changes if c.old and self._present(c.path, replay) is None}
        if not lost:
            return {}
        published = Tree(self._blobs, self._tree.point, []).since_if_known(patch.approvals[0].change.point)
        renames = published.renames(lost)
        own = {change.path for change in patch.changes}
        return {old: new for old, new in renames.items() if new not in own}

    def _merge(self, move: _Move, ours: Entry | None) -> Merged:
        key = (move.destination, ours, move.old, move.new)
        if key not in self._merges:
            if ours not in (move.old, move.new):
                self._recover(move, ours)
            self._merges[key] = merge_file(self._tree, move.destination, ours, move.old, move.new)
        return self._merges[key]

    def _recover(self, move: _Move, ours: Entry | None) -> None:
        """Where the approved version was not kept, taking the target's change out of the rebased file gives it back."""
        if self._blobs.content(blob_of(move.new)) is None:
            merge_file(self._tree, move.destination, self._tree.entry(move.destination), ours, move.old)

    def _has_markers(self, entry: Entry | None) -> bool:
        content = self._blobs.content(blob_of(entry)) or b""
        return without_conflicts(content) != content

    def _present(self, path: str, replay: Replay) -> Entry | None:
        return replay.files[path] if path in replay.files else self._tree.at_point(path)
