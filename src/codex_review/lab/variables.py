"""The environment that lets ordinary tools work where only the scratch directory takes writes."""

import os
import shlex
import time
import zlib
from collections.abc import Mapping
from pathlib import Path

from codex_review.git.location import checkouts
from codex_review.lab import python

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


def for_scratch(scratch: Path, builds: Path) -> dict[str, str]:
    """For commands that run in the repository itself, which is read-only."""
    pytest_cache = shlex.quote(str(scratch / "cache/pytest"))
    return {
        **_FIXED,
        **_caches(scratch / "cache/repository", builds),
        # These two name a build by its content, so one cache serves every copy.
        "GOCACHE": str(builds / "go"),
        "CCACHE_DIR": str(builds / "ccache"),
        # Java takes no notice of TMPDIR.
        "JAVA_TOOL_OPTIONS": f"{os.environ.get('JAVA_TOOL_OPTIONS', '')} -Djava.io.tmpdir={scratch / 'tmp'}".strip(),
        "CARGO_TARGET_DIR": str(scratch / "cache/target"),
        "PYTEST_ADDOPTS": os.environ.get("PYTEST_ADDOPTS", "") + _PYTEST_CACHE + pytest_cache,
    }


def for_copy(root: Path, copy: Path, builds: Path, environ: Mapping[str, str]) -> dict[str, str]:
    """What changes in `environ` for a command that runs in a copy. That lies in a scratch directory."""
    paths = {
        name: [_in_copy(entry, root, copy) for entry in environ[name].split(os.pathsep)]
        for name in _SEARCH_PATHS
        if environ.get(name)
    }
    programs = [copy / "node_modules/.bin"]
    if "VIRTUAL_ENV" not in paths:
        programs += [copy / name / "bin" for name in ENVIRONMENTS]
    paths["PATH"] = [str(each) for each in programs if each.is_dir()] + paths.get("PATH", [os.defpath])
    paths["PATH"] = python.with_launchers(paths["PATH"], copy)
    paths["PYTHONPATH"] = [str(python.STARTUP), *paths.get("PYTHONPATH", [])]
    return {
        **{name: os.pathsep.join(entries) for name, entries in paths.items()},
        **_caches(copy.parent / "cache" / copy.name, builds),
        # Go would repeat a test's result from another copy at this path. This variable is part of that cache's key.
        "GODEBUG": f"{environ.get('GODEBUG', '')},lab={time.time_ns()}".lstrip(","),
        "LAB_ORIGINALS": "\n".join(map(str, checkouts(root))),
        "LAB_COPY": str(copy),
        # A copy is writable, so results go where a command expects to find them.
        "CARGO_TARGET_DIR": "target",
        "PYTEST_ADDOPTS": environ.get("PYTEST_ADDOPTS", "").rsplit(_PYTEST_CACHE, 1)[0],
    }


def _caches(own: Path, builds: Path) -> dict[str, str]:
    """Each copy has its own. Cargo goes by the time of a file, and would take one copy's build for another's."""
    caches = {name: str(own / folder) for name, folder in _CACHES.items()}
    return caches | {"CARGO_BUILD_BUILD_DIR": str(builds / f"cargo-{zlib.crc32(os.fsencode(own)):08x}")}


def _in_copy(entry: str, root: Path, copy: Path) -> str:
    real = Path(os.path.realpath(entry))
    if os.path.isabs(entry) and real.is_relative_to(root) and (copy / real.relative_to(root)).exists():
        return str(copy / real.relative_to(root))
    return entry
