"""Keeping our lines in a hook that lefthook writes anew at each install.

Lefthook skips a pre-push command for a tag, or for a branch that is not checked out. But it puts the file that its
`rc` setting names at the top of the hook, which gets every ref, in every worktree.
"""

import os
import re
import shlex
from pathlib import Path

from codex_review.folders import entries
from codex_review.git.command import Git
from codex_review.git.location import Location, git_dir_of
from codex_review.store import files

RC = "codex-review.rc"
SOURCING = f'"$(git rev-parse --git-common-dir)/{RC}"'

_NAMES = ("lefthook", ".lefthook", ".config/lefthook")
# Lefthook reads the first file that it finds.
_ENDINGS = ("yml", "yaml", "json", "jsonc", "toml")
_OUR_LINE = re.compile(rb"(?m)^rc ?[:=].*" + re.escape(RC.encode()) + rb".*\n?")
_ANY_RC = re.compile(rb"""(?m)^(?:\xef\xbb\xbf)?(?:rc|\s*"rc")\s*[:=]""")
_SOURCES = re.compile(rb"(?m)^\[ -f .* \] && \. ")
_NEW_FILE = "lefthook-local.yml"
_YAML_LINE = f"rc: '{SOURCING}'"
# In a worktree without the line, lefthook would write the hooks of the whole clone anew, and without ours.
_SPREAD = f"""\
if [ -z "$(ls -d lefthook-local.* .lefthook-local.* .config/lefthook-local.* 2>/dev/null)" ] &&
  [ -n "$(ls -d lefthook.* .lefthook.* .config/lefthook.* 2>/dev/null)" ]; then
  printf '%s\\n' {shlex.quote(_YAML_LINE)} > {_NEW_FILE}
fi
"""
# Git runs this in a new worktree before anything else can.
_AFTER_CHECKOUT = f"#!/bin/sh\n# Written by codex-review setup.\n[ ! -f {SOURCING} ] || . {SOURCING}\n".encode()


def is_used(location: Location) -> bool:
    return bool(_configuration(location.root, "") or _configuration(location.root, "-local"))


def is_configured(location: Location) -> bool:
    return bool(_OUR_LINE.search(files.content_of(local_file(location.root))))


def project_has_rc(root: Path) -> bool:
    return bool(_ANY_RC.search(_OUR_LINE.sub(b"", files.content_of(_configuration(root, "")))))


def local_file(root: Path) -> Path:
    return _configuration(root, "-local") or root / _NEW_FILE


def install(location: Location, hooks: Path, lines: bytes) -> None:
    """Leaves the configuration alone where it has an `rc` of its own, or a form that takes no further line."""
    rc = location.common_dir / RC
    script = b'case "$0" in */pre-push)\n' + lines + b"esac\n"
    if _has_another_rc(location.root, hooks) or not _add_line(location.root):
        remove(location, hooks)
        files.replace(rc, script)
        return
    files.replace(rc, _SPREAD.encode() + script)
    _exclude(location, _NEW_FILE)
    for root in _worktrees(location):
        _add_line(root)
    if not os.path.lexists(hooks / "post-checkout"):
        hooks.mkdir(parents=True, exist_ok=True)
        files.replace(hooks / "post-checkout", _AFTER_CHECKOUT, mode=0o755)


def remove(location: Location, hooks: Path) -> None:
    rc = location.common_dir / RC
    if not rc.exists():
        return
    rc.unlink()
    if files.content_of(hooks / "post-checkout") == _AFTER_CHECKOUT:
        (hooks / "post-checkout").unlink()
    for local in map(local_file, _worktrees(location)):
        rest, number = _OUR_LINE.subn(b"", files.content_of(local))
        if number and rest:
            files.replace(local.resolve(), rest)
        elif number:
            local.unlink()


def _has_another_rc(root: Path, hooks: Path) -> bool:
    """One that comes through `extends` shows only in the hooks that lefthook has written."""
    if project_has_rc(root):
        return True
    written = (files.content_of(Path(entry.path)) for entry in entries(hooks))
    return any(b"call_lefthook" in hook and _SOURCES.search(hook) and RC.encode() not in hook for hook in written)


def _add_line(root: Path) -> bool:
    """Returns whether the local configuration now has it."""
    local = local_file(root)
    content = files.content_of(local)
    is_closed = local.suffix.startswith(".json") or content.strip().startswith(b"{") or content.strip().endswith(b"...")
    if is_closed or _ANY_RC.search(content):
        return bool(_OUR_LINE.search(content))
    if local.suffix == ".toml":
        files.replace(local.resolve(), f"rc = '{SOURCING}'\n".encode() + content)
    else:
        files.replace(local.resolve(), _with_line(content, _YAML_LINE))
    return True


def _worktrees(location: Location) -> list[Path]:
    listing = Git(location.root).text("worktree", "list", "--porcelain").split("\n")
    roots = [Path(line.removeprefix("worktree ")) for line in listing if line.startswith("worktree ")]
    return [root for root in {location.root, *roots} if git_dir_of(root)]


def _configuration(root: Path, kind: str) -> Path | None:
    paths = (root / f"{name}{kind}.{ending}" for ending in _ENDINGS for name in _NAMES)
    return next(filter(Path.is_file, paths), None)


def _exclude(location: Location, name: str) -> None:
    exclude = location.common_dir / "info/exclude"
    if f"/{name}".encode() not in files.content_of(exclude).splitlines():
        exclude.parent.mkdir(exist_ok=True)
        files.replace(exclude, _with_line(files.content_of(exclude), f"/{name}"))


def _with_line(content: bytes, line: str) -> bytes:
    if content and not content.endswith(b"\n"):
        content += b"\n"
    return content + line.encode() + b"\n"
