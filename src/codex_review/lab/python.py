"""Making a Python from outside the repository import the copy, also for a command that sets PYTHONPATH itself."""

import os
import re
import shlex
import zlib
from pathlib import Path

from codex_review.folders import entries
from codex_review.lab.dependencies import is_dependency_folder
from codex_review.sandbox.environment import write_script
from codex_review.secrets.files import read_start

# Its `sitecustomize` redirects editable installs.
STARTUP = Path(__file__).with_name("startup")

_USUAL = re.compile(r"(python|pypy)[\d.]*|py\.?test|coverage|tox|nox|poetry|pdm|hatch|uv|pipenv")
_LAUNCHER = """\
case :$PYTHONPATH: in *:{startup}:*) ;; *) export PYTHONPATH={startup}${{PYTHONPATH:+:$PYTHONPATH}} ;; esac
exec {program} "$@\""""


def with_launchers(search_path: list[str], copy: Path) -> list[str]:
    """Before each folder that has such programs, one with launchers that put the start-up folder back."""
    folders = []
    for folder in search_path:
        launchers = copy.parent / "launchers" / f"{zlib.crc32(os.fsencode(folder)):08x}"
        is_outside = os.path.isabs(folder) and not Path(folder).is_relative_to(copy.parent)
        if is_outside:
            _write_launchers(Path(folder), launchers)
        folders += [str(launchers), folder] if entries(launchers) else [folder]
    return folders


def _write_launchers(folder: Path, launchers: Path) -> None:
    has_scripts = is_dependency_folder(folder.parent)
    for entry in entries(folder):
        is_script = has_scripts and re.match(rb"#!.*python", read_start(entry.path, 300))
        if (is_script or _USUAL.fullmatch(entry.name)) and os.access(entry.path, os.X_OK):
            script = _LAUNCHER.format(startup=shlex.quote(str(STARTUP)), program=shlex.quote(entry.path))
            if not os.path.exists(launchers / entry.name):
                write_script(launchers / entry.name, script)
