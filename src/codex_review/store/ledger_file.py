"""The ledger on disk. It lies in git's own directory, where `git clean` and `history --prune` do not reach."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from codex_review.errors import ReviewError
from codex_review.model.ledger import FORMAT, Ledger
from codex_review.store import files, records
from codex_review.store.paths import Paths

_PATIENCE_SECONDS = 120


def read_ledger(paths: Paths) -> Ledger:
    try:
        data = paths.ledger.read_bytes()
        if records.is_current(data, paths.ledger, FORMAT):
            return records.from_json(data, Ledger)
        from codex_review.store.migration import upgraded_ledger

        return upgraded_ledger(data)
    except FileNotFoundError:
        return Ledger(FORMAT, is_partial=True)
    except records.SPOILT as error:
        aside = shlex.join(["mv", str(paths.ledger), f"{paths.ledger}.damaged"])
        raise ReviewError(
            f"{paths.ledger} is damaged ({error}), so nothing in it is trusted.",
            f"Move it aside, and it is rebuilt from the cycles in .codex-review/: {aside}",
        ) from None


def write_ledger(paths: Paths, ledger: Ledger) -> None:
    files.replace(paths.ledger, msgspec.json.encode(records.to_json(ledger)), durable=True)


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
