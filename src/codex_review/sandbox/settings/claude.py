"""What the user's own Claude Code settings say about their connection, and about what may not be read."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field

from codex_review.errors import ReviewError
from codex_review.git import location
from codex_review.text import decode

# How Claude Code reaches its model. `--restricted` would drop these with the rest.
_CONNECTION = (
    *("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "proxyAuthHelper"),
    *("forceLoginMethod", "forceLoginOrgUUID", "model", "modelOverrides"),
)

SHARED_FILE = ".claude/settings.json"


def home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude").absolute()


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


class _Sandbox(Struct):
    filesystem: _Filesystem = field(default_factory=_Filesystem)


class _Denials(Struct):
    permissions: _Permissions = field(default_factory=_Permissions)
    sandbox: _Sandbox = field(default_factory=_Sandbox)


def denied(root: Path, shared: bytes | None = None) -> Iterator[Path]:
    """The paths and globs that the user's settings and the project's keep Claude from reading.

    `shared` is content to take in place of the project's `SHARED_FILE`.
    """
    sources = {home() / "settings.json": home()}
    for checkout in location.checkouts(root):
        sources[checkout / SHARED_FILE] = root
        sources[checkout / ".claude/settings.local.json"] = root
    for path, anchor in sources.items():
        try:
            text = decode(shared, str(path)) if shared and path == root / SHARED_FILE else _read(path)
            denials = msgspec.json.decode(text, type=_Denials)
        except (msgspec.MsgspecError, ReviewError, OSError):
            continue  # Claude Code ignores such a file too.
        for rule in denials.permissions.deny:
            if read := re.fullmatch(r"Read\((.+)\)", rule.strip()):
                yield _rule_path(read[1], anchor, root)
        for place in denials.sandbox.filesystem.deny_read:
            yield anchor / os.path.expanduser(re.sub("^//", "/", place))


def _rule_path(pattern: str, anchor: Path, root: Path) -> Path:
    if pattern.startswith("//"):
        return Path(pattern[1:])
    if pattern.startswith("~/"):
        return Path.home() / pattern[2:]
    if pattern.startswith("/"):
        return anchor / pattern[1:]
    # As in .gitignore, a bare name matches at any depth.
    if "/" not in pattern.removeprefix("./").removesuffix("/**").rstrip("/"):
        return root / "**" / pattern
    return root / pattern


def _read(path: Path) -> str:
    if not os.path.isfile(path):
        return "{}"
    return decode(path.read_bytes(), str(path)).strip() or "{}"
