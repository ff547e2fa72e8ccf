"""Makes an editable install import the copy. Python loads this at start-up, through PYTHONPATH.

It runs in the project's interpreter, so it keeps to the standard library and to what Python 3.6 has.
"""

import os
import sys
from importlib import machinery, util

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The checkout and, for a worktree, the main one, which may hold it.
_ORIGINALS = [path for path in os.environ.get("LAB_ORIGINALS", "").split("\n") if path]
_COPY = os.environ.get("LAB_COPY", "")


def _in_copy(path: str) -> str:
    """The copy's version of a path in the project's source. Any other path stays as it is."""
    real = os.path.realpath(path) + os.sep
    original = max((each for each in _ORIGINALS if real.startswith(each + os.sep)), key=len, default="")
    if not os.path.isabs(path) or not original:
        return path
    inside = real[len(original) :]
    # An interpreter or a package that was installed inside the repository is not its source.
    is_installed = "/site-packages/" in inside or "/node_modules/" in inside
    for prefix in map(os.path.realpath, (sys.prefix, sys.base_prefix)):
        is_installed |= prefix.startswith(original + os.sep) and real.startswith(prefix + os.sep)
    if is_installed:
        return path
    return os.path.normpath(_COPY + inside)


class _Finder:
    """Wraps an import hook that an installer added, which finds modules by a table of its own."""

    def __init__(self, finder: "Any") -> None:
        self._finder = finder
        # Setuptools looks at the files before it answers.
        table = getattr(sys.modules.get(finder.__module__), "MAPPING", {})
        table.update({name: _in_copy(path) for name, path in table.items()})

    def __getattr__(self, name: str) -> "Any":
        return getattr(self._finder, name)

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        spec = self._finder.find_spec(name, path, target)
        if spec is None or not spec.has_location or _in_copy(spec.origin) == spec.origin:
            return spec
        if not os.path.exists(_in_copy(spec.origin)):
            return None
        return util.spec_from_file_location(name, _in_copy(spec.origin))


def _redirect_directory(path: str) -> "Any":
    """For directories that are searched later, such as a namespace package's."""
    moved = _in_copy(path)
    if moved == path or os.path.isfile(moved):
        raise ImportError(path)
    return machinery.FileFinder(
        moved,
        (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
        (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES),
    )


def _installed_folders() -> "list[str]":
    """Those that `.pth` files name. Python leaves out one that it cannot see, and a proof cannot see the checkout."""
    folders = []
    for packages in (entry for entry in sys.path if entry.endswith("-packages") and os.path.isdir(entry)):
        for name in sorted(name for name in os.listdir(packages) if name.endswith(".pth")):
            with open(os.path.join(packages, name), "rb") as file:
                folders += [os.fsdecode(line.strip()) for line in file if line.startswith(b"/")]
    return [folder for folder in folders if _in_copy(folder) != folder]


def _redirect() -> None:
    sys.path[:] = dict.fromkeys(map(_in_copy, [*sys.path, *_installed_folders()]))
    if os.path.isdir(_COPY + "/.git/packages"):
        sys.path.insert(0, _COPY + "/.git/packages")
    sys.path_hooks.insert(0, _redirect_directory)
    for number, finder in enumerate(sys.meta_path):
        # As setuptools, hatchling and pdm name theirs. Other hooks may look for themselves in this list.
        if "editable" in repr(finder).lower():
            sys.meta_path[number] = _Finder(finder)


def _run_the_hidden_one() -> None:
    """This file takes the place of any sitecustomize that the interpreter has."""
    here = os.path.dirname(__file__)
    spec = machinery.PathFinder.find_spec("sitecustomize", [entry for entry in sys.path if entry != here])
    if spec and spec.loader:
        spec.loader.exec_module(util.module_from_spec(spec))


if _ORIGINALS and _COPY:
    _redirect()
_run_the_hidden_one()
