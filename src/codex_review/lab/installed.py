"""The project's own packages that an installer has copied into a dependency folder. Such a copy is of one version."""

import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from msgspec import Struct

from codex_review.store import files


class _Manifest(Struct, rename="camel"):
    dependencies: dict[str, str] = {}
    dev_dependencies: dict[str, str] = {}


class _Origin(Struct):
    url: str
    dir_info: dict[str, bool] | None = None


def own_packages(folder: Path, changed_folders: set[Path]) -> dict[Path, Path]:
    """For each one whose source has changed, where it is installed and where that source is."""
    found = _of_node(folder) if folder.name == "node_modules" else _of_python(folder)
    return {installed: source for installed, source, project in found if project in changed_folders}


def _of_node(folder: Path) -> Iterator[tuple[Path, Path, Path]]:
    manifest = files.read_json(folder.with_name("package.json"), _Manifest) or _Manifest()
    for name, version in (manifest.dependencies | manifest.dev_dependencies).items():
        if version.startswith("file:"):
            source = Path(os.path.normpath(folder.parent / version.removeprefix("file:")))
            yield folder / name, source, source


def _of_python(environment: Path) -> Iterator[tuple[Path, Path, Path]]:
    """What `pip install .` leaves. With a layout that is not known, the link leads nowhere and the import fails."""
    for file in environment.glob("lib/*/site-packages/*.dist-info/direct_url.json"):
        origin = files.read_json(file, _Origin)
        if origin is None or origin.dir_info is None or origin.dir_info.get("editable"):
            continue
        project = Path(unquote(urlsplit(origin.url).path))
        rows = os.fsdecode(files.content_of(file.with_name("RECORD"))).splitlines()
        for name in {row.split(",")[0].split("/")[0] for row in rows} - {"", "..", file.parent.name}:
            has_src = os.path.exists(project / "src" / name)
            yield file.parent.with_name(name), project / "src" / name if has_src else project / name, project
