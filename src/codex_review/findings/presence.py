"""Whether a change has the work in which a finding was seen."""

from codex_review.findings import lines
from codex_review.findings.locate import locate
from codex_review.git.tree import Tree, edits_in
from codex_review.model.changeset import Change, Changeset, blob_of
from codex_review.model.finding import Sighting


def is_restored(sighting: Sighting, tree: Tree) -> bool:
    """Whether the change has the files that may hold the defect exactly as they were."""
    for change in sighting.files:
        present = tree.changes.get(change.path)
        if present is None or blob_of(present.new) != blob_of(change.new):
            return False
    return bool(sighting.files)


def has_code(sighting: Sighting, tree: Tree) -> bool:
    """Whether a change adds the lines that a finding cites, or else has most of the work that it is about."""
    if is_restored(sighting, tree):
        return True
    anchor = sighting.anchor
    if anchor is None:
        return has_most(sighting.files, tree)
    if not _may_add(anchor.code, tree):
        return False
    place = locate([anchor], tree)[anchor]
    if place.state != "same" or place.line is None:
        return False
    return tree.adds(place.file, range(place.line, place.line + len(anchor.lines)))


def has_settled_code(sighting: Sighting, tree: Tree) -> bool:
    """For a fixed or waived finding. A long history has many, so only work in much the same files is read."""
    shared = sighting.files.by_path.keys() & tree.changes.keys()
    return bool(sighting.anchor or 2 * len(shared) > len(sighting.files)) and has_code(sighting, tree)


def has_any_of(sighting: Sighting, tree: Tree) -> bool:
    """Whether some of the work that a finding is about is in its files, published or not."""
    present = [Change(change.path, change.old, tree.entry(change.path)) for change in sighting.files]
    if any(blob_of(now.new) == blob_of(then.new) for now, then in zip(present, sighting.files, strict=True)):
        return True
    return not edits_in(tree.blobs, present).isdisjoint(edits_in(tree.blobs, sighting.files))


def _may_add(code: str, tree: Tree) -> bool:
    """It spares most old findings a diff."""
    part = lines.telling_part(code).encode()
    spread = code.count("\n")
    tree.blobs.fetch(change.new for change in tree.changes.values())
    for path, change in tree.changes.items():
        content = tree.blobs.content(blob_of(change.new))
        if content is None:
            return True
        if part in content:
            numbers = (number for number, line in enumerate(content.split(b"\n"), 1) if part in line)
            if any(tree.adds(path, range(number - spread, number + spread + 1)) for number in numbers):
                return True
    return False


def has_most(changes: Changeset, tree: Tree) -> bool:
    """More than half, so that an import which two branches add does not make them the same work."""
    edits = edits_in(tree.blobs, changes)
    return 2 * len(edits & tree.edits) > len(edits)
