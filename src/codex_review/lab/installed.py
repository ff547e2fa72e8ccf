"""The project's own packages that an installer has copied into a dependency folder. Such a copy is of one version."""

import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from msgspec import Struct

from codex_review.file_kinds import is_build_output
from codex_review.git.location import checkouts
from codex_review.store import files


class _Manifest(Struct, rename="camel"):
    dependencies: dict[str, str] = {}
    dev_dependencies: dict[str, str] = {}


class _Origin(Struct):
    url: str
    dir_info: dict[str, bool] | None = None


class _Distribution(Struct):
    type: str = ""
    url: str = ""


class _ComposerPackage(Struct):
    name: str
    dist: _Distribution | None = None


class _ComposerList(Struct):
    packages: list[_ComposerPackage]


def own_packages(folder: Path, root: Path, changed_folders: set[Path]) -> dict[Path, Path]:
    """For each changed package and each single module, where it is installed and where that source is."""
    found = [*_of_node(folder), *_of_composer(folder), *_of_python(folder, root)]
    inside = [(installed, source) for installed, source in found if source.is_relative_to(root)]
    return {installed: source for installed, source in inside if source in changed_folders or source.suffix == ".py"}


def _of_node(folder: Path) -> Iterator[tuple[Path, Path]]:
    manifest = files.read_json(folder.parent / "package.json", _Manifest) or _Manifest()
    for name, version in (manifest.dependencies | manifest.dev_dependencies).items():
        if version.startswith("file:") and folder.name == "node_modules":
            yield folder / name, Path(os.path.normpath(folder.parent / version.removeprefix("file:")))


def _of_composer(vendor: Path) -> Iterator[tuple[Path, Path]]:
    listed = files.read_json(vendor / "composer/installed.json", _ComposerList)
    for package in listed.packages if listed else ():
        if package.dist and package.dist.type == "path":
            yield vendor / package.name, Path(os.path.normpath(vendor.parent / package.dist.url))


def _of_python(environment: Path, root: Path) -> Iterator[tuple[Path, Path]]:
    """What `pip install .` leaves, also if that was run in a worktree's main checkout."""
    for file in environment.glob("lib/*/site-packages/*.dist-info/direct_url.json"):
        origin = files.read_json(file, _Origin)
        if origin is None or origin.dir_info is None or origin.dir_info.get("editable"):
            continue
        project = Path(unquote(urlsplit(origin.url).path))
        checkout = next(filter(project.is_relative_to, checkouts(root)), None)
        if checkout is None:
            continue
        project = root / project.relative_to(checkout)
        places = [project, project / "src", *sorted(path for path in project.glob("*/") if not is_build_output(path))]
        rows = os.fsdecode(files.content_of(file.with_name("RECORD"))).splitlines()
        for name in {row.split(",")[0].split("/")[0] for row in rows} - {"", "..", "__pycache__"}:
            if source := next((place / name for place in places if os.path.exists(place / name)), None):
                yield file.parent.with_name(name), source
