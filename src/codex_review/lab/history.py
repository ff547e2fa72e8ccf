"""A copy's commits. The real ones would show the files that it leaves out, so it has only what `git describe` needs."""

from codex_review.git.command import Git

_SIGNATURE = "Lab <lab@example.com> now"
_MOST_COMMITS = 10_000


def commit_with_tag(copy: Git, original: Git, commit: str) -> None:
    """Commit the copy's index, as far from the nearest tag as `commit` is. All of the commits have that content."""
    described = original.maybe("describe", "--tags", "--long", commit) if commit else None
    header = f"commit refs/heads/main\ncommitter {_SIGNATURE}\ndata 4\nCopy\n"
    stream = f'{header}M 040000 {copy.text("write-tree")} ""\n\n'
    if described:
        tag, distance, _ = described.rsplit("-", 2)
        stream += f"tag {tag}\nfrom refs/heads/main\ntagger {_SIGNATURE}\ndata 0\n"
        stream += f"{header}\n" * min(int(distance), _MOST_COMMITS)
    copy.run("fast-import", "--quiet", "--date-format=now", stdin=stream.encode())
