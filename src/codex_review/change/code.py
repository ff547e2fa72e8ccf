"""A change as the subject of a round: what goes into the prompt, and what is only named."""

import threading
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from codex_review.change import kinds
from codex_review.change.patch import FilePatch, blob_ids, listed_only, patches
from codex_review.change.snapshot import Snapshot, Snapshotter, changed_between
from codex_review.change.subject import Presentation
from codex_review.errors import ReviewError
from codex_review.git.objects import Change, Entry, Objects
from codex_review.model.change import Names, ReviewedChange
from codex_review.model.record import Round
from codex_review.prompts import prompt
from codex_review.store import files
from codex_review.store.paths import OBJECTS
from codex_review.text import count, file_name, some

_LIST_BYTES = 30_000
_PATCH_BYTES = prompt.WORK_BYTES - _LIST_BYTES


class Seen(Struct, array_like=True):
    """How far a session has got with one file. `explored`: not shown, but it ran commands that round."""

    old: Entry | None
    new: Entry | None
    how: Literal["shown", "explored", "unread", "listed"]


class _Selection:
    """Takes patches for as long as they fit."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self.paths: set[str] = set()
        self._room = _PATCH_BYTES

    def offer(self, patch: FilePatch) -> None:
        size = len(patch.text.encode())
        if not patch.withheld and size <= self._room:
            self._room -= size
            self.texts.append(patch.text)
            self.paths.update(patch.paths)


class CodeChange:
    def __init__(
        self, objects: Objects, snapshot: Snapshot, extent: ReviewedChange, snapshotter: Snapshotter | None
    ) -> None:
        """`snapshotter` is None for a commit, which cannot be edited during the round."""
        self.digest = snapshot.digest()
        self._objects = objects
        self._snapshot = snapshot
        self._extent = extent
        self._snapshotter = snapshotter
        self._changes = {file_name(change.path): change for change in snapshot.changes}
        self._whole = _Selection()
        self._seen: dict[str, Seen] = {}
        self._tree_writer = threading.Thread(target=self._write_tree)

    def cache_key(self) -> str:
        return ascii((self._extent.paths, self._snapshot.changes))  # The digest leaves out untracked secrets.

    def prepare(self, directory: Path, attempt: str) -> None:
        self._directory, self._attempt = directory, attempt
        self._diff = directory / f"{attempt}.diff"
        self._listed = listed_only(self._objects, self._snapshot)
        with self._diff.open("wb") as saved:
            for patch in patches(self._objects, [c for c in self._snapshot.changes if c.path not in self._listed]):
                self._listed |= dict.fromkeys(patch.paths if patch.withheld else (), patch.withheld)
                self._extent.added += patch.added
                self._extent.removed += patch.removed
                saved.write(patch.text.encode())
                self._whole.offer(patch)
        self._extent.files = len(self._changes)
        self._extent.listed_only = Names.of([f"{file_name(p)} ({why})" for p, why in sorted(self._listed.items())])
        self._extent.nested = Names.of([file_name(path) for path in self._snapshot.nested])
        self._extent.new_secrets = {
            name: c.new.id for name, c in self._changes.items() if c.new and c.path in self._snapshot.new_secrets
        }
        # This is the one step that grows with the repository, so it runs while the reviewer thinks.
        self._tree_writer.start()

    def show(self, previous: Round | None) -> Presentation:
        earlier = self._recall(previous)
        same = {
            name: seen
            for name, seen in earlier.items()
            if (c := self._changes.get(name)) and (seen.old, seen.new) == (c.old, c.new) and seen.how != "unread"
        }
        selection = self._since(earlier, same) if earlier else self._whole
        self._seen = {
            name: same.get(name)
            or Seen(
                c.old, c.new, "listed" if c.path in self._listed else "shown" if c.path in selection.paths else "unread"
            )
            for name, c in self._changes.items()
        }
        unread = [name for name, seen in self._seen.items() if seen.how == "unread"]
        return Presentation(
            prompt.join(self._heading(), self._file_list(same), self._body(selection, earlier, unread)).strip(),
            some(unread),
            lambda path: path is not None and file_name(path) in same and same[file_name(path)].how == "shown",
        )

    def cited(self, path: str) -> str | bool:
        change = self._changes.get(file_name(path))
        if change and change.path in self._listed:
            return True
        side = change and (change.new or change.old)
        name = side.id if side else f"{self._snapshot.base}:{path}"
        size = self._objects.git.maybe("cat-file", "-s", name) if "\0" not in name else None
        if size is None:
            return change is not None
        readable = int(size) <= kinds.LARGE_BYTES and not kinds.has_secret_name(path)
        return (readable and self._objects.git.maybe("cat-file", "blob", name)) or True

    def close(self, has_read: bool) -> ReviewedChange:
        extent = self._extent
        hidden = [name for name, seen in self._seen.items() if seen.how in ("unread", "explored")]
        extent.not_shown = Names.of(hidden)
        for name in hidden if has_read else ():
            self._seen[name].how = "explored"
        extent.edited_meanwhile = Names.of([file_name(path) for path in self._edited_meanwhile()])
        self.settle()
        extent.tree = extent.tree or self._snapshot.tree(self._objects)
        self._objects.keep(self._directory / OBJECTS)
        files.replace(self._directory / f"{self._attempt}.files.json", msgspec.json.encode(self._seen))
        return extent

    def settle(self) -> None:
        if self._tree_writer.is_alive():
            self._tree_writer.join()

    def _write_tree(self) -> None:
        with suppress(ReviewError, OSError):  # `close` tries again, and reports it.
            self._extent.tree = self._snapshot.tree(self._objects)

    def _edited_meanwhile(self) -> list[str]:
        if self._snapshotter is None:
            return []
        try:
            return changed_between(self._snapshot, self._snapshotter.take(self._snapshot.base))
        except (ReviewError, OSError) as error:  # The verdict on the snapshot still stands.
            return [f"the working tree, which could not be read again: {error}"]

    def _recall(self, previous: Round | None) -> dict[str, Seen]:
        if previous is None:
            return {}
        return files.read_json(self._directory / f"{previous.attempt}.files.json", dict[str, Seen]) or {}

    def _since(self, earlier: dict[str, Seen], same: dict[str, Seen]) -> _Selection:
        """Each changed file against the version that the session last saw, or else against the base."""
        pending = {name: c for name, c in self._changes.items() if name not in same and c.path not in self._listed}
        steps = {
            name: Change(c.path, seen.new, c.new)
            for name, c in pending.items()
            if (seen := earlier.get(name)) and seen.how == "shown" and seen.old == c.old
        }
        readable = self._objects.sizes(each for step in steps.values() for each in blob_ids(step))
        pending |= {name: step for name, step in steps.items() if readable.keys() >= set(blob_ids(step))}
        selection = _Selection()
        for patch in patches(self._objects, list(pending.values())):
            selection.offer(patch)
        return selection

    def _heading(self) -> str:
        extent = self._extent
        where = (
            "The working tree holds the result. `git diff` alone would miss committed and untracked parts."
            if self._snapshotter
            else f"It is the commit {extent.head}. The working tree may differ: use `git show {extent.head}:PATH`."
        )
        narrowed = f" The user limited it to {some(extent.paths)}." if extent.paths else ""
        size = f"{count(extent.files, 'file')}, +{extent.added} -{extent.removed}"
        return f"## The change\n\n{size}, against {extent.base_name}.{narrowed} {where}"

    def _file_list(self, same: dict[str, Seen]) -> str:
        rows = [self._row(name) for name in self._changes if name not in same]
        rows += [f"as before: {name}" for name in same]
        listing = "\n".join(rows)
        if prompt.fits(listing, _LIST_BYTES):
            return prompt.fenced("files", listing)
        saved = self._diff.with_suffix(".files.txt")
        files.replace(saved, listing + "\n")
        first = listing.encode()[:_LIST_BYTES].rpartition(b"\n")[0].decode()
        return f"{prompt.fenced('files', first)}\n\nThe list goes on in {saved}"

    def _row(self, name: str) -> str:
        change = self._changes[name]
        remark = " [not shown]" if self._seen[name].how == "unread" else ""
        if reason := self._listed.get(change.path):
            remark = f" [listed only: {reason}]"
        return f"{change.kind}: {name}{remark}"

    def _body(self, selection: _Selection, earlier: dict[str, Seen], unread: list[str]) -> str:
        parts = []
        if selection.texts:
            parts.append("This is new since your last review:" if earlier else "")
            parts.append(prompt.fenced("diff", "".join(selection.texts)))
        elif earlier and not unread:
            parts.append("There is no new diff since your last review.")
        if dropped := sorted(earlier.keys() - self._changes.keys()):
            why = "They may be outside the scope and still changed" if self._extent.paths else "They are as in the base"
            parts.append(f"These are no longer part of the change: {some(dropped, limit=50)}. {why}.")
        if unread:
            parts.append(
                f"{count(len(unread), 'file')} did not fit, marked [not shown]. Read those parts of the saved diff "
                "before you answer, in pieces, since long output is cut. An approval without that is refused."
            )
        if set(self._listed.values()) - {kinds.SECRET}:
            parts.append("Files marked [listed only] have no diff. Look into one if it may be hand-written source.")
        return prompt.join(*parts, f"The whole diff is saved in {self._diff}").strip()
