"""Showing the changed functions whole. Git knows where they begin and end."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from codex_review.change.diff import FilePatch
from codex_review.file_kinds import is_test
from codex_review.git.hunks import hunks_of

FUNCTIONS_BYTES = 16_000
_ONE_FUNCTION_BYTES = 8_000
_ONE_TEST_BYTES = 1_500


def with_functions(patches: Sequence[FilePatch]) -> list[FilePatch]:
    """Widen the hunks while there is room: source before tests, and the shortest first."""
    # A submodule has two patches under one path.
    hunks = [_split(patch.text) for patch in patches]
    offers = []
    for number, patch in enumerate(patches):
        widened = list(filter(_has_a_body, _split(patch.wide)[1:]))
        spans = [(hunk, _span_of(hunk)) for hunk in hunks[number][1:]] if widened else []
        for wide in widened:
            outer = _span_of(wide)
            replaced = [hunk for hunk, span in spans if outer.start <= span.start and span.stop <= outer.stop]
            cost = len(wide.encode()) - len("".join(replaced).encode())
            if replaced and _edits_in(wide) == _edits_in("".join(replaced)):
                offers.append((is_test(patch.path), cost, number, wide, replaced))
    room = FUNCTIONS_BYTES
    for is_in_a_test, cost, number, wide, replaced in sorted(offers):
        if cost <= min(room, _ONE_TEST_BYTES if is_in_a_test else _ONE_FUNCTION_BYTES):
            room -= cost
            first = hunks[number].index(replaced[0])
            hunks[number][first : first + len(replaced)] = [wide]
    return [replace(patch, text="".join(parts)) for patch, parts in zip(patches, hunks, strict=True)]


def _edits_in(hunks: str) -> list[str]:
    """Git may align a wider diff differently, and no changed line must be lost by that."""
    return re.findall(r"(?m)^[-+].*", hunks)


def _split(patch: str) -> list[str]:
    """Its header, then each hunk."""
    return re.split(r"(?m)^(?=@@ -)", patch)


def _has_a_body(hunk: str) -> bool:
    """Where a file has no function, git takes all of it for one."""
    return re.search(r"(?m)^[-+ ][ \t]+\S", hunk) is not None


def _span_of(hunk: str) -> range:
    return hunks_of(hunk)[0].new
