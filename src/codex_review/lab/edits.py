"""What a finding's edits make of some files: in a copy, to try them, and in the working tree, for `fix`."""

import os
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from codex_review.git.blobs import LARGEST_BYTES
from codex_review.git.command import Git
from codex_review.model.finding import Edit
from codex_review.secrets.files import START_BYTES, is_secret_file
from codex_review.secrets.values import MASK
from codex_review.store import files
from codex_review.text import one_line, unix_lines


class DoesNotApply(Exception):
    def __init__(self, edit: Edit, reason: str) -> None:
        super().__init__(f"{one_line(edit.file, 120) or 'a file with no name'} {reason}")


class Editor:
    """Edits in memory, so that nothing is written unless all of it applies."""

    def __init__(self, root: Path) -> None:
        self._root = root
        # By path. None stands for a file that is not there.
        self.before: dict[str, bytes | None] = {}
        self.after: dict[str, bytes] = {}

    def apply(self, edits: Iterable[Edit]) -> list[Edit]:
        """Returns them widened to whole lines. In that form, they show whether the code has changed since."""
        return [self._apply(edit) for edit in edits]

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

    def _apply(self, edit: Edit) -> Edit:
        path = PurePosixPath(edit.file).as_posix()
        if MASK in edit.old + edit.new:
            raise DoesNotApply(edit, "would be edited where a credential is masked")
        if path not in self.before:
            self.before[path] = self._read(edit)
        content = self.after.get(path, self.before[path])
        if content is None and edit.old:
            raise DoesNotApply(edit, "is not there")
        if content and not edit.old:
            raise DoesNotApply(edit, "is there already")
        self.after[path], old, new = _replaced(content or b"", edit)
        return Edit(path, old, new)

    def _read(self, edit: Edit) -> bytes | None:
        path = PurePosixPath(edit.file)
        file = self._root / path
        names = {name.lower() for name in path.parts}
        if not names or path.is_absolute() or names & {"..", ".git", ".codex-review"} or not edit.file.isprintable():
            raise DoesNotApply(edit, "is outside the work")
        if os.path.realpath(file) != os.path.join(os.path.realpath(self._root), path):
            raise DoesNotApply(edit, "is reached through a link")
        if Git(self._root).maybe("check-ignore", "--quiet", "--", f"./{path}") is not None:
            raise DoesNotApply(edit, "is ignored by git")
        try:
            if not file.exists() and not any(folder.is_file() for folder in file.parents):
                return None
            is_plain = file.is_file() and file.stat().st_size <= LARGEST_BYTES
            content = file.read_bytes() if is_plain else None
        except OSError as error:
            raise DoesNotApply(edit, f"cannot be read: {error.strerror}") from None
        if content is None:
            raise DoesNotApply(edit, "is no file that can be edited")
        if is_secret_file(path.as_posix(), content[:START_BYTES]):
            raise DoesNotApply(edit, "is a file of secrets")
        return content


def _is_applied(content: bytes, old: bytes, new: bytes) -> bool:
    """An edit that only adds would still find its text."""
    return bool(old) and old in new and content.count(old) == content.count(new) * new.count(old) > 0


def _replaced(content: bytes, edit: Edit) -> tuple[bytes, str, str]:
    """The new content, and the whole lines before and after. The file keeps its line ends."""
    line_end = b"\r\n" if 2 * content.count(b"\r\n") > content.count(b"\n") else b"\n"
    old, new = (unix_lines(text).encode().replace(b"\n", line_end) for text in (edit.old, edit.new))
    start = content.find(old)
    if _is_applied(content, old, new):
        raise DoesNotApply(edit, "has the new text already")
    if start < 0:
        raise DoesNotApply(edit, "does not have the text to replace")
    if content.find(old, start + 1) >= 0:
        raise DoesNotApply(edit, "has the text to replace more than once")
    end = start + len(old)
    head = content[:start].rpartition(b"\n")[2].removeprefix(b"\xef\xbb\xbf")
    tail = b"" if old.endswith(b"\n") else content[end:].partition(b"\n")[0].removesuffix(b"\r")
    try:
        lines = [unix_lines((head + text + tail).decode()) for text in (old, new)]
    except UnicodeError:
        raise DoesNotApply(edit, "is not UTF-8") from None
    return content[:start] + new + content[end:], lines[0], lines[1]
