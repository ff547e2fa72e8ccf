"""Masking a command's output, in which each line may come from another file and stand behind its number."""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from codex_review.sandbox.output.digests import Digests, values_in
from codex_review.secrets.files import read_start, text_of
from codex_review.secrets.masker import Masker
from codex_review.secrets.syntax import Syntax, syntax_of
from codex_review.secrets.values import MASK

_PREFIX = re.compile(
    r" *\d+(?:\t|[:|→-]| \|)"  # grep -n, cat -n and nl
    r"|\^?[0-9a-f]{7,40} (?:(?P<blamed>\S+) +)?\([^()]*\d\) "  # git blame
    r"|(?:[^\s:]{1,100}:)??(?P<numbered>[^\s:]{1,300}?)(?::\d+:|-\d+-)"  # rg -n and git grep -n
    r"|(?:[^\s:]{1,100}:)?(?P<named>[^\s:=]{0,300}[./][\w.-]{1,40}):(?!//)"  # The same without -n.
)
_FILE_BYTES = 512 * 1024
_MOST_BYTES = 2 * 1024 * 1024


class _Line(NamedTuple):
    # The file that it comes from, where the output says so.
    path: str
    prefix: str
    text: str


class OutputMasker:
    def __init__(self, digests: Digests, root: str) -> None:
        self._digests = digests
        self._root = root
        self._masker = Masker()
        self._paths_read: set[str] = set()
        self._bytes_read = 0
        self._plain_source: set[str] = set()

    def read_files(self, paths: Iterable[str]) -> None:
        """Learn the credentials in those that are files. The output may lack the line that gives one away."""
        # Source comes last: its credentials mostly stand on the line that names them.
        for path in sorted(set(paths) - self._paths_read, key=lambda path: (syntax_of(path) is Syntax.SOURCE, path)):
            self._paths_read.add(path)
            data = b""
            if self._bytes_read < _MOST_BYTES and "\0" not in path:
                data = read_start(path, _FILE_BYTES) or read_start(os.path.join(self._root, path), _FILE_BYTES)
            self._bytes_read += len(data)
            text = text_of(data)
            self._masker.learn(values_in(text, self._digests))
            masked = self._masker.mask(text, path)
            if syntax_of(path) is Syntax.SOURCE:
                self._plain_source.update(line.strip() for line in masked.split("\n") if MASK not in line)

    def mask(self, text: str) -> str:
        """Keeps the lines."""
        original = [_parse(line) for line in text.split("\n")]
        self.read_files(line.path for line in original if line.path)
        self._masker.learn(values_in(text, self._digests))
        # A prefix may be part of the text, so that is masked as it stands too.
        masked = [_parse(line) for line in self._masker.mask(text).split("\n")]
        if any(line.prefix for line in masked):
            texts = self._masker.mask("\n".join(line.text for line in masked)).split("\n")
            masked = [line._replace(text=text) for line, text in zip(masked, texts, strict=True)]
        lines = (old if old != new and self._is_code(old) else new for old, new in zip(original, masked, strict=True))
        return "\n".join(line.prefix + line.text for line in lines)

    def _is_code(self, line: _Line) -> bool:
        """With no file to go by, a variable can pass for a password. In source it is known to be none."""
        is_plain = line.text.strip() in self._plain_source
        return is_plain and not any(value in line.text for value in self._masker.known_values())


def _parse(line: str) -> _Line:
    prefix = _PREFIX.match(line)
    if prefix is None:
        return _Line("", "", line)
    path = prefix["blamed"] or prefix["numbered"] or prefix["named"] or ""
    return _Line(path, prefix[0], line[prefix.end() :])
