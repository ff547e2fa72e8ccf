"""The ledger on disk. It lies in git's own directory, where `git clean` and `history --prune` do not reach."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from codex_review.errors import ReviewError
from codex_review.model.ledger import FORMAT, Ledger
from codex_review.store import files
from codex_review.store.paths import Paths
from codex_review.store.reading import format_of

_PATIENCE_SECONDS = 120


def read_ledger(paths: Paths) -> Ledger | None:
    """None where none has been written."""
    try:
        data = paths.ledger.read_bytes()
        format_of(data, paths.ledger, FORMAT)
        return msgspec.json.decode(data, type=Ledger)
    except FileNotFoundError:
        return None
    except (msgspec.MsgspecError, ValueError, RecursionError) as error:
        aside = shlex.join(["mv", str(paths.ledger), f"{paths.ledger}.damaged"])
        raise ReviewError(
            f"{paths.ledger} is damaged ({error}), so nothing in it is trusted.",
            f"Move it aside, and it is rebuilt from the cycles in .codex-review/: {aside}",
        ) from None


def write_ledger(paths: Paths, ledger: Ledger) -> None:
    files.replace(paths.ledger, msgspec.json.encode(ledger), durable=True)


@contextmanager
def holding_ledger(paths: Paths) -> Iterator[None]:
    """All branches share it, each for the moment of one write."""
    from filelock import FileLock, Timeout

    paths.ledger.parent.mkdir(exist_ok=True)
    try:
        with FileLock(paths.ledger.with_name("lock"), timeout=_PATIENCE_SECONDS):
            yield
    except Timeout:
        raise ReviewError(
            f"Another codex-review command has held {paths.ledger} for {_PATIENCE_SECONDS} seconds.",
            "Let it finish or end it, then run the same command again.",
        ) from None
