"""Showing the changed functions whole. Git knows where they begin and end."""

import re
from collections.abc import Sequence

from codex_review.change.diff import FilePatch
from codex_review.change.parts import reading_order
from codex_review.git.hunks import hunks_of

FUNCTIONS_BYTES = 16_000
_ONE_FUNCTION_BYTES = 8_000
_ONE_TEST_BYTES = 1_500


def with_functions(patches: Sequence[FilePatch]) -> list[FilePatch]:
    """Widen the hunks while there is room: source before tests, and the shortest first."""
    hunks = {patch.path: _split(patch.text) for patch in patches}
    offers = []
    for patch in patches:
        for wide in filter(_has_a_body, _split(patch.wide)[1:]):
            replaced = [hunk for hunk in hunks[patch.path][1:] if _lies_in(hunk, wide)]
            cost = len(wide.encode()) - len("".join(replaced).encode())
            offers.append((reading_order(patch.path), cost, patch.path, wide, replaced))
    room = FUNCTIONS_BYTES
    for is_test, cost, path, wide, replaced in sorted(offers):
        if replaced and cost <= min(room, _ONE_TEST_BYTES if is_test else _ONE_FUNCTION_BYTES):
            room -= cost
            first = hunks[path].index(replaced[0])
            hunks[path][first : first + len(replaced)] = [wide]
    return [FilePatch(patch.path, "".join(hunks[patch.path]), wide=patch.wide) for patch in patches]


def _split(patch: str) -> list[str]:
    """Its header, then each hunk."""
    return re.split(r"(?m)^(?=@@ -)", patch)


def _has_a_body(hunk: str) -> bool:
    """Where a file has no function, git takes all of it for one."""
    return re.search(r"(?m)^[-+ ][ \t]+\S", hunk) is not None


def _lies_in(narrow: str, wide: str) -> bool:
    inner, outer = hunks_of(narrow)[0].new, hunks_of(wide)[0].new
    return outer.start <= inner.start and inner.stop <= outer.stop
