"""The paths that the reviewer may not read."""

import os
import sys
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from threading import RLock

from codex_review.errors import ReviewError
from codex_review.secrets.home import credential_places, settings_with_credentials
from codex_review.secrets.search import Search

# The list goes on a command line, and the sandbox on Linux holds a descriptor open for each file.
MAX_PATHS = 400

_lock = RLock()


def hidden_paths(root: Path) -> list[Path]:
    """Real paths that exist. A folder stands for all that is in it."""
    with _lock:
        return list(_hidden_paths(root.resolve()))


def secret_files(root: Path) -> list[Path]:
    with _lock:
        return list(_search(root.resolve()).files)


def folders_named(name: str, root: Path) -> list[str]:
    """The folders under `root` that have a folder of this name, each relative to it."""
    with _lock:
        folders = _search(root.resolve()).file_counts
    return [folder.removesuffix(f"{name}/") for folder in folders if f"/{folder}".endswith(f"/{name}/")]


def max_characters(platform: str) -> int:
    return 12_000 if platform == "win32" else 48_000


@cache
def _search(root: Path) -> Search:
    return Search(root)


@cache
def _hidden_paths(root: Path) -> list[Path]:
    home = Path(os.path.expanduser("~"))
    places = [*credential_places(home, os.environ, sys.platform), *settings_with_credentials(home, os.environ)]
    existing = [path for path in places if os.path.isfile(path) or os.path.isdir(path)]
    # A link is hidden by hiding what it points to.
    real = {path.resolve() for path in [*existing, *secret_files(root)]}
    return fitted([path for path in real if not root.is_relative_to(path) and not home.is_relative_to(path)], root)


def fitted(paths: Iterable[Path], root: Path) -> list[Path]:
    """A list that hides at least these paths, and that a sandbox can take."""
    with _lock:
        return _folded(outermost(paths), root)


def outermost(paths: Iterable[Path]) -> list[Path]:
    kept: list[Path] = []
    for path in sorted(paths):
        if not kept or not path.is_relative_to(kept[-1]):
            kept.append(path)
    return kept


def fits(paths: list[Path]) -> bool:
    return len(paths) <= MAX_PATHS and sum(len(str(path)) for path in paths) <= max_characters(sys.platform)


def _folded(paths: list[Path], root: Path) -> list[Path]:
    """Replace files by their folders until the list fits, those folders first that hide the least else."""
    if fits(paths):
        return paths
    totals: Counter[Path] = Counter()
    for folder, number in _search(root).file_counts.items():
        totals.update(dict.fromkeys((root / folder, *(root / folder).parents), number))
    secrets = Counter(folder for path in paths for folder in path.parents)
    folders = [folder for folder, number in secrets.items() if number > 1 and root in folder.parents]
    folders.sort(key=lambda folder: ((totals[folder] - secrets[folder]) / (secrets[folder] - 1), -len(folder.parts)))
    # Doubling keeps this quick where thousands of folders are needed.
    number = 1
    while number < 2 * len(folders):
        folded = outermost([*paths, *folders[:number]])
        if fits(folded):
            return folded
        number *= 2
    raise ReviewError(
        f"{root} holds {len(paths):,} files of credentials, or files that your settings deny: "
        "too many to hide from the reviewer one by one.",
        "Move them into one folder, or out of the repository.",
    )
