"""Turning off every skill. Codex loads one as instructions wherever a prompt says `$name`, even inside a diff."""

import os
from collections.abc import Iterator
from pathlib import Path

from codex_review.folders import entries
from codex_review.sandbox.settings.codex import home

# Codex looks no deeper.
_DEPTH = 6


def turned_off(root: Path) -> dict[str, object]:
    folders = (root / ".agents", root / ".codex", Path.home() / ".agents", home())
    files = {file for folder in folders for file in _skill_files(str(folder / "skills"), set())}
    return {"skills.config": [{"path": file, "enabled": False} for file in sorted(files)]}


def _skill_files(folder: str, above: set[str]) -> Iterator[str]:
    for entry in entries(folder):
        if entry.name.upper() == "SKILL.MD":
            yield os.path.realpath(entry.path)
        elif len(above) < _DEPTH and entry.is_dir() and (real := os.path.realpath(entry.path)) not in above:
            yield from _skill_files(real, above | {real})
