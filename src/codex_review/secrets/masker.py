"""The one masker: everything that is sent, stored or printed goes through it."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from threading import Lock

from codex_review.secrets.detection import credential_spans
from codex_review.secrets.escapes import inside_json_strings, through_escapes
from codex_review.secrets.files import read_start, text_of
from codex_review.secrets.known import known_spans, values_in_environment, values_in_repository, values_to_remember
from codex_review.secrets.randomness import looks_generated
from codex_review.secrets.syntax import Span
from codex_review.secrets.values import MASK

_PASSES = 4
_FILE_BYTES = 1024 * 1024


class Masker:
    """Masks what looks like a credential, and the values in the environment and in the secret files under `root`.

    A value that it has masked in a file is also masked in any later text. In another file, only if it looks random.
    """

    def __init__(self, root: Path | None = None) -> None:
        self._root = root
        self._remembered: frozenset[str] = frozenset()
        self._random: frozenset[str] = frozenset()
        self._lock = Lock()
        # Whether nothing of a file may be shown.
        self.is_denied: Callable[[str], bool] = lambda _: False

    def mask(self, text: str, path: str = "") -> str:
        """`path` is the file that the text, or the patch, is of. Lines, diff prefixes and valid JSON are kept."""
        # A mask can bring out a secret beside it, and masking twice must change nothing.
        for _ in range(_PASSES):
            spans = self._spans(text, path)
            if not spans:
                break
            if path:
                self._remember(text[start:end] for start, end in spans)
            text = _replaced(text, spans)
        return text

    def recall(self, places: Iterable[str]) -> None:
        """Learn the random text at each `path:line` that an earlier round masked. What gave it away may be gone."""
        assert self._root
        for place in places:
            path, _, number = place.rpartition(":")
            lines = text_of(read_start(self._root / path, _FILE_BYTES)).split("\n")
            line = "".join(lines[int(number) - 1 : int(number)])
            self._remember(filter(looks_generated, re.findall(r"""["']([^"'\s]+)["']""", line)))

    def masked_lines(self, text: str, path: str = "") -> dict[int, str]:
        """The lines that `mask` changes, by their number from 1."""
        masked = self.mask(text, path)
        if masked == text:
            return {}
        pairs = zip(text.split("\n"), masked.split("\n"), strict=True)
        return {number: after for number, (before, after) in enumerate(pairs, 1) if before != after}

    def known_values(self) -> frozenset[str]:
        """Those that it masks in any output."""
        return self._known | self._remembered

    def learn(self, values: Iterable[str]) -> None:
        self._known |= frozenset(values)

    @cached_property
    def _known(self) -> frozenset[str]:
        values = values_in_environment(os.environ)
        if self._root is None:
            return values
        return values | values_in_repository(self._root)

    def _remember(self, values: Iterable[str]) -> None:
        with self._lock:
            new = values_to_remember(values) - self._remembered
            self._remembered |= new
            self._random |= frozenset(filter(looks_generated, new))

    def _spans(self, text: str, path: str) -> list[Span]:
        def find(plain: str) -> Iterator[Span]:
            yield from credential_spans(plain, path)
            yield from known_spans(plain, path, self._known)
            yield from known_spans(plain, path, self._random if path else self._remembered)

        if len(text) < 6:
            return []
        spans = _merged(part for span in through_escapes(text, find) for part in _maskable(text, *span))
        if not spans:
            return []
        return inside_json_strings(text, spans)


def _maskable(text: str, start: int, end: int) -> Iterator[Span]:
    """The span without line ends, and without what may be a diff's prefix."""
    for match in re.compile(r"[^\r\n]+").finditer(text, start, end):
        first, last = match.span()
        if text[first] in "+- " and text[max(0, first - 1) : first] in ("", "\n"):
            first += 1
        is_in_mask = MASK in text[max(0, first - len(MASK) + 1) : first + len(MASK)]
        if first < last and not is_in_mask:
            yield first, last


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _replaced(text: str, spans: list[Span]) -> str:
    parts = []
    position = 0
    for start, end in spans:
        parts += [text[position:start], MASK]
        position = end
    return "".join([*parts, text[position:]])
