"""Versions of files, and changes between them."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Annotated
from urllib.parse import quote, unquote

from msgspec import Meta, Struct

# A file's mode and id before and after, as in "100644 3fa9…>100644 77c2…". An empty side means no file.
_VERSION = r"((100644|100755|120000|160000) ([0-9a-f]{40}|[0-9a-f]{64}))?"
StoredChange = Annotated[str, Meta(pattern=rf"\A{_VERSION}>{_VERSION}\Z")]


class Entry(Struct, frozen=True, array_like=True):
    mode: str
    id: str


class Change(Struct, frozen=True):
    """One path before and after. None means that it does not exist."""

    path: str
    old: Entry | None
    new: Entry | None

    @property
    def kind(self) -> str:
        if self.old is None:
            return "added"
        return "modified" if self.new else "deleted"


class Changeset:
    """Changes as they are stored. A record holds each distinct set once, however often it is named."""

    def __init__(self, stored: dict[str, str]) -> None:
        self.stored = stored

    @classmethod
    def of(cls, changes: Iterable[Change]) -> "Changeset":
        stored = {}
        for change in changes:
            # JSON cannot hold a file name that is not UTF-8.
            name = quote(change.path, safe="/ ", errors="surrogateescape")
            stored[name] = f"{_as_text(change.old)}>{_as_text(change.new)}"
        return cls(stored)

    @cached_property
    def by_path(self) -> dict[str, Change]:
        changes = {}
        for name, versions in self.stored.items():
            path = unquote(name, errors="surrogateescape")
            old, new = versions.split(">")
            changes[path] = Change(path, _as_entry(old), _as_entry(new))
        return changes

    def __iter__(self) -> Iterator[Change]:
        return iter(self.by_path.values())

    def __len__(self) -> int:
        return len(self.stored)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Changeset) and self.stored == other.stored


NO_CHANGES = Changeset({})


def blob_of(entry: Entry | None) -> str:
    """Empty for no file."""
    return entry.id if entry else ""


def combined(earlier: Iterable[Change], later: Iterable[Change]) -> list[Change]:
    """One change after the other, as one."""
    by_path = {change.path: change for change in earlier}
    for change in later:
        first = by_path.get(change.path, change)
        by_path[change.path] = Change(change.path, first.old, change.new)
    return [by_path[path] for path in sorted(by_path) if by_path[path].old != by_path[path].new]


def _as_text(entry: Entry | None) -> str:
    return f"{entry.mode} {entry.id}" if entry else ""


def _as_entry(text: str) -> Entry | None:
    return Entry(*text.split()) if text else None
