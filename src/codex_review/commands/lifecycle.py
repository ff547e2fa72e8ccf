"""What happens to a cycle between rounds: set, reset, move and stop."""

import re
import time
from contextlib import suppress
from pathlib import Path

from codex_review.approvals import ledger
from codex_review.change.request import value_fault
from codex_review.config import load_config
from codex_review.errors import ReviewError
from codex_review.model import commands, transitions
from codex_review.model.record import COUNTERS, STATE_FIELDS, Cycle
from codex_review.store import files
from codex_review.store.archive import archive, open_cycles_elsewhere
from codex_review.store.branch import Store
from codex_review.store.paths import OWNER, Paths, holds_state
from codex_review.store.reading import Damaged
from codex_review.store.state import unknown_field

_MARKER_SECONDS = 90 * 24 * 3600


def set_field(store: Store, name: str, value: str) -> str:
    """Returns the value as it is stored."""
    if name not in STATE_FIELDS:
        raise unknown_field(name, STATE_FIELDS)
    if name in COUNTERS and not re.fullmatch(r"[0-9]{1,18}", value):
        raise ReviewError(f"{name} is a counter, and {value!r} is not.", "Give a whole number from 0 up.")
    if broken := value_fault(value):
        raise ReviewError(f"The value of {name} {broken}.", "Give another value.")
    store.require_writable()
    store.load_or_blank()  # A damaged record or a bad configuration is refused before anything is created.
    if name == "task_description":
        from codex_review.secrets.masker import Masker

        value = Masker(store.paths.location.root).mask(value)
    with store.writing("state set"):
        cycle = transitions.set_field(store.load_or_blank(), name, int(value) if name in COUNTERS else value)
        ledger.save(store, cycle)
    return value


def reset(store: Store) -> bool:
    store.require_writable()
    if not store.paths.has_state():
        return False
    limit = load_config(store.paths.config).max_iterations
    with store.writing("state reset"):
        cycle = store.load()
        if cycle:
            ledger.save(store, transitions.hand_to(transitions.reset(cycle, limit), store.author_session))
    return cycle is not None


def reset_fully(store: Store) -> Path | None:
    store.require_writable()
    if not store.paths.has_state():
        return None
    with store.writing("state reset --full"):
        return archive_present(store, previous_cycle(store))


def stop(store: Store) -> tuple[Cycle | None, Path | None]:
    """With no cycle it still silences the hooks, since AUTO_REVIEW=true keeps the gate on without one."""
    paths = store.paths
    store.require_writable()
    if not (paths.has_state() or store.author_session):
        return None, None
    with store.writing("stop"):
        cycle = previous_cycle(store)
        if session := driving_session(store, cycle):
            paths.stopped.mkdir(exist_ok=True)
            files.replace(paths.stop_marker(session), paths.branch)
        return cycle, archive_present(store, cycle, None if cycle and cycle.closed else "STOPPED")


def driving_session(store: Store, cycle: Cycle | None) -> str:
    """From a terminal, the author's session to silence is the one that last worked on the cycle."""
    return store.author_session or (cycle.author_session if cycle else "")


def unsilence(store: Store) -> None:
    paths = store.paths
    for marker in paths.stopped.glob("*"):
        with suppress(OSError):
            is_ours = marker == paths.stop_marker(store.author_session) or marker.read_bytes() == paths.branch.encode()
            if is_ours or marker.stat().st_mtime < time.time() - _MARKER_SECONDS:
                marker.unlink()


def move(store: Store, branch: str) -> Cycle:
    paths = store.paths
    store.require_writable()
    if branch == paths.branch:
        raise ReviewError(f"This is already the branch {branch}.", "Name the branch that holds the cycle.")
    source = Store(Paths(paths.location, branch.encode(errors="replace").decode()))
    _movable(store, source)
    with store.writing("state move"), source.writing("state move"):
        cycle = _movable(store, source)
        archive_present(store, store.load())
        target, directory = store.claim(), source.claim()
        for users_file in set(target.iterdir()) - {target / OWNER}:
            files.rename(users_file, directory / files.free_stem(directory, users_file.name, ""))
        files.remove(target)
        # The directory answers to both branches while it is renamed, so a kill loses nothing.
        files.replace(directory / OWNER, f"{branch}\n{paths.branch}\n")
        files.rename(directory, target)
        ledger.save(store, cycle)
    return transitions.assign(cycle, paths.branch)


def _movable(store: Store, source: Store) -> Cycle:
    branch = source.paths.branch
    cycle = source.load() if re.fullmatch(r"[^.\\\0][^\\\0]*", branch) else None
    if cycle is None or cycle.closed:
        others = ", ".join(each.branch for each in open_cycles_elsewhere(store.paths)[:10])
        raise ReviewError(
            f"Branch {branch} has no open cycle.",
            f"These have one: {others}." if others else f"Start one here with `{commands.INIT}`.",
        )
    if (present := store.load()) and not present.closed:
        raise ReviewError(
            f"This branch has an open cycle of its own, for the task '{present.task_description}'.",
            f"Archive it first with `{commands.RESET_FULLY}`.",
        )
    return cycle


def previous_cycle(store: Store) -> Cycle | None:
    """The cycle that is about to be archived. A damaged one is archived all the same."""
    try:
        return store.load()
    except Damaged:
        return None


def archive_present(store: Store, cycle: Cycle | None, final_verdict: str | None = None) -> Path | None:
    """Its approvals and blockers stay in the ledger."""
    if not holds_state(store.paths.home):
        return None
    if cycle:
        ledger.record_cycle(store, cycle, "stopped" if final_verdict == "STOPPED" else "dropped")
    return archive(store.paths, cycle, final_verdict)
