"""Commits, and the versions of files that they hold."""

from collections.abc import Collection, Iterable

from msgspec import Struct

from codex_review.git.command import Git

FILE_MODES = ("100644", "100755")


class Commit(Struct):
    id: str
    subject: str
    # The blob that it gave each path that it changed. Empty for a deletion.
    blobs: dict[str, str]


def commits_between(git: Git, start: str, head: str) -> list[Commit]:
    """Newest first. An empty `start` means from the first commit."""
    return _log(git, f"{start}..{head}" if start else head)


def own_changes(git: Git, start: str, head: str) -> list[Commit]:
    """Without links and submodules. A merge has what none of its parents had."""
    return _log(git, "--diff-merges=combined", f"{start}..{head}" if start else head, only_files=True)


def first_parent_commits(git: Git, commit: str, most: int) -> list[Commit]:
    """The commit, then its ancestors. A merge has what it brought in."""
    return _log(git, "--first-parent", "--diff-merges=first-parent", f"--max-count={most}", commit)


def _log(git: Git, *selection: str, paths: Collection[str] = (), only_files: bool = False) -> list[Commit]:
    options = ("-z", "--raw", "--root", "--no-abbrev", "--no-renames", "--no-relative", "--format=%H %s")
    fields = iter(git.fields("--literal-pathspecs", "log", *options, *selection, "--", *paths))
    commits: list[Commit] = []
    for field in fields:
        if field.lstrip("\n").startswith(":"):
            # There is a colon, a mode and an id for each parent.
            path, mode, blob = next(fields), field.split()[field.count(":")], field.split()[-2]
            if mode in FILE_MODES or not only_files:
                commits[-1].blobs[path] = blob if blob.strip("0") else ""
        elif field:
            name, _, subject = field.partition(" ")
            commits.append(Commit(name, subject, {}))
    return commits


def first_parent_trees(git: Git, commit: str, most: int) -> list[list[str]]:
    """The commit with its tree, then each ancestor with its own."""
    listing = git.text("log", "--first-parent", f"--max-count={most}", "--format=%H %T", commit, "--")
    return [line.split() for line in listing.splitlines()]


def recent_subjects(git: Git, most: int) -> list[str]:
    return (git.maybe("log", f"-{most}", "--format=%h %s") or "").splitlines()


def ancestry(git: Git, tips: Iterable[str], without: Iterable[str] = ()) -> list[str]:
    """The commits that `tips` reach and `without` do not. A commit comes before its parents."""
    names = [*tips, *(f"^{each}" for each in without)]
    return git.text("rev-list", "--topo-order", "--stdin", stdin="".join(f"{n}\n" for n in names).encode()).split()


def versions_written(git: Git, older: str, newer: str, paths: Collection[str]) -> set[str]:
    """The ids of the versions that these files have had since `older`."""
    if not newer or older == newer:
        return set()
    commits = _log(git, "--full-history", f"{older}..{newer}" if older else newer, paths=paths)
    return {blob for commit in commits for blob in commit.blobs.values()}
