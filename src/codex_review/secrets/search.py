"""Finding the secret files under a folder, whatever git thinks of them."""

import os
from collections import Counter, defaultdict
from pathlib import Path

from codex_review.secrets.detection import holds_credential
from codex_review.secrets.files import has_secret_name, has_suspect_name, is_secret_file, read_start, text_of
from codex_review.secrets.syntax import is_hand_written, word_set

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
        self.file_counts: Counter[Path] = Counter()
        self._suspects: list[str] = []
        self._unnamed: dict[tuple[str, str], list[str]] = defaultdict(list)
        folders = [""]
        while folders:
            folders += self._list(folders.pop())
        rarest_first = sorted(self._unnamed.values(), key=lambda paths: (len(paths), paths[0].count("/"), paths[0]))
        unnamed = [path for paths in rarest_first for path in paths][:READ_LIMIT]
        self.files = sorted(root / path for path in [*self._suspects, *unnamed] if self._is_secret(path))

    def _list(self, folder: str) -> list[str]:
        """Sort a folder's files, and return its folders."""
        try:
            with os.scandir(f"{self.root}/{folder}") as listing:
                entries = list(listing)
        except OSError:
            return []
        folders = []
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                self._sort(folder, entry.name)
            elif entry.name not in _SKIPPED:
                folders.append(f"{folder}{entry.name}/")
        self.file_counts[self.root / folder] = len(entries) - len(folders)
        if folder[:-1].rpartition("/")[2] in _PACKAGES:
            return []
        return folders

    def _sort(self, folder: str, name: str) -> None:
        if is_hand_written(name):
            return
        path = folder + name
        ending = name[1:].rpartition(".")[2].lower() if "." in name[1:] else ""
        if has_suspect_name(path):
            self._suspects.append(path)
        elif not ending or ending in _KEY_HOLDERS:
            self._unnamed[folder, ending].append(path)

    def _is_secret(self, path: str) -> bool:
        file = f"{self.root}/{path}"
        start = read_start(file)
        if is_secret_file(path, start):
            return os.path.isfile(file)
        # An .envrc that runs commands is reviewed as code, but the reviewer must not read its values.
        return has_secret_name(path) and holds_credential(text_of(start), path)
