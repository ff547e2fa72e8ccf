"""Files that count as content but get no diff: secrets, denied files, binaries, lock files and generated files."""

import posixpath
import re
from collections.abc import Collection

from codex_review.change.content import is_binary
from codex_review.git.objects import Objects
from codex_review.secrets.files import is_secret_file

SECRET = "may hold secrets"
DENIED = "your settings deny reading it"
BINARY = "binary"
GENERATED = "generated"
LOCK = "lock file"

_LOCK_NAME = re.compile(
    r"(cargo|yarn|bun|deno|uv|poetry|pdm|pixi|pipfile|composer|gemfile|gems|podfile|pubspec|mix|rebar|flake|renv|conan"
    r"|paket|gopkg|glide|chart|shard|berksfile|brewfile|devbox|buf|stack\.yaml|module\.bazel|requirements(-dev)?)\.lock"
    r"|(package-lock|packages[-.]lock|npm-shrinkwrap)\.json|pnpm-lock\.yaml|conda-lock\.yml|bun\.lockb"
    r"|(settings-|buildscript-)?gradle\.lockfile|go(\.work)?\.sum|(package|cartfile)\.resolved"
    r"|pylock(\.[^.]+)?\.toml|\.terraform\.lock\.hcl|cabal\.project\.freeze"
)
_MINIFIED_LINE_BYTES = 250


def why_listed(path: str, start: bytes, is_marked: bool = False) -> str:
    """Why a file with this start gets no diff, or "" if it gets one. `is_marked`: `marked_generated` names it."""
    name = posixpath.basename(path).lower()
    if is_secret_file(path, start):
        return SECRET
    if _LOCK_NAME.fullmatch(name):
        return LOCK
    if is_binary(path, start):
        return BINARY
    if is_marked or _looks_generated(name, start):
        return GENERATED
    return ""


def _looks_generated(name: str, start: bytes) -> bool:
    """A name that tools give their output counts only with content to match."""
    if re.fullmatch(r".+\.min\.([cm]?js|css)", name):
        return len(start) > _MINIFIED_LINE_BYTES * max(start.count(b"\n"), 1)
    if re.fullmatch(r".+\.([cm]?js|css|ts)\.map", name):
        return bool(re.match(rb'\s*\{\s*"(version|file|sources|names|mappings)"\s*:', start))
    if re.fullmatch(r".+(_pb2(_grpc)?\.pyi?|\.pb(\.gw)?\.(go|cc|h))", name):
        return bool(re.search(rb"(?i)generated (by|code)", start[:2000]))
    return False


def marked_generated(objects: Objects, base: str, paths: Collection[str]) -> set[str]:
    """The paths that have `linguist-generated` in the base, so that a change cannot give it to its own files."""
    marks = objects.attribute("linguist-generated", base, paths)
    return {path for path, value in marks.items() if value in ("set", "true")}
