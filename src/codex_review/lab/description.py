"""The few lines of a prompt that say what the reviewer can run. No process is started for them."""

import os
import shutil
from pathlib import Path

from codex_review import platforms
from codex_review.lab.dependencies import is_dependency_folder
from codex_review.text import some

_RUNTIMES = "python3 python uv node npm pnpm yarn bun deno cargo go java mvn gradle dotnet ruby php cc make sqlite3"
_COMMAND = (
    "`lab base|change|both COMMAND` runs a command, or shell text given as one argument or on stdin, in a writable "
    "copy of that side. Edits there last for this round, or until `lab reset`. "
)
_PLAN_COMMAND = "`lab change COMMAND` runs a command in a writable copy of the last commit. "
_COPIES = (
    "Copies have the ignored dependency folders, with their commands on the PATH, and editable installs import the "
    "copy. They lack other ignored files (build those there), secrets and git history. Your files go in $TMPDIR."
)
_LIMITS = {
    "loopback": "Servers that you start on 127.0.0.1 work within one command. Unix sockets and downloads do not.",
    "offline": (
        "No socket works, so nothing can be downloaded, local servers fail, asyncio can hang, and Node's "
        "child processes can seem to print nothing. Those are this sandbox's faults, not the work's."
    ),
    "none": "There is no sandbox: change nothing outside the lab, and install nothing.",
}
_MACOS_SANDBOX = (
    "No server can start, and nothing can be downloaded. Run tests only through `lab`: in the repository itself, a "
    "hidden file stops tools such as pytest. Those are this sandbox's faults, not the work's."
)
_MACOS_TOOLS = (
    "This is macOS: commands run in zsh, and proofs in bash 3.2, with BSD tools. Give `mktemp` a template in $TMPDIR."
)
_NO_LAB = "There is no lab here: nothing can be written, so most tests cannot run, and the tool runs no proof."


def describe(root: Path, kind: str, has_changes: bool, macos: bool = platforms.MACOS) -> str:
    if kind not in _LIMITS:
        return _NO_LAB
    command = _COMMAND
    if not has_changes:
        command = _PLAN_COMMAND
    runtimes = ", ".join(name for name in _RUNTIMES.split() if shutil.which(name)) or "none of the usual"
    folders = some(_dependency_folders(root)) or "none seen"
    limits = _LIMITS[kind]
    if macos:
        limits = f"{limits if kind == 'none' else _MACOS_SANDBOX} {_MACOS_TOOLS}"
    return f"{command}{_COPIES}\n{limits}\nRuntimes: {runtimes}. Dependency folders: {folders}."


def _dependency_folders(root: Path) -> list[str]:
    """Those near the root. A copy gets the deeper ones too."""
    top = _folders(root)
    found = [folder for folder in top if is_dependency_folder(folder)]
    for folder in top:
        if folder not in found and not folder.name.startswith("."):
            nested = (folder / name for name in ("node_modules", ".venv", "venv"))
            found += filter(is_dependency_folder, nested)
    return [folder.relative_to(root).as_posix() for folder in found]


def _folders(root: Path) -> list[Path]:
    with os.scandir(root) as entries:
        names = sorted(entry.name for entry in entries if entry.is_dir())
    return [root / name for name in names]
