"""Keeping a proof from the checkout's source. A link or a setting that leads back there must fail, not run it."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from codex_review.git.location import checkouts, git_dir_of
from codex_review.git.status import ignored_paths
from codex_review.lab.ignored import Ignored, is_build_output
from codex_review.lab.stock import Stock
from codex_review.sandbox.hidden import around, own_files
from codex_review.sandbox.home import is_looked_up
from codex_review.secrets.places import fits

# Each hidden path slows the sandbox's start.
_MOST_PATHS = 100


def source_of(stock: Stock, hidden: Sequence[Path]) -> list[Path]:
    """As much as can be hidden beside `hidden`: first what has changed, then folders, then files."""
    # A bare repository has no checkout of its own.
    roots = [root for root in checkouts(stock.root) if git_dir_of(root)]
    needed = own_files(stock.root).union(*(_installed_in(replace(stock, root=root)) for root in roots)) - set(roots)
    # A worktree may lie in the main checkout.
    source = [path for root in roots for path in around(root, needed | set(roots) - {root}) if not is_looked_up(path)]
    changed = {folder for root in roots for path in stock.changed for folder in (root / path, *(root / path).parents)}
    source.sort(key=lambda path: (path not in changed, not path.is_dir(), path))
    del source[_MOST_PATHS:]
    while source and not fits([*hidden, *source]):
        source.pop()
    return source


def _installed_in(stock: Stock) -> set[Path]:
    """Also any other ignored path at the root, which may be a toolchain."""
    root = stock.root
    ignored = (root / name for name in ignored_paths(root))
    tools = [path for path in ignored if path.parent == root and not is_build_output(path)]
    return {*Ignored(stock).dependencies, *tools, root / ".git"}
