"""The notes under `refs/notes/codex-review`. Each is a set of lines, so that any two merge."""

import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct

from codex_review.git.command import Git
from codex_review.git.objects import read_objects
from codex_review.git.remotes import connected

REF = "refs/notes/codex-review"

_IDENTITY = ("GIT_AUTHOR_", "GIT_COMMITTER_")


class Incoming(Struct, frozen=True):
    # A temporary ref with a remote's notes. None where it has none, or where fetching them has failed.
    ref: str | None = None
    has_failed: bool = False


def listed(git: Git, ref: str = REF) -> list[tuple[str, str]]:
    """Each note's commit and blob. The commit need not be in this clone."""
    rows = map(str.split, git.text("notes", "--ref", ref, "list").splitlines())
    return [(commit, blob) for blob, commit in rows]


def add_line(git: Git, commit: str, line: bytes) -> None:
    blob = git.maybe("notes", "--ref", REF, "list", commit)
    lines = read_objects(git, [blob])[blob].content.splitlines() if blob else []
    if line not in lines:
        note = git.text("hash-object", "-w", "--stdin", stdin=b"\n".join(sorted([*lines, line])) + b"\n")
        _as_user(git).run("notes", "--ref", REF, "add", "--force", "-C", note, commit)


def merge(git: Git, other: str) -> None:
    _as_user(git).run("notes", "--ref", REF, "merge", "--quiet", "--strategy=cat_sort_uniq", other)


@contextmanager
def fetched(git: Git, remote: str | None) -> Iterator[Incoming]:
    if remote is None:
        yield Incoming()
        return
    git, ref = connected(git), f"{REF}-incoming-{os.getpid()}"
    options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc", "--refmap=")
    if git.maybe("fetch", *options, "--", remote, f"+{REF}:{ref}") is None:
        yield Incoming(has_failed=git.maybe("ls-remote", "--", remote, REF) != "")
        return
    try:
        yield Incoming(ref)
    finally:
        git.run("update-ref", "-d", ref)


def commands_to_merge(remote: str) -> str:
    """What `fetched` and `merge` do, for a user whose remote asks for a password."""
    fetch = shlex.join(["git", "fetch", remote, f"+{REF}:{REF}-remote"])
    return f"{fetch} && git notes --ref {REF} merge -s cat_sort_uniq {REF}-remote"


def _as_user(git: Git) -> Git:
    return git.using(**{name: value for name, value in os.environ.items() if name.startswith(_IDENTITY)})
