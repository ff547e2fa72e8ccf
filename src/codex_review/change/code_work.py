"""A change as the work of a round."""

import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from codex_review.change import commits, listed, parts
from codex_review.change.diff import MAX_FILE_BYTES, Diff, Differ, TooLarge
from codex_review.change.message import Message
from codex_review.change.presentation import Presentation, Previous, Source
from codex_review.change.seen import How, Seen, read_seen, save_seen
from codex_review.change.snapshot import Snapshot
from codex_review.change.submodules import inside_submodules
from codex_review.change.unsafe import unsafe_blobs
from codex_review.errors import ReviewError
from codex_review.git.objects import SUBMODULE_MODE, Change, Objects
from codex_review.model.change import Names, ReviewedChange
from codex_review.secrets.masker import Masker
from codex_review.secrets.syntax import extension, word_set
from codex_review.store import files
from codex_review.text import file_name, some


class CodeWork:
    def __init__(
        self,
        objects: Objects,
        snapshot: Snapshot,
        reviewed: ReviewedChange,
        masker: Masker,
        edited_meanwhile: Callable[[], list[str]] | None,
    ) -> None:
        """`edited_meanwhile` is None for a commit, which cannot be edited during the round."""
        self.digest = snapshot.digest()
        self._objects = objects
        self._snapshot = snapshot
        self._reviewed = reviewed
        self._masker = masker
        self._edited_meanwhile = edited_meanwhile
        self._differ = Differ(objects, masker, snapshot.base)
        self._tree_writer = threading.Thread(target=self._write_tree)

        stand_ins = self._stand_ins()
        self._changes = {file_name(change.path): stand_ins.get(change.path, change) for change in snapshot.changes}
        try:
            self._whole = self._differ.diff(list(self._changes.values()), parts.MAX_DIFF_BYTES)
        except TooLarge as error:
            raise parts.refusal(error.sizes) from None
        self._whole.against_published = set(stand_ins)
        self._own_patches = list(self._whole.patches)
        self._whole.extend(inside_submodules(objects, masker, snapshot.changes))
        _refuse_denied_source(self._whole)
        self._seen = {
            file_name(change.path): Seen(change.old, change.new, self._how(change)) for change in snapshot.changes
        }
        self._describe()

    @property
    def unsafe_blobs(self) -> set[str]:
        """Ask when the objects are about to be kept: it covers all that has been written to them."""
        return unsafe_blobs(self._objects, self._masker, self._differ.versions, self._snapshot.copied)

    def cache_key(self) -> str:
        return ascii((self._reviewed.paths, self._snapshot.changes))  # The digest leaves out new secret files.

    def save(self, directory: Path, attempt: str) -> None:
        self._directory, self._attempt = directory, attempt
        saved = directory / f"{attempt}.diff"
        files.replace(saved, "".join(patch.text for patch in self._own_patches))
        is_commit = self._edited_meanwhile is None
        self._message = Message(self._reviewed, self._snapshot.changes, self._whole, saved, is_commit)
        self._message.save_long_list()
        # This is the one step that grows with the repository, so it runs while the reviewer thinks.
        self._tree_writer.start()

    def show(self, previous: Previous | None) -> Presentation:
        earlier = read_seen(self._directory, previous.attempt) if previous else {}
        same = {name for name, seen in self._seen.items() if earlier.get(name) == seen}
        has_moved = bool(previous and previous.point and previous.point != self._reviewed.point)
        context = [self._commit_messages(previous)]
        if previous and has_moved:
            context.append(self._incoming(previous, earlier))
        if earlier:
            diff, repeated = self._since(earlier, same)
            texts = self._message.later(diff, context, same, repeated, self._dropped(earlier), has_moved)
        else:
            texts = self._message.first(context)
        self._reviewed.parts = len(texts)
        shown = {name for name in same if self._seen[name].how == "shown"}
        return Presentation(texts, seen_before=lambda path: path is not None and file_name(path) in shown)

    def source(self, path: str) -> Source | None:
        change = self._changes.get(file_name(path)) or self._unchanged(path)
        if change is None:
            return Source(None) if self._exists(path) else None
        side = change.new or change.old
        if side is None:
            return Source(None)
        self._differ.classify([change])
        version = self._differ.versions.get(change.path, side)
        if version is None or version.reason or side.mode == SUBMODULE_MODE or version.size > MAX_FILE_BYTES:
            return Source(None, side.id)
        return Source(self._differ.versions.text(version), side.id)

    def finish(self) -> ReviewedChange:
        reviewed = self._reviewed
        if self._edited_meanwhile:
            reviewed.edited_meanwhile = _names(self._edited_meanwhile())
        self.close()
        reviewed.tree = reviewed.tree or self._snapshot.tree(self._objects)
        save_seen(self._directory, self._attempt, self._seen)
        return reviewed

    def close(self) -> None:
        if self._tree_writer.is_alive():
            self._tree_writer.join()

    def _stand_ins(self) -> dict[str, Change]:
        """An approved version that held a secret was not kept. The published version then stands in for it."""
        changes = self._snapshot.changes
        self._differ.classify(changes)
        lost = {change.path for change in changes if not self._differ.has_old_side(change)}
        point = self._reviewed.point
        published = self._objects.entries(point, lost) if point else {}
        return {c.path: Change(c.path, published.get(c.path), c.new) for c in changes if c.path in lost}

    def _how(self, change: Change) -> How:
        return "listed" if change.path in self._whole.listed else "shown"

    def _describe(self) -> None:
        reviewed, snapshot, whole = self._reviewed, self._snapshot, self._whole
        reviewed.files = len(snapshot.changes)
        reviewed.added = sum(patch.added for patch in self._own_patches)
        reviewed.removed = sum(patch.removed for patch in self._own_patches)
        reviewed.listed_only = _names([f"{path} ({why})" for path, why in sorted(whole.listed.items())])
        reviewed.undecodable = _names(whole.undecodable)
        reviewed.nested = _names(snapshot.nested)
        reviewed.masked = Names.of(whole.masked)
        present = {change.path: change.new.id for change in snapshot.changes if change.new}
        secrets = [path for path in present if whole.listed.get(path) == listed.SECRET]
        tracked = [file_name(path) for path in secrets if path not in snapshot.untracked]
        reviewed.credentials = Names.of(tracked + whole.credentials)
        reviewed.new_secrets = {file_name(path): present[path] for path in present if path in snapshot.new_secrets}

    def _write_tree(self) -> None:
        with suppress(ReviewError, OSError):  # `finish` tries again, and reports it.
            self._reviewed.tree = self._snapshot.tree(self._objects)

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
            diff = self._differ.diff(changes, parts.MAX_DIFF_BYTES)
        except TooLarge:
            return self._whole, [name for name in self._changes if name in earlier]
        diff.extend(inside_submodules(self._objects, self._masker, changes))
        shown = {name: seen.new for name, seen in earlier.items() if seen.how == "shown"}
        return diff, [name for name, change in (pending | steps).items() if shown.get(name, change.old) != change.old]

    def _dropped(self, earlier: dict[str, Seen]) -> list[str]:
        """Files that have left the change, other than by becoming part of its base as the session saw them."""
        gone = earlier.keys() - self._seen.keys()
        in_base = self._objects.entries(self._snapshot.base, gone)
        return sorted(name for name in gone if in_base.get(name) != earlier[name].new)

    def _commit_messages(self, previous: Previous | None) -> str:
        reviewed = self._reviewed
        known = [reviewed.start, reviewed.point, previous.head if previous else ""]
        if not reviewed.head or reviewed.head in known:
            return ""
        return commits.own(self._objects.git, self._masker, reviewed.head, known)

    def _incoming(self, previous: Previous, earlier: dict[str, Seen]) -> str:
        ours = {change.path for change in self._snapshot.changes} | earlier.keys()
        seen = {name: each.new for name, each in earlier.items() if each.how == "shown"}
        return commits.incoming(self._objects, self._masker, previous.point, self._reviewed.point, ours, seen)

    def _unchanged(self, path: str) -> Change | None:
        with suppress(ReviewError, ValueError):  # A reviewer can name anything, such as a path outside the repository.
            if entry := self._objects.entries(self._snapshot.base, [path]).get(path):
                return Change(path, entry, None)
        return None

    def _exists(self, path: str) -> bool:
        """Such as an ignored file, a folder, or a file in a submodule. The disk says nothing about a commit."""
        if self._edited_meanwhile is None:
            return "\0" not in path and self._objects.git.maybe("cat-file", "-e", f"{self._reviewed.head}:{path}") == ""
        root = self._objects.location.root
        file = Path(os.path.normpath(root / path))
        return file.is_relative_to(root) and os.path.lexists(file)


def _refuse_denied_source(diff: Diff) -> None:
    """It can be neither sent, nor approved unseen."""
    denied = [file_name(path) for path, why in diff.listed.items() if why == listed.DENIED and not _is_data(path)]
    if denied:
        raise ReviewError(
            f"The user's Claude Code or Codex settings deny reading {some(denied)}, so that work cannot be reviewed.",
            "Review the rest with `--path`, and ask the user to accept what is left. Or ask them to narrow that rule: "
            "in the project's .claude/settings.json, that counts once it is merged.",
        )


def _is_data(path: str) -> bool:
    return extension(path) in word_set("csv tsv json jsonl ndjson xml txt log dat")


def _names(paths: Sequence[str]) -> Names:
    return Names.of([file_name(path) for path in paths])
