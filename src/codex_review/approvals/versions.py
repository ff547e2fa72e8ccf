"""Between git's changes and the form in which a step stores them."""

from collections.abc import Iterable

from codex_review.git.objects import Change, Entry
from codex_review.model.step import Step, real_path, stored_path


def stored_files(changes: Iterable[Change]) -> dict[str, tuple[str, str]]:
    return {stored_path(change.path): (_version(change.old), _version(change.new)) for change in changes}


def changes_of(step: Step) -> list[Change]:
    files = step.files or {}
    return [Change(real_path(path), _entry(before), _entry(after)) for path, (before, after) in files.items()]


def combined(earlier: Iterable[Change], later: Iterable[Change]) -> list[Change]:
    """One change after the other, as one."""
    by_path = {change.path: change for change in earlier}
    for change in later:
        first = by_path.get(change.path, change)
        by_path[change.path] = Change(change.path, first.old, change.new)
    return [change for _, change in sorted(by_path.items()) if change.old != change.new]


def _version(entry: Entry | None) -> str:
    return f"{entry.mode} {entry.id}" if entry else ""


def _entry(version: str) -> Entry | None:
    return Entry(*version.split()) if version else None
