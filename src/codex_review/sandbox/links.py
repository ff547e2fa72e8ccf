"""Where a project's installed dependencies lead outside it."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from codex_review.folders import entries
from codex_review.git.status import ignored_paths
from codex_review.sandbox.home import installation_of, looked_up_from
from codex_review.secrets.files import read_start

_LINK_FOLDERS = ("node_modules", "vendor", "deps", "Pods", "bower_components")
_EDITABLE = ("*.pth", "*.egg-link", "__editable__*.py")


def is_environment(folder: Path) -> bool:
    return os.path.isfile(folder / "pyvenv.cfg")


def linked_packages(root: Path) -> Iterator[Path]:
    """Only from what git ignores: a link that a change brings must open nothing."""
    for name in ignored_paths(root):
        path = root / name
        if is_environment(path):
            yield from (path.resolve(), *_of_environment(path))
        elif path.name in _LINK_FOLDERS:
            for package in {path.resolve(), *_of_packages(path)}:
                yield package
                if not package.is_relative_to(root):
                    yield from looked_up_from(package)
    # What `pip install --user` has linked.
    yield from _of_environment(Path.home() / ".local")
    if environment := os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX"):
        yield from _of_environment(Path(environment))


def borrowed_objects(objects: Path) -> Iterator[Path]:
    """The object folders of other repositories, after `git clone --shared` or `--reference`."""
    for line in os.fsdecode(read_start(objects / "info/alternates")).splitlines():
        if line and not line.startswith("#"):
            yield (objects / line).resolve()


def _of_environment(environment: Path) -> Iterator[Path]:
    yield from installation_of(Path(os.path.realpath(environment / "bin/python")).parent)
    for pattern in _EDITABLE:
        for file in environment.glob(f"lib/*/site-packages/{pattern}"):
            text = os.fsdecode(read_start(file))
            for line, quoted in re.findall(r"""(?m)^(/.+?)\r?$|["'](/[^"'\n]+)["']""", text):
                # A module is named without its ending.
                yield from (Path(line or quoted).resolve(), Path(f"{line or quoted}.py"))


def _of_packages(folder: Path) -> Iterator[Path]:
    """npm's scopes and Composer's vendors are one folder deeper."""
    for entry in entries(folder):
        if entry.is_symlink():
            yield Path(os.path.realpath(entry.path))
        elif entry.name.startswith("@") or folder.name == "vendor":
            yield from (Path(os.path.realpath(inner.path)) for inner in entries(Path(entry.path)) if inner.is_symlink())
