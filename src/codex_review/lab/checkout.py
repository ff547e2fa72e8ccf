"""Keeping a proof from the checkout's source. A link or a setting that leads back there must fail, not run it."""

from collections.abc import Sequence
from pathlib import Path

from codex_review.git.status import ignored_paths
from codex_review.lab.dependencies import is_dependency_folder
from codex_review.lab.ignored import is_build_output
from codex_review.lab.stock import Stock
from codex_review.sandbox.hidden import around, own_files
from codex_review.sandbox.home import is_looked_up
from codex_review.secrets.places import fits

# Each hidden path slows the sandbox's start.
_MOST_PATHS = 100


def source_of(stock: Stock, hidden: Sequence[Path]) -> list[Path]:
    """As much as can be hidden beside `hidden`: first what has changed, then folders, then files."""
    root = stock.root
    ignored = [root / name for name in ignored_paths(root)]
    installed = [path for path in ignored if is_dependency_folder(path)]
    tools = [path for path in ignored if path.parent == root and not is_build_output(path)]
    needed = {*installed, *tools, *own_files(root), root / ".git"} - {root}
    source = [path for path in around(root, needed) if not is_looked_up(path)]
    changed = {folder for path in stock.changed for folder in (root / path, *(root / path).parents)}
    source.sort(key=lambda path: (path not in changed, not path.is_dir(), path))
    del source[_MOST_PATHS:]
    while source and not fits([*hidden, *source]):
        source.pop()
    return source
