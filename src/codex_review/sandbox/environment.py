"""The variables of a reviewer's program and of its commands, and the files that go with them."""

import os
import sys
import threading
import zlib
from pathlib import Path

from codex_review import platforms
from codex_review.git.command import environment_without_git
from codex_review.sandbox.workspace import Workspace
from codex_review.store import files

_WRITING = threading.Lock()


def program_environment(root: Path, without: tuple[str, ...]) -> dict[str, str]:
    """The program keeps the user's variables, its own key among them, except those with these prefixes."""
    inherited = {name: value for name, value in environment_without_git().items() if not name.startswith(without)}
    # The program starts git itself, outside the sandbox. The second variable is for Windows.
    lookup = {"PATH": os.pathsep.join(platforms.search_path(root)), "NoDefaultCurrentDirectoryInExePath": "1"}
    return inherited | lookup | {"CODEX_REVIEWER": "1"}


def temporary_folder(workspace: Workspace) -> Path:
    folder = workspace.scratch / "tmp"
    folder.mkdir(exist_ok=True)
    return folder


def command_variables(workspace: Workspace) -> dict[str, str]:
    temporary = temporary_folder(workspace)
    ours = {
        "CODEX_REVIEWER": "1",
        "TMPDIR": str(temporary),
        "TMP": str(temporary),
        "TEMP": str(temporary),
        # zsh makes its heredocs there, whatever TMPDIR says.
        "TMPPREFIX": str(temporary / "zsh"),
        # A test that runs in the scratch directory must not find a repository above it.
        "GIT_CEILING_DIRECTORIES": str(workspace.scratch),
    }
    return ours | workspace.variables


def support_folder(workspace: Workspace) -> Path:
    """Where our own files are. The reviewer's commands cannot write there."""
    return workspace.scratch / ".reviewer"


def private_folder(workspace: Workspace) -> Path:
    """Where those go that no command may read, in any workspace."""
    return workspace.private or support_folder(workspace) / "private"


def private_path(workspace: Workspace, name: str) -> Path:
    own = f"{zlib.crc32(os.fsencode(workspace.scratch)):08x}"
    return private_folder(workspace) / own / name


def write_private_file(workspace: Workspace, name: str, content: str | bytes) -> Path:
    return write_support_file(private_path(workspace, name), content)


def write_support_file(path: Path, content: str | bytes, mode: int = 0o600) -> Path:
    # Passes that run in parallel may share the folder.
    with _WRITING:
        path.parent.mkdir(parents=True, exist_ok=True)
        files.replace(path, content, mode=mode)
    return path


def write_script(path: Path, body: str) -> Path:
    return write_support_file(path, os.fsencode(f"#!/bin/sh\n{body}\n"), 0o700)


def python_command(module: str) -> list[str]:
    """The reviewer's directory and variables must not decide what this Python imports."""
    return [sys.executable, "-E", "-P", "-B", "-X", "utf8", "-m", module]
