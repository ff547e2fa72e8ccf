"""The environment that lets ordinary tools work where only the scratch directory takes writes."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path

from codex_review.lab.stock import Side

# Compiled dependencies. Both compilers notice that the source is new, and building them again can take minutes.
BUILDS = "builds"
ENVIRONMENTS = (".venv", "venv")

_SEARCH_PATHS = ("PATH", "PYTHONPATH", "NODE_PATH", "VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT")
_PYTEST_CACHE = " -o cache_dir="
# XDG_CACHE_HOME stays: browsers, package managers and whole environments are installed there.
_CACHES = {
    "RUFF_CACHE_DIR": "ruff",
    "MYPY_CACHE_DIR": "mypy",
    "UV_CACHE_DIR": "uv",
    "PIP_CACHE_DIR": "pip",
    "npm_config_cache": "npm",
    "CCACHE_DIR": "ccache",
}
_FIXED = {
    # Python takes bytecode for current if size and second agree, so it can miss a quick edit.
    "PYTHONDONTWRITEBYTECODE": "1",
    # Nothing can be downloaded, and an attempt would fail or stall a command that needs nothing.
    "CARGO_NET_OFFLINE": "true",
    "GOPROXY": "off",
    "UV_NO_SYNC": "1",
    "UV_OFFLINE": "1",
    "npm_config_offline": "true",
    "npm_config_update_notifier": "false",
}


def for_scratch(scratch: Path) -> dict[str, str]:
    """For commands that run in the repository itself, which is read-only."""
    pytest_cache = shlex.quote(str(scratch / "cache/pytest"))
    return {
        **_FIXED,
        **_caches(scratch, "repository"),
        "CARGO_TARGET_DIR": str(scratch / "cache/target"),
        "PYTEST_ADDOPTS": os.environ.get("PYTEST_ADDOPTS", "") + _PYTEST_CACHE + pytest_cache,
    }


def for_copy(root: Path, scratch: Path, side: Side, environ: Mapping[str, str]) -> dict[str, str]:
    """What changes in `environ` for a command that runs in a copy."""
    copy = scratch / side
    paths = {
        name: [_in_copy(entry, root, copy) for entry in environ[name].split(os.pathsep)]
        for name in _SEARCH_PATHS
        if environ.get(name)
    }
    programs = [copy / "node_modules/.bin"]
    if "VIRTUAL_ENV" not in paths:
        programs += [copy / name / "bin" for name in ENVIRONMENTS]
    paths["PATH"] = [str(each) for each in programs if each.is_dir()] + paths.get("PATH", [os.defpath])
    paths["PYTHONPATH"] = [str(Path(__file__).with_name("startup")), *paths.get("PYTHONPATH", [])]
    return {
        **{name: os.pathsep.join(entries) for name, entries in paths.items()},
        **_caches(scratch, side),
        "LAB_ORIGINAL": str(root),
        "LAB_COPY": str(copy),
        # A copy is writable, so results go where a command expects to find them.
        "CARGO_TARGET_DIR": "target",
        "PYTEST_ADDOPTS": environ.get("PYTEST_ADDOPTS", "").rsplit(_PYTEST_CACHE, 1)[0],
    }


def _caches(scratch: Path, owner: str) -> dict[str, str]:
    """Each side has its own, because cargo would take one side's build for the other's. Go names builds by content."""
    builds = scratch / BUILDS / owner
    caches = {name: str(scratch / "cache" / owner / folder) for name, folder in _CACHES.items()}
    return caches | {"CARGO_BUILD_BUILD_DIR": str(builds / "cargo"), "GOCACHE": str(scratch / BUILDS / "go")}


def _in_copy(entry: str, root: Path, copy: Path) -> str:
    real = Path(os.path.realpath(entry))
    if os.path.isabs(entry) and real.is_relative_to(root) and (copy / real.relative_to(root)).exists():
        return str(copy / real.relative_to(root))
    return entry
