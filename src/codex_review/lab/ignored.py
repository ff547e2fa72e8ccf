"""What a copy gets of the files that git ignores: dependencies, and what was generated, unless that may be stale."""

import os
import posixpath
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from codex_review.file_kinds import is_build_output, is_test
from codex_review.folders import entries, stamp
from codex_review.git.status import ignored_paths
from codex_review.lab.dependencies import (
    add_dependency_folder,
    add_link_trees,
    add_outside_packages,
    copy_link,
    is_dependency_folder,
)
from codex_review.lab.stock import Stock
from codex_review.sandbox.access import is_within
from codex_review.secrets.files import is_secret
from codex_review.secrets.places import outermost

MOST_FILES = 5_000
MOST_BYTES = 100 * 1024 * 1024

# The endings of compiled files, each with those of their source. No name says which file became which.
_COMPILED = {
    ".so .pyd .node .dylib": ".c .cc .cpp .cxx .h .hpp .inc .cu .f90 .pyx .pxd .rs",
    ".class": ".java .kt .scala",
}
# No build reads these.
_ASIDE = re.compile(
    r"(?i)(^|/)(docs?/.*\.(md|rst)$|(readme|changelog|licen[sc]e|contributing)[^/]*$|\.(eslint|prettier|git)[^/]*$)"
)
# No program needs these. Tools keep their caches and settings under names with a dot.
_NEEDLESS = re.compile(r"__pycache__|htmlcov|.*\.(log|pyc|tsbuildinfo)|\.(?!pnp\.|env|svelte-kit|nuxt).*")


def add_ignored(stock: Stock, copy: Path, ignored: "Ignored") -> list[str]:
    """Returns the paths that were left out, other than the needless ones."""
    for source in [*ignored.dependencies, *ignored.generated]:
        target = copy / source.relative_to(stock.root)
        if not _is_free(target):
            continue
        target.parent.mkdir(parents=True, exist_ok=True)
        if source in ignored.dependencies:
            add_dependency_folder(source, target, stock.root, copy, ignored.changed_folders)
        elif source.is_symlink():
            copy_link(source.parent / os.readlink(source), target, stock.root, copy)
        else:
            with suppress(FileNotFoundError):  # A tool may have removed it meanwhile.
                shutil.copy2(source, target)
    add_outside_packages(stock.root, copy, ignored.changed_folders)
    for source in ignored.left_out:
        if source.name == "build":
            add_link_trees(source, stock.root, copy)
    return [path.relative_to(stock.root).as_posix() for path in ignored.left_out]


def _is_free(target: Path) -> bool:
    """On this side, its folder may be a file, or a link, which nothing is written through."""
    if os.path.lexists(target) or target.parent.resolve() != target.parent:
        return False
    return target.parent.is_dir() or not any(map(os.path.isfile, target.parents))


class Ignored:
    """The ignored paths of the working tree, sorted by what becomes of them."""

    def __init__(self, stock: Stock) -> None:
        self._hidden = set(stock.hidden)
        changed = [stock.root / path for path in stock.changed]
        self._changed_stems = set(map(_stem, changed))
        self._stale_endings: set[str] = set()
        for compiled, source in _COMPILED.items():
            if any(path.suffix in source.split() for path in changed):
                self._stale_endings.update(compiled.split())
        built = (stock.root / path for path in stock.changed if not (is_test(path) or _ASIDE.search(path)))
        self.changed_folders = {folder for path in built for folder in path.parents}
        self.dependencies: set[Path] = set()
        # The files to copy, and the ignored paths that hold them.
        self.generated: list[Path] = []
        self.copied: set[Path] = set()
        self.left_out: list[Path] = []
        self.paths = [stock.root / name for name in ignored_paths(stock.root)]
        tops = outermost(self.paths)
        self._take_what_fits({top: list(islice(self._files_in(top), MOST_FILES + 1)) for top in tops})

    def _take_what_fits(self, groups: dict[Path, list[Path]]) -> None:
        """Each whole or not at all, and the smallest first."""
        sizes = {top: sum(stamp(file)[0] for file in files) for top, files in groups.items()}
        room = MOST_BYTES
        for top in sorted(groups, key=sizes.__getitem__):
            if sizes[top] > room or len(self.generated) + len(groups[top]) > MOST_FILES:
                self.left_out.append(top)
                continue
            room -= sizes[top]
            for file in groups[top]:
                if os.path.islink(file) or (os.access(file, os.R_OK) and not is_secret(file)):
                    self.generated.append(file)
                    self.copied.add(top)
                else:
                    self.left_out.append(file)

    def _files_in(self, path: Path) -> Iterator[Path]:
        if is_within(path, self._hidden):
            self.left_out.append(path)
        elif is_dependency_folder(path):
            self.dependencies.add(path)
        elif _NEEDLESS.fullmatch(path.name):
            return
        elif self._may_be_stale(path) or os.path.lexists(path / ".git"):
            self.left_out.append(path)
        elif os.path.islink(path) or os.path.isfile(path):
            yield path
        else:
            for entry in entries(path):
                yield from self._files_in(Path(entry.path))

    def _may_be_stale(self, path: Path) -> bool:
        """It was built from one version of the changed source, and would run that on both sides."""
        if is_build_output(path) and path.parent in self.changed_folders:
            return True
        if path.suffix in self._stale_endings:
            return True
        return _stem(path) in self._changed_stems and os.path.isfile(path)


def _stem(path: Path) -> str:
    """The same for `guard.ts` and `guard.js`, or for `fast.pyx` and `fast.cpython-311.so`."""
    return posixpath.join(path.parent, path.name.partition(".")[0] or path.name)
