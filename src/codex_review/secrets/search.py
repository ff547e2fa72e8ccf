"""Finding the secret files under a folder, whatever git thinks of them."""

import os
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from codex_review.folders import entries
from codex_review.secrets.detection import holds_credential
from codex_review.secrets.files import has_secret_name, is_secret_file, read_start, suspect_paths, text_of
from codex_review.secrets.syntax import word_set

# How many files are read although their names say nothing. The rarest kinds in each folder come first.
READ_LIMIT = 1000

_SKIPPED = word_set(".git .hg .svn .codex-review __pycache__ .mypy_cache .ruff_cache .pytest_cache")
# Installed packages bring test keys and certificates of their own, and tools need them.
_PACKAGES = word_set("node_modules site-packages dist-packages bower_components .pnpm-store")
_KEY_HOLDERS = word_set("json yaml yml txt csv asc conf cfg ini config priv private crt bak old")


class Search:
    """The secret files under `root`, and how many files each folder holds."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.file_counts: dict[str, int] = {}
        self._suspects: list[str] = []
        self._unnamed: dict[tuple[str, str], list[str]] = defaultdict(list)
        folders = [""]
        while folders:
            folders += self._list(folders.pop())
        candidates = {*self._suspects, *islice(self._rarest_first(), READ_LIMIT)}
        self.files = sorted(root / path for path in candidates if self._is_secret(path))

    def _list(self, folder: str) -> list[str]:
        """Sort a folder's files, and return its folders."""
        listing = entries(f"{self.root}/{folder}")
        folders = {entry.name for entry in listing if entry.is_dir(follow_symlinks=False)}
        names = [entry.name for entry in listing if entry.name not in folders]
        self.file_counts[folder] = len(names)
        self._suspects += suspect_paths(folder, names)
        for name in names:
            stem, _, ending = name.rpartition(".")
            if not stem:
                self._unnamed[folder, ""].append(name)
            elif ending.lower() in _KEY_HOLDERS:
                self._unnamed[folder, ending].append(name)
        if folder[:-1].rpartition("/")[2] in _PACKAGES:
            return []
        return [f"{folder}{name}/" for name in folders - _SKIPPED]

    def _rarest_first(self) -> Iterator[str]:
        kinds = sorted(self._unnamed, key=lambda kind: (len(self._unnamed[kind]), kind[0].count("/"), kind))
        for folder, ending in kinds:
            yield from (folder + name for name in sorted(self._unnamed[folder, ending]))

    def _is_secret(self, path: str) -> bool:
        file = f"{self.root}/{path}"
        start = read_start(file)
        if is_secret_file(path, start):
            return os.path.isfile(file)
        # An .envrc that runs commands is reviewed as code, but the reviewer must not read its values.
        return has_secret_name(path) and holds_credential(text_of(start), path)
