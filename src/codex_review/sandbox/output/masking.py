"""Masking a command's output, in which each line may come from another file and stand behind its number."""

import re
from itertools import groupby
from typing import NamedTuple

from codex_review.sandbox.output.digests import Digests, values_in
from codex_review.secrets.masker import Masker

_PREFIX = re.compile(
    r" *\d+(?:\t|[:|→-]| \|)"  # grep -n, cat -n and nl
    r"|\^?[0-9a-f]{7,40} (?:(?P<blamed>\S+) +)?\([^()]*\d\) "  # git blame
    r"|(?:[^\s:]{1,100}:)??(?P<numbered>[^\s:]{1,300}?)(?::\d+:|-\d+-)"  # rg -n and git grep -n
    r"|(?:[^\s:]{1,100}:)?(?P<named>[^\s:=]{0,300}[./][\w.-]{1,40}):(?!//)"  # The same without -n.
)


class _Line(NamedTuple):
    # The file that it comes from, where the output says so.
    path: str
    prefix: str
    text: str


def mask_output(text: str, digests: Digests, path: str = "") -> str:
    """Keeps the lines. `path` is the file that the text is of, if that is known."""
    masker = Masker()
    masker.learn(values_in(text, digests))
    # A prefix may be part of the text, so that is masked as it stands too.
    lines = map(_parse, masker.mask(text, path).split("\n"))
    masked = []
    for source, group in groupby(lines, lambda line: line.path):
        masked += _behind_prefixes(masker, source, list(group))
    return "\n".join(masked)


def _parse(line: str) -> _Line:
    prefix = _PREFIX.match(line)
    if prefix is None:
        return _Line("", "", line)
    path = prefix["blamed"] or prefix["numbered"] or prefix["named"] or ""
    return _Line(path, prefix[0], line[prefix.end() :])


def _behind_prefixes(masker: Masker, path: str, lines: list[_Line]) -> list[str]:
    texts = [line.text for line in lines]
    if any(line.prefix for line in lines):
        texts = masker.mask("\n".join(texts), path).split("\n")
    return [line.prefix + text for line, text in zip(lines, texts, strict=True)]
