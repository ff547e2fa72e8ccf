"""Where a change starts."""

import os
import posixpath
import re
from pathlib import Path

from codex_review.errors import ReviewError
from codex_review.git.command import Git

_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")


def fork_point(git: Git, branch: str) -> str | None:
    """HEAD's merge base with the default branch, or with its upstream when on it."""
    local = [f"refs/heads/{name}" for name in _USUAL_DEFAULTS]
    wanted = ["refs/remotes/*/HEAD", *local, *(f"refs/remotes/origin/{name}" for name in _USUAL_DEFAULTS)]
    refs = _refs(git, *wanted)
    pointers = sorted((ref for ref in refs if ref.endswith("/HEAD")), key=lambda ref: "/origin/" not in ref)
    if pointers:
        remote = refs[pointers[0]]
        name = remote.split("/", 3)[-1]
        refs |= {remote: ""} | ({} if name in _USUAL_DEFAULTS else _refs(git, f"refs/heads/{name}"))
    else:
        present = [n for n in _USUAL_DEFAULTS if {f"refs/heads/{n}", f"refs/remotes/origin/{n}"} & refs.keys()]
        name = present[0] if present else branch
        remote = f"refs/remotes/origin/{name}"
    own = f"refs/heads/{name}"
    if branch == name:
        return git.maybe("merge-base", "HEAD", refs.get(own) or remote)
    here, pushed = (git.maybe("merge-base", "HEAD", ref) if ref in refs else None for ref in (own, remote))
    # The user's unpushed commits on the default branch go out with this branch, so they are part of its change.
    if here and pushed and here != pushed and _moved_by_others(git, pushed, pushed, here):
        return here
    return pushed or here


def _refs(git: Git, *patterns: str) -> dict[str, str]:
    """Existing refs, each with what it points to or tracks."""
    listing = git.text("for-each-ref", "--format=%(refname) %(symref)%(upstream)", *patterns)
    return {line.partition(" ")[0]: line.partition(" ")[2] for line in listing.split("\n") if line}


def named_start(git: Git, name: str) -> str:
    """`--base main` means where this work left main, not wherever main has got to since."""
    commit = git.named_commit(name)
    return git.maybe("merge-base", commit, "HEAD") or commit


def current_base(git: Git, branch: str, start: str, fork: str) -> tuple[str, str]:
    """The tree to compare with, and its name, allowing for other people's commits that came in since."""
    if not start:
        return git.tree(None), "no commit"
    tree = git.maybe("rev-parse", "--quiet", "--verify", f"{start}^{{tree}}")
    if tree is None:
        raise ReviewError(
            f"The commit where this change started, {start[:12]}, no longer exists.",
            "Name another one with `--base REF`.",
        )
    moved = fork_point(git, branch)
    if not moved or moved in (fork, start) or not _moved_by_others(git, fork, start, moved):
        return tree, start[:12]
    merged = start != fork and git.maybe("merge-tree", "--write-tree", start, moved)
    return (merged, f"{start[:12]} merged with {moved[:12]}") if merged else (git.tree(moved), moved[:12])


def _moved_by_others(git: Git, fork: str, start: str, moved: str) -> bool:
    if not (git.is_ancestor(fork, moved) and git.is_ancestor(fork, start)):
        return False
    configured = git.maybe("config", "--get-regexp", r"^(user|author)\.email$") or ""
    emails = [line.partition(" ")[2] for line in configured.splitlines()]
    emails += [os.environ.get(name, "") for name in ("GIT_AUTHOR_EMAIL", "EMAIL")]
    own = {email.lower() for email in emails if email}
    authors = git.text("log", "--format=%ae", f"{fork}..{moved}").lower().split("\n")
    return bool(own) and own.isdisjoint(authors)


def history_since(git: Git, fork: str) -> list[tuple[str, str]]:
    """The commits after `fork` with their trees, oldest first."""
    listing = git.text("log", "--first-parent", "--reverse", "--format=%H %T", f"{fork}..HEAD")
    return [(line.split()[0], line.split()[1]) for line in listing.splitlines()]


def from_root(pathspec: str, root: Path) -> str:
    """Rewrite a pathspec that was typed in the current directory, so that it holds in any other."""
    parts = re.fullmatch(r"(:\([^)]*\)|:[!^/]+:?)?(.*)", pathspec, re.DOTALL)
    assert parts
    magic, pattern = parts[1] or "", parts[2]
    if "/" in magic or "top" in magic:
        return pathspec
    relative = posixpath.normpath(Path(os.path.relpath(Path.cwd() / pattern, root)).as_posix())
    if not pattern or relative.split("/")[0] == "..":
        raise ReviewError(f"--path {pathspec!r} is not inside this repository.", f"Give a path under {root}.")
    return magic + relative
