"""Keeping a proof from the checkout's source. A link or a setting that leads back there must fail, not run it."""

from itertools import filterfalse
from pathlib import Path

from msgspec.structs import replace

from codex_review.file_kinds import is_build_output
from codex_review.git.location import checkouts, git_dir_of
from codex_review.lab.ignored import Ignored
from codex_review.lab.stock import Stock
from codex_review.sandbox.hidden import around, own_files
from codex_review.sandbox.home import is_looked_up
from codex_review.secrets.places import fits

# Each hidden path slows the sandbox's start.
_MOST_PATHS = 100


def source_of(stock: Stock, ignored: Ignored) -> list[Path]:
    """As much as can be hidden beside what already is: first what has changed, then folders, then files."""
    # A bare repository has no checkout of its own.
    roots = [root for root in checkouts(stock.root) if git_dir_of(root)]
    needed = own_files(stock.root)
    for root in roots:
        installed = ignored if root == stock.root else Ignored(replace(stock, root=root))
        # Any ignored path at the root may be a toolchain.
        tools = [path for path in installed.paths if path.parent == root and not is_build_output(path)]
        needed |= {*installed.dependencies, *tools, root / ".git"}
    source: list[Path] = []
    for root in roots:
        # A worktree may lie in the main checkout.
        source += filterfalse(is_looked_up, around(root, (needed | set(roots)) - {root}))
    changed = {folder for root in roots for path in stock.changed for folder in (root / path, *(root / path).parents)}
    source.sort(key=lambda path: (path not in changed, not path.is_dir(), path))
    del source[_MOST_PATHS:]
    while source and not fits([*stock.hidden, *source]):
        source.pop()
    return source
