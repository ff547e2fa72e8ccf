"""The user's own folders, which are closed to the reviewer, and what tools need inside them."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from codex_review.errors import ReviewError
from codex_review.folders import entries
from codex_review.git.command import Git
from codex_review.git.location import Location
from codex_review.secrets.files import read_start
from codex_review.secrets.home import credential_places

# Programs keep their settings and caches in these, as in dot folders.
_FOR_PROGRAMS = ("Library", "AppData")
_SYSTEM = ("usr", "etc", "opt", "nix", "var", "dev", "proc", "sys", "run", "System", "Library", "Applications")
_TOOL_VARIABLES = """
    PYTHONPATH NODE_PATH LD_LIBRARY_PATH PKG_CONFIG_PATH VIRTUAL_ENV CONDA_PREFIX JAVA_HOME GOROOT GOMODCACHE
    ANDROID_HOME ANDROID_SDK_ROOT DOTNET_ROOT GEM_HOME CARGO_HOME RUSTUP_HOME PYENV_ROOT R_LIBS_USER PERL5LIB
    XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME SSL_CERT_FILE
"""
# A folder that has one of these beside its `bin` is an installation.
_INSTALLED = ("lib", "libexec", "packages", "versions")
_PARTS = (*_INSTALLED, "include", "share", "Cellar", "opt")
_LOOKED_UP = (
    r"node_modules|(package|tsconfig)\.json|(pyproject|Cargo|\.?ruff|\.?mise|rust-toolchain)\.toml|go\.(mod|work)"
    r"|setup\.cfg|(tox|pytest)\.ini|conftest\.py|\.(editorconfig|tool-versions|nvmrc|\w+-version|(eslint|prettier)rc.*)"
)


def closed_folders(home: Path) -> Iterator[Path]:
    """All in the home folder but what programs keep there."""
    if len(home.parts) < 2:  # A container's user may be at home in `/`.
        return
    for entry in entries(home):
        if entry.name.startswith(".") or entry.name in _FOR_PROGRAMS:
            continue
        path = Path(os.path.realpath(entry.path))
        leads_to_the_system = len(path.parts) < 3 or path.parts[1] in _SYSTEM
        if not (entry.is_symlink() and (leads_to_the_system or home.is_relative_to(path))):
            yield path


def windows_profiles(mounts: Path = Path("/proc/mounts")) -> Iterator[Path]:
    """Under WSL, wherever the drives are mounted."""
    for line in os.fsdecode(read_start(mounts, 1024 * 1024)).splitlines():
        if "drvfs" in line or re.match(r"[A-Z]:\\134 ", line):
            yield Path(line.split()[1].replace("\\040", " "), "Users")
    yield from Path("/mnt").glob("[a-z]/Users")


def read_paths(setting: str) -> list[Path]:
    """Those that the user has opened with CODEX_READ_PATHS."""
    paths = [Path(os.path.expanduser(entry.strip())) for entry in setting.split(os.pathsep) if entry.strip()]
    for path in paths:
        if not (path.is_absolute() and path.exists()):
            raise ReviewError(
                f"CODEX_READ_PATHS names {path}, which is not the absolute path of a folder or a file.",
                f"Correct it. Put {os.pathsep!r} between several paths.",
            )
    return [path.resolve() for path in paths]


def tool_paths(home: Path, here: Location | None) -> Iterator[Path]:
    """Where the user's programs are installed, and what their settings lead to."""
    for folder in filter(os.path.isabs, os.get_exec_path()):
        yield from installation_of(Path(folder))
        if Path(folder).is_relative_to(home):
            for program in _link_targets(Path(folder)):
                yield from (program, *_prefix_of(program.parent))
    for name in _TOOL_VARIABLES.split():
        yield from (Path(entry) for entry in os.environ.get(name, "").split(os.pathsep) if os.path.isabs(entry))
    yield Path(os.environ.get("GOPATH") or home / "go", "pkg")
    # People keep these in a repository of dotfiles, and link to them.
    yield from (target for target in _link_targets(home, ".") if target != home)
    credentials = set(credential_places(home, os.environ, sys.platform))
    folders = [entry for entry in entries(home) if entry.name.startswith(".")] + entries(home / ".config")
    for settings in {Path(entry.path) for entry in folders} - credentials:
        yield from _link_targets(settings)
    yield from looked_up_from(home / "any")
    if here:
        yield from looked_up_from(here.root)
        yield from _files_of_git(here)


def looked_up_from(folder: Path) -> Iterator[Path]:
    """Tools look for these in every folder above their own, and stop at one that they cannot read."""
    for parent in folder.parents:
        yield from filter(is_looked_up, (Path(entry.path) for entry in entries(parent)))


def is_looked_up(path: Path) -> bool:
    return re.fullmatch(_LOOKED_UP, path.name) is not None


def installation_of(programs: Path) -> Iterator[Path]:
    yield programs
    yield from _prefix_of(programs.resolve())


def _prefix_of(programs: Path) -> Iterator[Path]:
    prefix = programs.parent
    is_installation = programs.name.endswith(("bin", "shims")) and any((prefix / name).is_dir() for name in _INSTALLED)
    # The rest of a home folder or of a project is the user's own.
    if is_installation and (prefix == Path.home().resolve() or (prefix / ".git").exists()):
        yield from (prefix / name for name in _PARTS)
    elif is_installation:
        yield prefix


def _link_targets(folder: Path, start: str = "") -> Iterator[Path]:
    for entry in entries(folder):
        if entry.name.startswith(start) and entry.is_symlink():
            yield Path(os.path.realpath(entry.path))


def _files_of_git(here: Location) -> Iterator[Path]:
    """Git stops at a file of its settings that it cannot read."""
    listing = Git(here.root).fields("config", "-z", "--list", "--show-origin")
    for origin, setting in zip(listing[::2], listing[1::2], strict=True):
        key, _, value = setting.partition("\n")
        if origin.startswith("file:"):
            yield here.root / origin.removeprefix("file:")
        if key in ("core.excludesfile", "core.attributesfile"):
            yield here.root / os.path.expanduser(value)
