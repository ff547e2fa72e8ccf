"""A copy's commits. The real ones would show the files that it leaves out, so it has only what `git describe` needs."""

import os

from codex_review.git.command import Git

# In the language of `git fast-import`.
_COMMIT = "commit refs/heads/main\nmark :{mark}\ncommitter Lab <lab@example.com> now\ndata 4\nCopy\n"
_TAGS = {
    "tag": "tag {name}\nfrom :{mark}\ntagger Lab <lab@example.com> now\ndata 0",
    "commit": "reset refs/tags/{name}\nfrom :{mark}",
}
_MOST_COMMITS = 5_000
_MOST_TAGS = 50


def commit_with_tags(copy: Git, original: Git, commit: str) -> None:
    """Commit the copy's index, as far from the nearest tags as `commit` is. All of the commits have that content."""
    nearest = _tags_behind(original, commit)[:_MOST_TAGS] if commit else []
    length = max((distance for distance, _, _ in nearest), default=0) + 1
    commits = [_COMMIT.format(mark=mark) for mark in range(1, length + 1)]
    commits[0] += f'M 040000 {copy.text("write-tree")} ""\n'
    tags = [_TAGS[kind].format(name=name, mark=length - distance) for distance, kind, name in nearest]
    copy.run("fast-import", "--quiet", "--date-format=now", stdin=os.fsencode("\n".join([*commits, *tags, ""])))


def _tags_behind(git: Git, commit: str) -> list[tuple[int, str, str]]:
    """Each one's place in the log, its kind and its name, the nearest first."""
    listing = git.text(
        "for-each-ref", "--format=%(objecttype) %(refname:strip=2) %(objectname) %(*objectname)", "refs/tags"
    )
    if not listing:
        return []
    log = git.maybe("rev-list", f"--max-count={_MOST_COMMITS}", commit, "--") or ""
    distances = {name: distance for distance, name in enumerate(log.split())}
    tags = (line.rstrip(" ").split(" ") for line in listing.split("\n"))
    return sorted((distances[ids[-1]], kind, name) for kind, name, *ids in tags if ids[-1] in distances)
