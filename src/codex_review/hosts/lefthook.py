"""Keeping our lines in a hook that lefthook writes anew at each install.

Lefthook skips a pre-push command for a tag, or for a branch that is not checked out. But it puts the file that its
`rc` setting names at the top of the hook, which gets every ref, in every worktree.
"""

import re
from pathlib import Path

from codex_review.git.location import Location
from codex_review.store import files

RC = "codex-review.rc"
SOURCING = f'"$(git rev-parse --git-common-dir)/{RC}"'

_NAMES = ("lefthook", ".lefthook", ".config/lefthook")
# Lefthook reads the first file that it finds.
_ENDINGS = ("yml", "yaml", "json", "jsonc", "toml")
_OUR_LINE = re.compile(rb"(?m)^rc ?[:=].*" + re.escape(RC.encode()) + rb".*\n?")
_ANY_RC = re.compile(rb"""(?m)^(?:\xef\xbb\xbf)?(?:rc|\s*"rc")\s*[:=]""")


def is_used(location: Location) -> bool:
    return bool(_configuration(location.root, "") or _configuration(location.root, "-local"))


def is_configured(location: Location) -> bool:
    return bool(_OUR_LINE.search(files.content_of(local_file(location))))


def local_file(location: Location) -> Path:
    return _configuration(location.root, "-local") or location.root / "lefthook-local.yml"


def install(location: Location, lines: bytes) -> None:
    """Leaves the configuration alone where it has an `rc` of its own, or a form that takes no further line."""
    files.replace(location.common_dir / RC, b'case "$0" in */pre-push)\n' + lines + b"esac\n")
    local = local_file(location)
    content = files.content_of(local)
    has_rc = _ANY_RC.search(content) or _ANY_RC.search(files.content_of(_configuration(location.root, "")))
    if has_rc or local.suffix.startswith(".json") or content.lstrip().startswith(b"{"):
        return
    if not local.exists():
        _exclude(location, local.name)
    if local.suffix == ".toml":
        files.replace(local.resolve(), f"rc = '{SOURCING}'\n".encode() + content)
    else:
        files.replace(local.resolve(), _with_line(content, f"rc: '{SOURCING}'"))


def remove(location: Location) -> None:
    (location.common_dir / RC).unlink(missing_ok=True)
    if not is_configured(location):
        return
    local = local_file(location)
    if rest := _OUR_LINE.sub(b"", files.content_of(local)):
        files.replace(local.resolve(), rest)
    else:
        local.unlink()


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
