"""What a finding's edits make of some files: in a copy, to try them, and in the working tree, for `fix`."""

import codecs
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from codex_review.git.blobs import LARGEST_BYTES
from codex_review.git.command import Git
from codex_review.model.finding import Edit
from codex_review.secrets.files import START_BYTES, is_secret_file
from codex_review.secrets.masker import Masker
from codex_review.secrets.values import MASK
from codex_review.store import files
from codex_review.text import one_line, unix_lines


class DoesNotApply(Exception):
    def __init__(self, edit: Edit, reason: str) -> None:
        super().__init__(f"{one_line(edit.file, 120) or 'a file with no name'} {reason}")


class Editor:
    """Edits in memory, so that nothing is written unless all of it applies."""

    def __init__(self, root: Path, mask: Callable[[str], str] = str) -> None:
        """`mask` knows the user's credentials."""
        self._root = root
        self._mask = mask
        self._credential_lines: set[str] = set()
        # By path. None stands for a file that is not there.
        self.before: dict[str, bytes | None] = {}
        self.after: dict[str, bytes] = {}

    def apply(self, edits: Iterable[Edit], context: int = 0) -> list[Edit]:
        """Returns them as whole lines, with `context` more on each side. Those show whether the code changes later."""
        return [self._apply(edit, context) for edit in edits]

    def write(self) -> None:
        """All of the files, or none."""
        written = []
        try:
            for path, content in self.after.items():
                self._write(path, content)
                written.append(path)
        except OSError:
            for path in written:
                self._write(path, self.before[path])
            raise

    def _write(self, path: str, content: bytes | None) -> None:
        file = self._root / path
        if content is None:
            file.unlink()
            return
        file.parent.mkdir(parents=True, exist_ok=True)
        files.replace(file, content, mode=file.stat().st_mode if file.exists() else None)

    def _apply(self, edit: Edit, context: int) -> Edit:
        path = PurePosixPath(edit.file).as_posix()
        if path not in self.before:
            self.before[path] = self._read(edit)
        content = self.after.get(path, self.before[path])
        if content is None and edit.old:
            raise DoesNotApply(edit, "is not there")
        if content and not edit.old:
            raise DoesNotApply(edit, "is there already")
        replacement = _Replacement.of(edit, content or b"")
        if any(is_secret_file(path, version[:START_BYTES]) for version in replacement.versions if version):
            raise DoesNotApply(edit, "is a file of secrets")
        self._credential_lines.update(*(self._masked_lines(path, version) for version in replacement.versions))
        for old, new in (replacement.lines(context), replacement.lines(0)):
            if self._can_be_stored(f"{old}\n{new}"):
                self.after[path] = replacement.versions[1]
                return Edit(path, old, new)
        raise DoesNotApply(edit, "would be edited on a line that has a credential, or an odd encoding")

    def _masked_lines(self, path: str, content: bytes) -> set[str]:
        """Whole lines show more than the reviewer quoted, and only the whole file may give a credential away."""
        text = unix_lines(content.decode("utf-8-sig", errors="replace"))
        pairs = zip(text.split("\n"), self._mask(Masker().mask(text, path)).split("\n"), strict=True)
        return {line for line, masked in pairs if line != masked}

    def _can_be_stored(self, text: str) -> bool:
        """Mixed line ends, and bytes that are not UTF-8, could not be restored."""
        is_odd = re.search("[\r\ud800-\udfff]", text) or MASK in text
        return not is_odd and self._credential_lines.isdisjoint(text.split("\n"))

    def _read(self, edit: Edit) -> bytes | None:
        path = PurePosixPath(edit.file)
        file = self._root / path
        names = {name.lower() for name in path.parts}
        if not names or path.is_absolute() or names & {"..", ".git", ".codex-review"} or not edit.file.isprintable():
            raise DoesNotApply(edit, "is outside the work")
        # Claude Code would ask before such an edit of its own.
        if names & {".claude", ".codex", ".mcp.json"}:
            raise DoesNotApply(edit, "is among an agent's own settings")
        if os.path.realpath(file) != os.path.join(os.path.realpath(self._root), path):
            raise DoesNotApply(edit, "is reached through a link")
        if Git(self._root).maybe("check-ignore", "--quiet", "--", f"./{path}") is not None:
            raise DoesNotApply(edit, "is ignored by git")
        try:
            is_new = not file.exists() and not any(folder.is_file() for folder in file.parents)
            # Many tools run what they find under such a name.
            if is_new and any(name.startswith(".") for name in names):
                raise DoesNotApply(edit, "would be a new hidden file")
            if is_new:
                return None
            is_plain = file.is_file() and file.stat().st_size <= LARGEST_BYTES
            content = file.read_bytes() if is_plain else None
        except OSError as error:
            raise DoesNotApply(edit, f"cannot be read: {error.strerror}") from None
        if content is None:
            raise DoesNotApply(edit, "is no file that can be edited")
        return content


class _Replacement(NamedTuple):
    head: bytes
    old: bytes
    new: bytes
    tail: bytes

    @classmethod
    def of(cls, edit: Edit, content: bytes) -> "_Replacement":
        """The file keeps its line ends."""
        ends = [b"\r\n", b"\n"] if 2 * content.count(b"\r\n") > content.count(b"\n") else [b"\n", b"\r\n"]
        for end in ends:
            old, new = (unix_lines(text).encode().replace(b"\n", end) for text in (edit.old, edit.new))
            if old in content:
                break
        start = content.find(old)
        if start < 0:
            raise DoesNotApply(edit, "does not have the text to replace")
        # An edit that only adds would still find its text.
        if old and content.count(old) == content.count(new) * new.count(old):
            raise DoesNotApply(edit, "has the new text already")
        if content.find(old, start + 1) >= 0:
            raise DoesNotApply(edit, "has the text to replace more than once")
        return cls(content[:start], old, new, content[start + len(old) :])

    @property
    def versions(self) -> tuple[bytes, bytes]:
        return self.head + self.old + self.tail, self.head + self.new + self.tail

    def lines(self, context: int) -> tuple[str, str]:
        """Before and after."""
        head = b"\n".join(self.head.split(b"\n")[-context - 1 :]).removeprefix(codecs.BOM_UTF8)
        rest_of_the_line = 0 if self.old.endswith(b"\n") else 1
        tail = b"".join(self.tail.splitlines(keepends=True)[: rest_of_the_line + context])
        return _as_stored(head + self.old + tail), _as_stored(head + self.new + tail)


def _as_stored(lines: bytes) -> str:
    text = lines.decode(errors="surrogateescape")
    return unix_lines(text) if text.count("\r\n") == text.count("\n") else text
