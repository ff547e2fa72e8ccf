"""What the user's own Claude Code settings say about their connection, and about what may not be read."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field

from codex_review import platforms
from codex_review.errors import ReviewError
from codex_review.git import location
from codex_review.secrets.places import folders_named
from codex_review.text import decode

# How Claude Code reaches its model. `--restricted` would drop these with the rest.
_CONNECTION = (
    *("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "proxyAuthHelper"),
    *("forceLoginMethod", "forceLoginOrgUUID", "model", "modelOverrides"),
)

PROJECT_FILES = (".claude/settings.json", ".claude/settings.local.json")


def home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude").absolute()


def policy_files() -> list[Path]:
    """An administrator's settings."""
    folder = platforms.claude_policy_folder()
    return [folder / "managed-settings.json", *sorted(folder.glob("managed-settings.d/*.json"))]


class Connection(Struct):
    settings: dict[str, Any]
    variables: dict[str, str]


def read_connection() -> Connection:
    """Only from the user's own file: the repository's could send the code elsewhere."""
    path = home() / "settings.json"
    try:
        settings = msgspec.json.decode(_read(path), type=dict[str, Any])
        variables = msgspec.convert(settings.get("env") or {}, dict[str, Any])
    except msgspec.MsgspecError as error:
        # Without its gateway, Claude Code would send the code to another endpoint.
        raise ReviewError(f"{path} cannot be read: {error}.", "Correct it, then run the same command again.") from None
    kept = {key: settings[key] for key in _CONNECTION if key in settings}
    return Connection(kept, {name: _as_text(value) for name, value in variables.items()})


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    return msgspec.json.encode(value).decode()


class _Permissions(Struct):
    deny: list[str] = []


class _Filesystem(Struct, rename="camel"):
    deny_read: list[str] = []
    allow_read: list[str] = []


class _Sandbox(Struct):
    filesystem: _Filesystem = field(default_factory=_Filesystem)


class _Denials(Struct):
    permissions: _Permissions = field(default_factory=_Permissions)
    sandbox: _Sandbox = field(default_factory=_Sandbox)


class Denial(Struct, frozen=True):
    # A path or a glob.
    pattern: Path
    # What the same file allows again inside it.
    allowed: tuple[Path, ...] = ()


def configured_folders(root: Path) -> set[str]:
    """The folders of the repository that have settings of their own."""
    return {folder for checkout in location.checkouts(root) for folder in folders_named(".claude", checkout)}


def denials(root: Path, folders: Collection[str], contents: Mapping[str, bytes] | None = None) -> Iterator[Denial]:
    """What Claude may not read if it was started here, in the root, in one of its `folders`, or above it.

    Nothing tells which it was, so all count. `contents` are taken in place of the project's files of those names.
    """
    replaced = {root / name: content for name, content in (contents or {}).items()}
    inside = {root, *(root / folder for folder in folders)}
    inside.update(path.parents[1] for path in replaced)
    if Path.cwd().is_relative_to(root):
        inside.add(Path.cwd())
    above = [folder for folder in root.parents if folder != Path.home() and os.path.isdir(folder / ".claude")]
    # A worktree lacks the untracked settings of its main checkout.
    checkouts = location.checkouts(root)
    sources = {start: [checkout / start.relative_to(root) for checkout in checkouts] for start in inside}
    sources |= {start: [start] for start in above}
    for start, places in sources.items():
        for path in (home() / "settings.json", *policy_files()):
            yield from _denials_in(path, None, path.parent, start)
        for path in (place / name for place in places for name in PROJECT_FILES):
            yield from _denials_in(path, replaced.get(path), start, start)


def settings_in(path: Path, content: bytes | None = None) -> dict[str, Any]:
    """Nothing for a file that cannot be parsed, which Claude Code ignores too."""
    try:
        return msgspec.json.decode(_read(path) if content is None else decode(content, str(path)), type=dict[str, Any])
    except (msgspec.MsgspecError, ReviewError, OSError):
        return {}


def _denials_in(path: Path, content: bytes | None, anchor: Path, start: Path) -> Iterator[Denial]:
    try:
        settings = msgspec.convert(settings_in(path, content), _Denials)
    except msgspec.MsgspecError:
        return
    for rule in settings.permissions.deny:
        if read := re.fullmatch(r"Read\((.+)\)", rule.strip()):
            yield Denial(_rule_path(read[1], anchor, start))
    filesystem = settings.sandbox.filesystem
    allowed = tuple(_sandbox_path(place, anchor).resolve() for place in filesystem.allow_read)
    for place in filesystem.deny_read:
        yield Denial(_sandbox_path(place, anchor), allowed)


def _sandbox_path(place: str, anchor: Path) -> Path:
    return anchor / os.path.expanduser(re.sub("^//", "/", place))


def _rule_path(pattern: str, anchor: Path, root: Path) -> Path:
    if pattern.startswith("//"):
        return Path(pattern[1:])
    if pattern.startswith("~/"):
        return Path.home() / pattern[2:]
    if pattern.startswith("/"):
        return Path(os.path.normpath(anchor / pattern[1:]))
    # As in .gitignore, a bare name matches at any depth.
    if not pattern.startswith("../") and "/" not in pattern.removeprefix("./").removesuffix("/**").rstrip("/"):
        return root / "**" / pattern
    return Path(os.path.normpath(root / pattern))


def _read(path: Path) -> str:
    if not os.path.isfile(path):
        return "{}"
    return decode(path.read_bytes(), str(path)).strip() or "{}"
