"""A change as the work of a round."""

import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from codex_review.change import commits, listed, parts
from codex_review.change.diff import MAX_FILE_BYTES, Diff, Differ, TooLarge
from codex_review.change.functions import with_functions
from codex_review.change.message import Message
from codex_review.change.presentation import Presentation, Source
from codex_review.change.related import HELPERS_BYTES, USES_BYTES, Related
from codex_review.change.seen import Seen, read_seen, seen_file
from codex_review.change.snapshot import Snapshot
from codex_review.change.submodules import inside_submodules
from codex_review.change.unsafe import unsafe_blobs
from codex_review.errors import ReviewError
from codex_review.git.objects import SUBMODULE_MODE, Objects
from codex_review.git.tree import Tree
from codex_review.model.change import Names, ReviewedChange
from codex_review.model.changeset import Change
from codex_review.model.record import Round
from codex_review.prompts import prompt
from codex_review.secrets.masker import Masker
from codex_review.text import file_name

_HEADINGS_BYTES = 4_000


class CodeWork:
    def __init__(
        self,
        objects: Objects,
        snapshot: Snapshot,
        reviewed: ReviewedChange,
        masker: Masker,
        saved: Path,
        approved: Collection[str],
        tree: Tree,
    ) -> None:
        """`saved` is where the diff will be. `tree` is all of the content, and `approved` its approved files."""
        self.digest = snapshot.digest()
        self._objects = objects
        self._snapshot = snapshot
        self._masker = masker
        self._saved = saved
        self._tree = tree
        self._approved = {file_name(path) for path in approved}
        self._differ = Differ(objects, masker, snapshot.base)

        stand_ins = self._stand_ins(reviewed.point)
        self._changes = {file_name(change.path): stand_ins.get(change.path, change) for change in snapshot.changes}
        try:
            self._whole = self._differ.diff(list(self._changes.values()), parts.MAX_DIFF_BYTES, widen=True)
        except TooLarge as error:
            raise parts.refusal(error.sizes) from None
        self._whole.against_published = set(stand_ins)
        self._own_patches = list(self._whole.patches)
        self._whole.extend(inside_submodules(objects, masker, snapshot.changes))
        self._seen = {}
        for change in snapshot.changes:
            how = "listed" if change.path in self._whole.listed else "shown"
            self._seen[file_name(change.path)] = Seen(change.old, change.new, how)
        self.reviewed = self._described(reviewed)
        self._message = Message(self.reviewed, snapshot.changes, self._whole, saved, sorted(self._approved))

    @property
    def unsafe_blobs(self) -> set[str]:
        """Ask when the objects are about to be kept: it covers all that has been written to them."""
        return unsafe_blobs(self._objects, self._masker, self._differ.versions, self._snapshot.copied)

    @property
    def denied(self) -> list[str]:
        """The files of which the user's settings let nothing be shown."""
        return [path for path, why in self._whole.listed.items() if why == listed.DENIED]

    @property
    def secret(self) -> list[str]:
        return [path for path, why in self._whole.listed.items() if why == listed.SECRET]

    def cache_key(self) -> str:
        return ascii((self.reviewed.paths, self._snapshot.changes))  # The digest leaves out new secret files.

    def files(self) -> dict[str, str | bytes]:
        return {
            self._saved.name: "".join(patch.text for patch in self._own_patches),
            seen_file(self._saved.stem): msgspec.json.encode(self._seen),
            **self._message.long_list(),
        }

    def show(self, previous: Round | None, searching: bool = True) -> Presentation:
        earlier = read_seen(self._saved.parent, previous.attempt) if previous else {}
        before = previous.change if previous else None
        same = {name for name, seen in self._seen.items() if earlier.get(name) == seen}
        has_moved = bool(before and before.point and before.point != self.reviewed.point)
        context = [self._commit_messages(before.head if before else "")]
        if before and has_moved:
            context.append(self._incoming(before.point, earlier))
        if earlier:
            diff, repeated = self._since(earlier, same)
            patches = with_functions(diff.patches)
            texts = self._message.later(patches, context, same, repeated, self._dropped(earlier), has_moved)
        else:
            patches = with_functions(self._whole.patches)
            texts = self._message.first(patches, context)
        # A session has had this for the files that it knows. A change in parts has no room for it.
        room = prompt.WORK_BYTES - USES_BYTES - HELPERS_BYTES - _HEADINGS_BYTES
        if searching and len(texts) == 1 and prompt.fits(texts[0], room):
            new = [patch for patch in patches if file_name(patch.path) not in earlier]
            texts = [prompt.join(texts[0], Related(self._tree, self._differ, self._masker, new).section()).strip()]
        return Presentation(texts, unchanged=frozenset(name for name in same if self._seen[name].how == "shown"))

    def source(self, path: str) -> Source | None:
        change = self._changes.get(file_name(path)) or self._unchanged(path)
        side = (change.new or change.old) if change else None
        if change is None or side is None:
            return Source(None) if change or self._exists(path) else None
        self._differ.classify([change])
        version = self._differ.versions.get(change.path, side)
        text = None
        if version and not (version.reason or side.mode == SUBMODULE_MODE or version.size > MAX_FILE_BYTES):
            text = self._differ.versions.text(version)
        is_deleted = change.new is None and file_name(path) in self._changes
        return Source(text, "" if is_deleted else path, side.id, self.reviewed.start)

    def _stand_ins(self, point: str) -> dict[str, Change]:
        """An approved version that held a secret was not kept. The published version then stands in for it."""
        changes = self._snapshot.changes
        self._differ.classify(changes)
        lost = {change.path for change in changes if not self._differ.has_old_side(change)}
        published = self._objects.entries(point, lost) if point else {}
        return {c.path: Change(c.path, published.get(c.path), c.new) for c in changes if c.path in lost}

    def _described(self, reviewed: ReviewedChange) -> ReviewedChange:
        snapshot, whole = self._snapshot, self._whole
        present = [change.path for change in snapshot.changes if change.new]
        secrets = [path for path in present if whole.listed.get(path) == listed.SECRET]
        tracked = [file_name(path) for path in secrets if path not in snapshot.untracked]
        return replace(
            reviewed,
            files=len(snapshot.changes),
            added=sum(patch.added for patch in self._own_patches),
            removed=sum(patch.removed for patch in self._own_patches),
            listed_only=names_of([f"{path} ({why})" for path, why in sorted(whole.listed.items())]),
            undecodable=names_of(whole.undecodable),
            nested=names_of(snapshot.nested),
            masked=Names.of(whole.masked),
            credentials=Names.of(tracked + whole.credentials),
        )

    def _since(self, earlier: dict[str, Seen], same: set[str]) -> tuple[Diff, list[str]]:
        """Each file against the version that the session last saw, or else against the base.

        Also names the files whose diff repeats what the session has seen.
        """
        pending = {name: change for name, change in self._changes.items() if name not in same}
        steps = {
            name: Change(change.path, seen.new, change.new)
            for name, change in pending.items()
            if (seen := earlier.get(name)) and seen.how == "shown" and seen.old == self._seen[name].old
        }
        self._differ.classify(list(steps.values()))
        steps = {name: step for name, step in steps.items() if self._differ.has_old_side(step)}
        changes = list((pending | steps).values())
        try:
            diff = self._differ.diff(changes, parts.MAX_DIFF_BYTES, widen=True)
        except TooLarge:
            return self._whole, [name for name in self._changes if name in earlier]
        diff.extend(inside_submodules(self._objects, self._masker, changes))
        shown = {name: seen.new for name, seen in earlier.items() if seen.how == "shown"}
        return diff, [name for name, change in (pending | steps).items() if shown.get(name, change.old) != change.old]

    def _dropped(self, earlier: dict[str, Seen]) -> list[str]:
        """Files that have left the change, other than by becoming part of its base as the session saw them."""
        gone = earlier.keys() - self._seen.keys() - self._approved
        in_base = self._objects.entries(self._snapshot.base, gone)
        return sorted(name for name in gone if in_base.get(name) != earlier[name].new)

    def _commit_messages(self, known_head: str) -> str:
        reviewed = self.reviewed
        known = [reviewed.start, reviewed.point, known_head]
        if not reviewed.head or reviewed.head in known:
            return ""
        return commits.own(self._objects.git, self._masker, reviewed.head, known)

    def _incoming(self, old_point: str, earlier: dict[str, Seen]) -> str:
        ours = {change.path for change in self._snapshot.changes} | earlier.keys()
        seen = {name: each.new for name, each in earlier.items() if each.how == "shown"}
        return commits.incoming(self._objects, self._masker, old_point, self.reviewed.point, ours, seen)

    def _unchanged(self, path: str) -> Change | None:
        with suppress(ReviewError, ValueError):  # A reviewer can name anything, such as a path outside the repository.
            if entry := self._objects.entries(self._snapshot.base, [path]).get(path):
                return Change(path, entry, None)
        return None

    def _exists(self, path: str) -> bool:
        """Such as an ignored file, a folder, or a file in a submodule. The disk says nothing about a commit."""
        if self.reviewed.is_commit:
            return "\0" not in path and self._objects.git.maybe("cat-file", "-e", f"{self.reviewed.head}:{path}") == ""
        root = self._objects.location.root
        file = Path(os.path.normpath(root / path))
        return file.is_relative_to(root) and os.path.lexists(file)


def names_of(paths: Sequence[str]) -> Names:
    return Names.of([file_name(path) for path in paths])
