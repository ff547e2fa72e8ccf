"""Keeping a hidden file out of what git prints. The sandbox hides the file, but not its versions in git's history."""

import codecs
import os
import re
from collections.abc import Sequence

from codex_review.secrets.files import has_secret_name
from codex_review.secrets.values import MASK

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
# These print a file with nothing in front of its lines that names it.
_PRINTS_A_FILE = re.compile(r"\bgit\b[^\n;|&]*?\b(?:show|cat-file|blame|annotate)\b([^\n;|&<>]*)")
_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|[^\s"'()`])+""")
_DIFF_HEADER = re.compile(r"diff --(?:git|cc|combined) (.*)")
_HUNK = re.compile(r"@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@")
# `git grep` in a revision: `HEAD:path:text`, or `HEAD:path-3-text` for a line of context.
_FOUND = re.compile(r"""[\w/~^@{}.-]{1,100}:("[^"]+"|[^:]{1,300}?)(?::|-\d+-)""")


class History:
    def __init__(self, root: str, hidden: Sequence[str]) -> None:
        """`hidden` is relative to the root."""
        self._root = root
        self._hidden = tuple(f"{path}/" for path in hidden)
        self._in_hidden_diff = False
        # How many lines of its hunk are to come, counting each side's.
        self._lines_left = 0.0

    def refused_file(self, script: str) -> str | None:
        """The hidden file that this shell text would print, if any."""
        for arguments in _PRINTS_A_FILE.findall(script):
            for word in _WORD.findall(arguments):
                path = re.sub(r"""["']""", "", word).split(":", 1)[-1]
                if not word.startswith(("-", ":!", "':", '":')) and self._is_hidden(path):
                    return path
        return None

    def without_hidden(self, text: str) -> str:
        """Each line of the output must pass here once, and in order."""
        return "\n".join(map(self._line, text.split("\n")))

    def _line(self, line: str) -> str:
        plain = _COLOUR.sub("", line) if "\x1b" in line else line
        if header := _DIFF_HEADER.match(plain):
            self._in_hidden_diff = any(map(self._is_hidden, _names_in(header[1])))
            self._lines_left = 0
        elif self._in_hidden_diff and plain.startswith("@@"):
            hunk = _HUNK.match(plain)
            self._lines_left = int(hunk[1] or 1) + int(hunk[2] or 1) if hunk else float("inf")
            return hunk[0] if hunk else "@@"
        elif self._lines_left > 0 and plain:
            self._lines_left -= {" ": 2, "+": 1, "-": 1}.get(plain[0], 0)
            return MASK
        elif (found := _FOUND.match(plain)) and self._is_hidden(_unquoted(found[1])):
            return found[0] + MASK
        return line

    def _is_hidden(self, path: str) -> bool:
        """A file of secrets that has been deleted is known by its name."""
        from_here = os.path.relpath(path or ".", self._root)
        if f"{path}/".startswith(self._hidden) or f"{from_here}/".startswith(self._hidden):
            return True
        exists = os.path.lexists(path) or os.path.lexists(os.path.join(self._root, path))
        return not exists and re.fullmatch(r"[\w ./-]+", path) is not None and has_secret_name(path)


def _names_in(header: str) -> list[str]:
    """A name may hold spaces, and the user's settings decide what comes before it."""
    words = [_unquoted(word) for word in re.findall(r'"[^"]+"|\S+', header)]
    names = [" ".join(words[:end]) for end in range(1, len(words))] + [" ".join(words[len(words) // 2 :])]
    return [re.sub("^[abciow]/", "", name) for name in names]


def _unquoted(name: str) -> str:
    if not name.startswith('"'):
        return name
    return os.fsdecode(codecs.decode(os.fsencode(name[1:-1]), "unicode_escape", "replace").encode("latin-1", "replace"))
