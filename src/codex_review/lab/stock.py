"""What a copy is made from. It is written down once, and read by whoever first needs a copy."""

import pickle
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from msgspec import Struct

from codex_review.git.objects import Objects
from codex_review.model.changeset import Change, Entry
from codex_review.store import files

Side = Literal["base", "change"]
SIDES: tuple[Side, ...] = ("base", "change")


class Stock(Struct):
    root: Path
    # A git object directory that can read the base and the changed files.
    objects: Path
    base: str
    changes: list[Change]
    # What the sandbox keeps from the reviewer. A copy must not show it either.
    hidden: list[Path] = []
    lfs_stores: list[Path] = []
    # The exception: the files of secrets that the published base tracks, by path. Their values are masked.
    published_secrets: dict[str, Entry] = {}
    # The commit that each side has its version from, for `git describe`.
    commits: dict[Side, str] = {}

    @property
    def changed(self) -> set[str]:
        return {change.path for change in self.changes}


def stock_of(objects: Objects, base: str, changes: Iterable[Change], head: str | None = None) -> Stock:
    """`base` is a commit, or empty before the first one. `objects` must stay for as long as copies are made."""
    return Stock(
        objects.location.root,
        objects.directory / "objects",
        objects.tree(base),
        list(changes),
        lfs_stores=objects.lfs_stores,
        commits={"base": base, "change": head or base},
    )


def save(stock: Stock, file: Path) -> None:
    # File names need not be UTF-8, which JSON asks for.
    files.replace(file, pickle.dumps(stock))


def load(file: Path) -> Stock:
    """Only the lab command reads the file, inside the sandbox, where it cannot be written."""
    stock: Stock = pickle.loads(file.read_bytes())
    return stock
