"""Replaying approved steps on a tree. A step counts whole or not at all."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from codex_review.approvals.versions import changes_of
from codex_review.git import merging
from codex_review.git.blobs import Blobs
from codex_review.git.objects import Change, Entry
from codex_review.model.step import Step

Files = dict[str, Entry | None]


class Replay(Struct):
    """The steps that applied and changed something, and the files as they left them."""

    steps: list[Step] = []
    files: Files = {}


class Replayer:
    def __init__(self, blobs: Blobs, tree: str, known: Iterable[Change]) -> None:
        """`known` are changes from `tree`, which saves looking those files up."""
        self._blobs = blobs
        self._tree = tree
        self._original: Files = {change.path: change.old for change in known}
        self._changes: dict[str, list[Change]] = {}
        self._merges: dict[tuple[Entry, Entry, Entry], Entry | None] = {}
        self._renames: dict[tuple[str, ...], Files | None] = {}

    def changes(self, step: Step) -> list[Change]:
        if step.id not in self._changes:
            self._changes[step.id] = changes_of(step)
        return self._changes[step.id]

    def original(self, path: str) -> Entry | None:
        return self._original[path]

    def look_up(self, steps: Iterable[Step]) -> None:
        paths = {change.path for step in steps for change in self.changes(step)} - self._original.keys()
        self._original |= dict.fromkeys(paths) | self._blobs.objects.entries(self._tree, paths)

    def run(self, steps: Sequence[Step]) -> Replay:
        self.look_up(steps)
        self._fetch_what_may_be_merged(steps)
        replay = Replay()
        for step in steps:
            if written := self._apply(step, replay):
                replay.steps.append(step)
                replay.files |= written
        return replay

    def _fetch_what_may_be_merged(self, steps: Sequence[Step]) -> None:
        """Every version of each file that the steps do not simply carry on."""
        files = dict(self._original)
        diverged = set()
        for change in (change for step in steps for change in self.changes(step)):
            if files[change.path] not in (change.old, change.new):
                diverged.add(change.path)
            files[change.path] = change.new
        changes = [change for step in steps for change in self.changes(step) if change.path in diverged]
        self._blobs.fetch(side for c in changes for side in (c.old, c.new, self._original[c.path]))

    def _apply(self, step: Step, replay: Replay) -> Files | None:
        """The files that the step changes, or None on a conflict."""
        written: Files = {}
        for change in self.changes(step):
            ours = replay.files.get(change.path, self._original[change.path])
            if ours in (change.old, change.new):
                result = change.new
            elif ours and change.old and change.new:
                result = self._merge(change.path, ours, change.old, change.new)
                if result is None:
                    return None
            elif change.old:
                return self._apply_with_renames(step, replay)
            else:
                return None
            if result != ours:
                written[change.path] = result
        return written

    def _merge(self, path: str, ours: Entry, base: Entry, theirs: Entry) -> Entry | None:
        if (ours, base, theirs) not in self._merges:
            self._merges[ours, base, theirs] = merging.merge_file(self._blobs, path, ours, base, theirs)
        return self._merges[ours, base, theirs]

    def _apply_with_renames(self, step: Step, replay: Replay) -> Files | None:
        """One side removed a file that the other edited, which is clean if the file was only moved."""
        key = (*(each.id for each in replay.steps), step.id)
        if key not in self._renames:
            self._renames[key] = self._merge_trees(self.changes(step), replay.files)
        return self._renames[key]

    def _merge_trees(self, changes: list[Change], files: Files) -> Files | None:
        objects = self._blobs.objects
        ours = self._blobs.write_tree(files, self._tree) if files else self._tree
        before = {change.path: change.old for change in changes}
        after = {change.path: change.new for change in changes}
        merged = merging.merge_with_renames(objects, ours, before, after)
        if merged is None:
            return None
        moved = objects.compare(ours, merged)
        for change in moved:
            self._original.setdefault(change.path, change.old)
        return {change.path: change.new for change in moved}
