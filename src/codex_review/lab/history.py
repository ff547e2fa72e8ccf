"""A copy's commits. The real ones would show the files that it leaves out, so it has only what `git describe` needs."""

from codex_review.git.command import Git

# In the language of `git fast-import`.
_COMMIT = "commit refs/heads/main\nmark :{mark}\ncommitter Lab <lab@example.com> now\ndata 4\nCopy\n"
_ANNOTATED = "tag {tag}\nfrom :{mark}\ntagger Lab <lab@example.com> now\ndata 0"
_LIGHTWEIGHT = "reset refs/tags/{tag}\nfrom :{mark}"
_MOST_COMMITS = 10_000


def commit_with_tags(copy: Git, original: Git, commit: str) -> None:
    """Commit the copy's index, as far from the nearest tags as `commit` is. All of the commits have that content."""
    # Scripts ask for any tag, an annotated one, or a version.
    distances = _nearest(original, commit, "--tags")
    annotated = _nearest(original, commit) if distances else {}
    if distances:
        distances |= _nearest(original, commit, "--tags", "--match=v[0-9]*") | annotated
    length = max(distances.values(), default=0) + 1
    commits = [_COMMIT.format(mark=mark) for mark in range(1, length + 1)]
    commits[0] += f'M 040000 {copy.text("write-tree")} ""\n'
    tags = []
    for tag, distance in distances.items():
        form = _ANNOTATED if tag in annotated else _LIGHTWEIGHT
        tags.append(form.format(tag=tag, mark=length - distance))
    copy.run("fast-import", "--quiet", "--date-format=now", stdin="\n".join([*commits, *tags, ""]).encode())


def _nearest(git: Git, commit: str, *options: str) -> dict[str, int]:
    """A tag with its distance, if there is one."""
    described = git.maybe("describe", "--long", *options, commit) if commit else None
    if not described:
        return {}
    tag, distance, _ = described.rsplit("-", 2)
    return {tag: min(int(distance), _MOST_COMMITS)}
