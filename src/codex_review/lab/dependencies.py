"""A copy's dependency folders: links to the installed packages, in which the project's own lead to the copy."""

import os
import re
import shutil
from pathlib import Path

from codex_review.lab.installed import own_packages
from codex_review.sandbox.links import is_environment
from codex_review.store.files import content_of

_FOLDER_NAMES = ("node_modules", "vendor", "bower_components", "Pods", "deps", "__pypackages__", ".bundle", ".yarn")
# Tools write here, so a copy starts without them.
CACHES = (".cache", ".vite", ".vite-temp", ".vitest", ".tmp", "__pycache__")
# Inside a dependency folder, these are rebuilt entry by entry, because what they hold can lead back to the original.
_REBUILT = re.compile(r"\.bin|@[^/]+|bin|lib|lib/(python|pypy)[^/]*(/site-packages)?")
# A launcher names its interpreter, and an editable install names the source.
_NAMES_THE_ORIGINAL = re.compile(r"\.?bin/.+|pyvenv\.cfg|.+/site-packages/(.+\.pth|.+\.egg-link|.*editable.*\.py)")
_SCRIPT_BYTES = 256 * 1024


def is_dependency_folder(folder: Path) -> bool:
    if folder.name in _FOLDER_NAMES:
        return os.path.isdir(folder)
    return is_environment(folder) or os.path.isdir(folder / "conda-meta")


def add_dependency_folder(source: Path, target: Path, root: Path, copy: Path, changed_folders: set[Path]) -> None:
    own = own_packages(source, root, changed_folders)
    if source.name == "node_modules" or is_environment(source):
        _Mirror(source, root, copy, own).fill(source, target)
    elif os.path.isfile(source / "composer/autoload_real.php"):
        _add_composers(source, target, root, copy, own)
    else:
        target.symlink_to(source)
    for installed, package in own.items():
        _lend_neighbours(installed, copy / package.relative_to(root))


def add_outside_packages(root: Path, copy: Path, changed_folders: set[Path]) -> None:
    """For the Pythons on the PATH that a copy does not mirror. Their start-up file imports from this folder first."""
    links = copy / ".git/packages"
    environments = {Path(folder).parent for folder in os.get_exec_path() if os.path.isabs(folder)}
    for environment in environments:
        for installed, source in own_packages(environment, root, changed_folders).items():
            if not os.path.lexists(links / installed.name):
                links.mkdir(exist_ok=True)
                copy_link(source, links / installed.name, root, copy)


def _lend_neighbours(installed: Path, package: Path) -> None:
    """pnpm keeps a package's dependencies beside its installed copy."""
    beside = next((folder for folder in installed.resolve().parents if folder.name == "node_modules"), None)
    is_free = package.is_dir() and package.resolve() == package and not os.path.lexists(package / "node_modules")
    if beside and ".pnpm" in beside.parts and is_free:
        (package / "node_modules").symlink_to(beside)


def _add_composers(vendor: Path, target: Path, root: Path, copy: Path, own: dict[Path, Path]) -> None:
    """PHP resolves links, and an autoloader or a tool finds the project from its own place. So those are real files."""
    target.mkdir()
    for entry in vendor.iterdir():
        if entry.is_file():
            shutil.copy(entry, target)
            continue
        (target / entry.name).mkdir()
        for inner in entry.iterdir() if entry.is_dir() else ():
            link = target / entry.name / inner.name
            if inner in own:
                copy_link(own[inner], link, root, copy)
            elif inner.is_symlink():
                copy_link(inner.parent / os.readlink(inner), link, root, copy)
            elif inner.is_file():
                shutil.copy(inner, link)
            elif b'"bin"' in content_of(inner / "composer.json"):
                shutil.copytree(inner, link, symlinks=True)
            else:
                link.symlink_to(inner)


def copy_link(target: Path, link: Path, root: Path, copy: Path) -> None:
    """Make `link` lead to `target`, or to the copy's own version where that lies in the repository."""
    target = Path(os.path.realpath(target.parent), target.name)
    if not target.is_relative_to(root) or target.name == "..":
        target = Path(os.path.realpath(target))
    if target.is_relative_to(root):
        target = copy / target.relative_to(root)
    link.symlink_to(target)


def replace_directory(text: bytes, old: Path, new: Path) -> bytes:
    """Replace each mention of `old`, but not of a directory whose path only begins or ends like it."""
    pattern = rb"(?<![\w./~-])" + re.escape(os.fsencode(old)) + rb"(?![\w.~+@-])"
    return re.sub(pattern, lambda _: os.fsencode(new), text)


def add_link_trees(build: Path, root: Path, copy: Path) -> None:
    """A strict editable install of setuptools imports from a tree of links to the source."""
    for link in build.glob("__editable__.*/**/*"):
        if link.is_symlink():
            target = copy / link.relative_to(root)
            target.parent.mkdir(parents=True, exist_ok=True)
            copy_link(link.resolve(), target, root, copy)


class _Mirror:
    """A writable folder of links to the original's packages, in which the project's own lead to the copy."""

    def __init__(self, top: Path, root: Path, copy: Path, own: dict[Path, Path]) -> None:
        self._own = own
        self._top = top
        self._root = root
        self._copy = copy

    def fill(self, folder: Path, mirror: Path) -> None:
        if not folder.is_dir():
            return
        mirror.mkdir()
        for source in folder.iterdir():
            if source.name not in CACHES:
                self._add(source, mirror / source.name)
        if folder == self._top and not os.path.lexists(mirror / ".gitignore"):
            (mirror / ".gitignore").write_text("*\n")

    def _add(self, source: Path, target: Path) -> None:
        name = source.relative_to(self._top).as_posix()
        if source in self._own:
            copy_link(self._own[source], target, self._root, self._copy)
        elif source.is_symlink():
            copy_link(source.parent / os.readlink(source), target, self._root, self._copy)
        elif source.is_dir() and _REBUILT.fullmatch(name):
            self.fill(source, target)
        elif _may_name_the_original(name, source):
            target.write_bytes(replace_directory(source.read_bytes(), self._root, self._copy))
            shutil.copymode(source, target)
        else:
            target.symlink_to(source)


def _may_name_the_original(name: str, file: Path) -> bool:
    if not _NAMES_THE_ORIGINAL.fullmatch(name):
        return False
    return file.is_file() and file.stat().st_size <= _SCRIPT_BYTES and b"\0" not in file.read_bytes()
