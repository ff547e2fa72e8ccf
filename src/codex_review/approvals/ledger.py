"""Reading the ledger, and recording cycles in it.

A cycle's entry is written before its record. Until that is written too, the record outranks the entry.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from codex_review.approvals.backfill import backfill, needs_backfill
from codex_review.approvals.branch import Branch
from codex_review.git.blobs import Blobs
from codex_review.git.objects import private_objects
from codex_review.model import transitions
from codex_review.model.ledger import Ending, Entry, Ledger, entry_of
from codex_review.model.record import Cycle
from codex_review.store import archive
from codex_review.store.branch import Store
from codex_review.store.ledger_file import holding_ledger, read_ledger, write_ledger
from codex_review.store.paths import OBJECTS

Stored = list[tuple[Path, Cycle]]


@contextmanager
def open_branch(
    store: Store,
    cycle: Cycle | None,
    name: str | None = None,
    inside: Path | None = None,
) -> Iterator[Branch]:
    """`cycle` is the store's. `name` is the branch to judge, if it is another. `inside` takes temporary objects."""
    paths = store.paths
    directories = [paths.approved_objects, paths.directory / OBJECTS]
    ledger = read_ledger(paths)
    if ledger is None:
        stored = _stored_cycles(store)
        ledger = _gathered(store, stored, keep=False)
        directories += [directory / OBJECTS for directory, each in stored if each.approvals]
    if cycle:
        (cycle,) = _completed(store, [(paths.directory, transitions.assign(cycle, paths.branch))], keep=False)
        cycle = _with_decisions(cycle, ledger)
        ledger = ledger.including(entry_of(cycle))
    if name not in (None, paths.branch) and not (cycle and cycle.once):
        cycle = None
    with private_objects(paths.location, directories, inside) as objects:
        yield Branch(name or paths.branch, objects, ledger, cycle)


def with_stored_decisions(store: Store, cycle: Cycle) -> Cycle:
    """With the waivers that the user gave or took back from another branch, or after it was archived."""
    ledger = read_ledger(store.paths) if cycle.findings else None
    return _with_decisions(cycle, ledger) if ledger else cycle


def _with_decisions(cycle: Cycle, ledger: Ledger) -> Cycle:
    if not cycle.findings:
        return cycle
    return transitions.follow_decisions(cycle, {key: known.finding for key, known in ledger.findings().items()})


def save(store: Store, cycle: Cycle, directory: Path | None = None) -> None:
    store.save(record_cycle(store, cycle), directory)


def record_cycle(store: Store, cycle: Cycle, ending: Ending = "") -> Cycle:
    (cycle,) = _completed(store, [(store.paths.directory, transitions.assign(cycle, store.paths.branch))], keep=True)
    entry = entry_of(cycle, ending)
    if entry.start is not None or entry.steps or entry.findings or entry.subject:
        record(store, entry)
    return cycle


def record(store: Store, *entries: Entry) -> None:
    with holding_ledger(store.paths):
        ledger = read_ledger(store.paths)
        if ledger and all(ledger.entries.get(entry.id) == entry for entry in entries):
            return
        ledger = ledger or _gathered(store, _stored_cycles(store), keep=True)
        write_ledger(store.paths, ledger.including(*entries))


def _stored_cycles(store: Store) -> Stored:
    if store.distrust:
        return []
    stored = [*[*archive.archived_cycles(store.paths)][::-1], *archive.present_cycles(store.paths)]
    return sorted(stored, key=lambda pair: pair[1].started_at)


def _gathered(store: Store, stored: Stored, keep: bool) -> Ledger:
    """The ledger of a repository that has none yet: its cycles are of format 1, or the ledger was removed."""
    entries = []
    for (directory, _), cycle in zip(stored, _completed(store, stored, keep), strict=True):
        ending: Ending = ""
        if directory.parent.name == store.paths.archive.name:
            ending = "stopped" if archive.read_summary(directory).final_verdict == "STOPPED" else "dropped"
        entries.append(entry_of(cycle, ending))
    return Ledger().including(*entries)


def _completed(store: Store, stored: Stored, keep: bool) -> list[Cycle]:
    """With `keep`, the versions that their steps name are copied to where the ledger is."""
    cycles = [cycle for _, cycle in stored]
    if not any(map(needs_backfill, cycles)):
        return cycles
    with _blobs_of(store, stored) as blobs:
        cycles = backfill(cycles, blobs)
        if keep:
            from codex_review.approvals.kept import keep_versions
            from codex_review.secrets.masker import Masker

            steps = [step for cycle in reversed(cycles) for step in cycle.approvals]
            keep_versions(store.paths, blobs, steps, Masker(store.paths.location.root))
    return cycles


@contextmanager
def _blobs_of(store: Store, stored: Stored) -> Iterator[Blobs]:
    directories = [directory / OBJECTS for directory, cycle in stored if needs_backfill(cycle)]
    with private_objects(store.paths.location, directories) as objects:
        yield Blobs(objects)
