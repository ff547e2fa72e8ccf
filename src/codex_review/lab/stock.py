"""What a copy is made from. It is written down once, and read by whoever first needs a copy."""

import pickle
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from msgspec import Struct

from codex_review.git.objects import Objects
from codex_review.model.changeset import Change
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


def stock_of(objects: Objects, base: str, changes: Iterable[Change]) -> Stock:
    """`objects` must stay for as long as copies are made."""
    directory = objects.directory / "objects"
    return Stock(objects.location.root, directory, base, list(changes), lfs_stores=objects.lfs_stores)


def save(stock: Stock, file: Path) -> None:
    # File names need not be UTF-8, which JSON asks for.
    files.replace(file, pickle.dumps(stock))


def load(file: Path) -> Stock:
    """Only the lab command reads the file, inside the sandbox, where it cannot be written."""
    stock: Stock = pickle.loads(file.read_bytes())
    return stock
