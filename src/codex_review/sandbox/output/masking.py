"""Masking a command's output, in which each line may come from another file and stand behind its number."""

import json
import os
import re
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from codex_review.sandbox.output.digests import values_in
from codex_review.secrets.files import has_secret_name
from codex_review.secrets.masker import Masker
from codex_review.secrets.values import MASK

_PREFIX = re.compile(
    r" *\d+(?:\t|[:|→-]| \|)"  # grep -n, cat -n and nl
    r"|\^?[0-9a-f]{7,40} (?:(?P<blamed>\S+) +)?\([^()]*\d\) "  # git blame
    r"|(?:[^\s:]{1,100}:)??(?P<numbered>[^\s:]{1,300}?)(?::\d+:|-\d+-)"  # rg -n and git grep -n
    r"|(?:[^\s:]{1,100}:)?(?P<named>[^\s:=]{0,300}[./][\w.-]{1,40}):(?!//)"  # The same without -n.
)
_DIFF_HEADER = re.compile(r"""diff --(?:git .* "?b/|cc )(.*?)"?\r?$""")


class _Line(NamedTuple):
    # The file that it comes from, where the output says so.
    path: str
    prefix: str
    text: str


class OutputMasker:
    def __init__(self, settings: Path) -> None:
        """`settings` is the file that `install_filter` wrote."""
        stored = json.loads(settings.read_bytes())
        self.root: str = stored["root"]
        self.start: str = stored["start"]
        self._hidden = tuple(f"{path}/" for path in stored["hidden"])
        self._digests = stored["digests"]
        self._masker = Masker()
        self._diff_path = ""

    def mask(self, text: str, path: str = "") -> str:
        """Keeps the lines. `path` is the file that the text is of, if that is known."""
        self._masker.learn(values_in(text, self._digests))
        # A prefix may be part of the text, so that is masked as it stands too.
        lines = [self._parse(line) for line in self._masker.mask(text, path).split("\n")]
        masked = []
        for source, group in groupby(lines, lambda line: line.path):
            masked += self._mask_lines(source, list(group))
        return "\n".join(masked)

    def is_hidden(self, path: str) -> bool:
        """Git's history still has a file that the sandbox hides, and one that has been deleted."""
        path = path.removeprefix("./")
        if f"{path}/".startswith(self._hidden):
            return True
        return has_secret_name(path) and not (os.path.lexists(path) or os.path.lexists(f"{self.root}/{path}"))

    def _parse(self, line: str) -> _Line:
        if header := _DIFF_HEADER.match(line):
            self._diff_path = header[1]
            return _Line("", "", line)
        if self._diff_path and line.startswith(("+", "-", " ", "@@ ")):
            return _Line(self._diff_path, "", line)
        if line.startswith("commit "):
            self._diff_path = ""
        prefix = _PREFIX.match(line)
        if prefix is None:
            return _Line("", "", line)
        path = prefix["blamed"] or prefix["numbered"] or prefix["named"] or ""
        return _Line(path, prefix[0], line[prefix.end() :])

    def _mask_lines(self, path: str, lines: list[_Line]) -> list[str]:
        if path and self.is_hidden(path):
            return [(line.prefix or line.text[:1]) + MASK for line in lines]
        texts = [line.text for line in lines]
        if path or any(line.prefix for line in lines):
            texts = self._masker.mask("\n".join(texts), path).split("\n")
        return [line.prefix + text for line, text in zip(lines, texts, strict=True)]
