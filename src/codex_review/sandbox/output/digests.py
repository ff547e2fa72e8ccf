"""Recognising known values without holding them. The filter runs in the sandbox, where commands can read its files."""

import hashlib
import re
import zlib
from collections.abc import Iterable

# For a checksum of how some values start, each one's length and digest.
Digests = dict[str, list[tuple[int, str]]]

_START = 6


def digests_of(values: Iterable[str]) -> Digests:
    digests: Digests = {}
    for value in sorted(values):
        digests.setdefault(_checksum(value[:_START]), []).append((len(value), _digest(value)))
    return digests


def values_in(text: str, digests: Digests) -> set[str]:
    """Those that do not begin in the middle of a word."""
    if not digests:
        return set()
    found = set()
    for match in re.finditer(r"(?<![A-Za-z0-9])\S", text):
        start = match.start()
        for length, digest in digests.get(_checksum(text[start : start + _START]), ()):
            if _digest(text[start : start + length]) == digest:
                found.add(text[start : start + length])
    return found


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')) % 4096:x}"


def _digest(text: str) -> str:
    """Only 32 bits, so that trying guesses against it cannot recover a strong password."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]
