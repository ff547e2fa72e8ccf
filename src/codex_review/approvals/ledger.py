"""Reading the ledger, and recording cycles in it.

A cycle goes into the ledger before its record is written. Until that is written too, the record outranks the ledger.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from codex_review.approvals.branch import Branch
from codex_review.approvals.kept import keep_versions
from codex_review.findings.waivers import with_decisions_in
from codex_review.git.blobs import Blobs
from codex_review.git.objects import private_objects
from codex_review.model import transitions
from codex_review.model.ledger import Ending, Ledger
from codex_review.model.record import Cycle
from codex_review.secrets.masker import Masker
from codex_review.store import archive
from codex_review.store.branch import Store
from codex_review.store.ledger_file import holding_ledger, read_ledger, write_ledger
from codex_review.store.paths import OBJECTS


@contextmanager
def open_branch(
    store: Store, cycle: Cycle | None, name: str | None = None, inside: Path | None = None
) -> Iterator[Branch]:
    """`cycle` is the store's. `name` is the branch to judge, if it is another. `inside` takes temporary objects."""
    paths = store.paths
    ledger, directories = _completed(store, read_ledger(paths))
    if cycle:
        cycle = transitions.assign(cycle, paths.branch)
        ledger = ledger.including(cycle)
        cycle = with_decisions_in(ledger, cycle)
    if name not in (None, paths.branch) and not (cycle and cycle.once):
        cycle = None
    kept = [paths.approved_objects, paths.directory / OBJECTS, *directories]
    with private_objects(paths.location, kept, inside) as objects:
        yield Branch(name or paths.branch, Blobs(objects), ledger, cycle)


def with_stored_decisions(store: Store, cycle: Cycle) -> Cycle:
    if not cycle.findings:
        return cycle
    return with_decisions_in(read_ledger(store.paths).including(cycle), cycle)


def save(store: Store, cycle: Cycle) -> None:
    record_cycle(store, cycle)
    store.save(cycle)


def record_cycle(store: Store, cycle: Cycle, ending: Ending = "") -> None:
    if cycle.scope or cycle.rounds:
        update(store, lambda ledger: ledger.including(transitions.assign(cycle, store.paths.branch), ending))


def update(store: Store, change: Callable[[Ledger], Ledger]) -> None:
    paths = store.paths
    with holding_ledger(paths):
        stored = read_ledger(paths)
        ledger, directories = _completed(store, stored)
        if stored.is_partial and (ledger.approvals or ledger.findings):
            with private_objects(paths.location, [paths.approved_objects, *directories]) as objects:
                masker = Masker(paths.location.root)
                keep_versions(paths, Blobs(objects), masker, ledger.approvals, list(ledger.findings.values()))
        ledger = change(ledger)
        if ledger != stored:
            write_ledger(paths, ledger)


def _completed(store: Store, ledger: Ledger) -> tuple[Ledger, list[Path]]:
    """A ledger that is missing or partial takes in the stored cycles. Also returns where their objects are."""
    if not ledger.is_partial:
        return ledger, []
    ledger = replace(ledger, is_partial=False)
    if store.distrust:
        return ledger, []
    stored = [*reversed(list(archive.archived_cycles(store.paths))), *archive.present_cycles(store.paths)]
    for directory, cycle in sorted(stored, key=lambda pair: pair[1].started_at):
        ending: Ending = ""
        if directory.parent.name == store.paths.archive.name:
            ending = "stopped" if archive.read_summary(directory).final_verdict == "STOPPED" else "dropped"
        ledger = ledger.including(cycle, ending)
    approvals = sorted(ledger.approvals, key=lambda approval: approval.order)
    return replace(ledger, approvals=approvals), [directory / OBJECTS for directory, _ in stored]
