"""What moving a submodule brings: its commits, and their diff."""

from collections.abc import Sequence

from codex_review.change import commits
from codex_review.change.diff import Diff, Differ, FilePatch, TooLarge
from codex_review.errors import ReviewError
from codex_review.git.location import Location, git_dir_of
from codex_review.git.objects import SUBMODULE_MODE, Objects
from codex_review.model.changeset import Change, Entry
from codex_review.secrets.masker import Masker
from codex_review.text import file_name

# For all submodules together. A library's new release must not make a change too large to review.
MAX_DIFF_BYTES = 1_000_000

NOT_HERE = "submodule whose commits are not here"
COMMITS_ONLY = "submodule: commits shown, diff not"


def inside_submodules(objects: Objects, masker: Masker, changes: Sequence[Change]) -> Diff:
    """The paths are as seen from the top. A submodule's list of commits stands as its patch."""
    whole = Diff()
    waiting = list(changes)
    while waiting:
        change = waiting.pop(0)
        if commit := _commit(change.new):
            waiting += _add_submodule(whole, objects, masker, change.path, _commit(change.old), commit)
    return whole


def _commit(entry: Entry | None) -> str:
    return entry.id if entry and entry.mode == SUBMODULE_MODE else ""


def _add_submodule(whole: Diff, top: Objects, masker: Masker, path: str, old: str, new: str) -> list[Change]:
    """Returns the changes inside it, which may move submodules of its own."""
    location = _locate(top.location, path)
    objects = Objects(location, top.temporary_path(), []) if location else None
    if objects is None or not objects.git.commit(new):
        whole.listed[path] = NOT_HERE
        return []
    if old and not objects.git.commit(old):  # As in a shallow clone. All of its content is then new.
        old = ""
    whole.patches.append(FilePatch(path, _commit_list(objects, masker, path, old, new)))
    changes = [Change(f"{path}/{c.path}", c.old, c.new) for c in objects.compare(objects.git.tree(old), new)]
    room = MAX_DIFF_BYTES - sum(len(patch.text) for patch in whole.patches)
    try:
        whole.extend(Differ(objects, masker, None).diff(changes, room))
    except (TooLarge, ReviewError):
        whole.listed[path] = COMMITS_ONLY
        return []
    return changes


def _locate(top: Location, path: str) -> Location | None:
    if git_dir := git_dir_of(top.root / path):
        return Location(top.root / path, git_dir)
    # One that is not checked out may have been before, or may be in the main checkout.
    git_dir = top.common_dir / "modules" / path
    return Location(git_dir, git_dir) if (git_dir / "HEAD").is_file() else None


def _commit_list(objects: Objects, masker: Masker, path: str, old: str, new: str) -> str:
    gained = commits.log(objects.git, masker, new, [old])
    lost = commits.log(objects.git, masker, old, [new]) if old else ""
    rows = [f"Submodule {file_name(path)} gains the commits marked >, and loses those marked <:"]
    rows += [f"  > {line}" for line in gained.splitlines()]
    rows += [f"  < {line}" for line in lost.splitlines()]
    return "\n".join(rows) + "\n"
