"""Which paths in the working tree differ from HEAD, before any of them is read."""

import os
import posixpath
import stat
from collections.abc import Collection, Sequence
from pathlib import Path

from msgspec import Struct

from codex_review.git.command import Git
from codex_review.git.location import git_dir_of
from codex_review.git.objects import Objects, entry
from codex_review.model.changeset import Entry


class Dirty(Struct):
    head: Entry | None = None
    staged: Entry | None = None
    needs_reading: bool = False
    untracked: bool = False
    unstaged: bool = False


class Status(Struct):
    head: str | None = None
    paths: dict[str, Dirty] = {}
    # Submodules with uncommitted work, and untracked repositories. No commit here can hold their files.
    nested: list[str] = []


def read_status(objects: Objects, pathspecs: Sequence[str] = ()) -> Status:
    """As for `git add`, a file that is marked skip-worktree or assume-unchanged is what the index says."""
    git = objects.git
    options = ("--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--untracked-files=all")
    status = Status()
    command = (*objects.private_lfs, "status", *options, "--no-renames", "--ignore-submodules=none")
    for line in git.fields(*command, "--", *pathspecs):
        if line.startswith("# branch.oid ") and not line.endswith("(initial)"):
            status.head = line.split()[2]
        elif line[0] == "1":
            _add_tracked(status, line)
        elif line[0] == "u":
            _add_conflicted(status, line.split(" ", 10)[10], git)
        elif line[0] == "?":
            _add_untracked(status, line[2:], objects)
    return status


def _add_tracked(status: Status, line: str) -> None:
    _, letters, submodule, head_mode, staged_mode, _, head_id, staged_id, path = line.split(" ", 8)
    staged = None if letters[1] == "D" else entry(staged_mode, staged_id)
    status.paths[path] = Dirty(
        entry(head_mode, head_id), staged, needs_reading=letters[1] not in ".D", unstaged=letters[1] != "."
    )
    if submodule[2:] != "..":
        status.nested.append(path)


def _add_conflicted(status: Status, path: str, git: Git) -> None:
    listed = git.text("ls-tree", "HEAD", "--", f":(literal){path}").split()
    head = Entry(listed[0], listed[2]) if listed else None
    status.paths[path] = Dirty(head, head, needs_reading=True, unstaged=True)


def _add_untracked(status: Status, path: str, objects: Objects) -> None:
    if path.startswith(".codex-review/"):
        return
    if path.endswith("/"):
        git_dir = git_dir_of(objects.location.root / path)
        is_our_worktree = git_dir and git_dir.is_relative_to(objects.location.common_dir / "worktrees")
        if not is_our_worktree:
            status.nested.append(path.rstrip("/"))
        return
    if _is_placeholder(objects.location.root / path):
        return
    # A file that was removed from the index only is listed twice.
    dirty = status.paths.setdefault(path, Dirty())
    dirty.needs_reading = dirty.untracked = dirty.unstaged = True


def _is_placeholder(file: Path) -> bool:
    """While a command runs, Claude Code's sandbox covers names such as `.bashrc` and `.mcp.json`.

    Inside it they are devices. Outside they are empty, read-only files, which vanish when the command ends.
    """
    try:
        info = file.lstat()
    except FileNotFoundError:
        return True
    is_empty = stat.S_ISREG(info.st_mode) and not info.st_size
    return stat.S_ISCHR(info.st_mode) or (is_empty and not info.st_mode & 0o222)


def spelled_as_in_index(git: Git, untracked: Collection[str]) -> dict[str, str]:
    """The new files that `git add` would put under another spelling of their folder, on a case-blind disk."""
    in_folders = [path for path in untracked if "/" in path]
    if not in_folders or git.maybe("config", "--bool", "core.ignoreCase") != "true":
        return {}
    spellings: dict[bytes, str] = {}

    def respell(folder: str) -> str:
        known = ""
        for name in folder.split("/"):
            # Git folds only ASCII letters, as `bytes.lower` does.
            known = spellings.setdefault(os.fsencode(known + name).lower(), known + name) + "/"
        return known

    for folder in dict.fromkeys(posixpath.dirname(path) for path in git.fields("ls-files", "-z")):
        respell(folder)
    names = {path: respell(posixpath.dirname(path)) + posixpath.basename(path) for path in sorted(in_folders)}
    return {path: name for path, name in names.items() if name != path}


def ignored_paths(root: Path) -> list[str]:
    """A folder that is ignored whole stands for all that is in it."""
    return Git(root).fields("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
