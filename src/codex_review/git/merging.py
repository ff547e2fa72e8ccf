"""Three-way merges that touch neither the index nor the working tree."""

from collections.abc import Mapping

from codex_review.git.blobs import Blobs
from codex_review.git.objects import Entry, Objects

_NOBODY = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "codex-review"), ("EMAIL", "codex-review@localhost"))
}


def merge_file(blobs: Blobs, path: str, ours: Entry, base: Entry, theirs: Entry) -> Entry | None:
    """None where the merge is not clean."""
    sides = (ours, base, theirs)
    if not all(side.mode.startswith("100") for side in sides):
        return None
    mode = theirs.mode if ours.mode == base.mode else ours.mode
    if base.id in (ours.id, theirs.id) or ours.id == theirs.id:
        return Entry(mode, theirs.id if ours.id == base.id else ours.id)
    blobs.fetch(sides)
    files = []
    for side in sides:
        content = blobs.content(side.id)
        if content is None:
            return None
        files.append(blobs.objects.temporary_path())
        files[-1].write_bytes(content)
    git = blobs.objects.git
    if git.maybe("merge-file", "--quiet", *map(str, files)) is None:
        if git.fields("check-attr", "-z", "merge", "--", path)[-1] != "union":
            return None
        files[0].write_bytes(blobs.content(ours.id) or b"")
        if git.maybe("merge-file", "--quiet", "--union", *map(str, files)) is None:
            return None
    return Entry(mode, blobs.add(files[0].read_bytes(), like=ours.id))


def merge_with_renames(
    objects: Objects, ours: str, base: Mapping[str, Entry | None], theirs: Mapping[str, Entry | None]
) -> str | None:
    """The tree `ours` with the change from `base` to `theirs`. None on a conflict, and before git 2.38."""
    git = objects.git.using(**_NOBODY)

    def commit(tree: str, *parent: str) -> str:
        return git.text("commit-tree", "--no-gpg-sign", "-m", "merge", *parent, tree)

    root = commit(objects.write_tree(base))
    sides = [commit(tree, "-p", root) for tree in (ours, objects.write_tree(theirs))]
    # Both small trees lack the other files, which must not look like a renamed folder.
    return git.maybe("-c", "merge.directoryRenames=false", "merge-tree", "--write-tree", *sides)
