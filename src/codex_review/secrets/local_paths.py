"""Taking this machine's paths out of a text that is about to be published."""

import os
import re
import tempfile
from collections.abc import Iterable
from pathlib import Path

HIDDEN = "[local path]"

_BEGINS = r"(?:file://|(?<![\w./~-]))"
_REST = r"""[^\s"'`<>()\[\],;]*"""
_ANY_MACHINE = r"/(?:home|Users|root|tmp|private|var/folders|mnt|media|Volumes)/|[A-Za-z]:[\\/]|~[\\/]"


class LocalPaths:
    def __init__(self, checkouts: Iterable[Path]) -> None:
        roots = list(checkouts)
        folders = [*roots, Path(os.path.expanduser("~")), Path(tempfile.gettempdir())]
        self._inside = re.compile(rf"{_BEGINS}(?:{_any_of(roots)})[\\/](?=[\w.])")
        self._outside = re.compile(rf"{_BEGINS}(?:(?:{_any_of(folders)})(?!\w)|{_ANY_MACHINE}){_REST}")

    def hide(self, text: str) -> str:
        """A path in a checkout becomes relative to it."""
        return self._outside.sub(HIDDEN, self._inside.sub("", text))


def _any_of(folders: list[Path]) -> str:
    names = {str(each) for folder in folders for each in (folder, folder.resolve()) if each != each.parent}
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
