"""The paths that the reviewer may not read."""

import os
from functools import cache
from pathlib import Path

from codex_review.secrets.files import has_secret_name

_IN_HOME = (".ssh", ".aws", ".gnupg", ".kube", ".netrc", ".git-credentials", ".config/gh", ".codex/auth.json")


def hidden_paths(root: Path) -> list[Path]:
    in_home = (Path.home() / name for name in _IN_HOME)
    return [*secret_files(root), *(path for path in in_home if os.path.exists(path))]


@cache
def secret_files(root: Path) -> tuple[Path, ...]:
    found = []
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name not in (".git", "node_modules", ".venv")]
        found += [Path(folder, name) for name in names if has_secret_name(f"{folder}/{name}")]
    return tuple(sorted(found))
