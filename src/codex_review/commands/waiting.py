"""Waiting for a round, and finding the result that is the one awaited."""

import itertools
import os
import sys
import time
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import psutil
from msgspec import Struct

from codex_review.approvals import ledger
from codex_review.commands.records import last_archived
from codex_review.errors import ReviewError
from codex_review.git.location import find
from codex_review.model import commands
from codex_review.processes import is_alive
from codex_review.rounds import result
from codex_review.rounds.result import Result
from codex_review.store import lock
from codex_review.store.branch import Store
from codex_review.store.paths import Paths

_ROUNDS = ("plan", "code", "once")
# For a round that was started together with this command, or a little after it.
_GRACE_SECONDS = 1.0
_TICK_SECONDS = 0.01


Watch = Callable[[Paths], AbstractContextManager[None]]


class Awaited(Struct, frozen=True):
    result: Result | None
    # No round was running or starting, so the result is an earlier one.
    is_earlier: bool


def wait(store: Store, single: Store, tell: Callable[[str], None], watch: Watch) -> Awaited:
    """`single` is the store of the branch's single reviews."""
    if store.distrust:
        return Awaited(None, True)
    starting = _starting_rounds(store.paths.location.root)
    earlier = latest_result(store, single)
    try:
        watched = _sit_out([store.paths, single.paths], starting, tell, watch)
    except KeyboardInterrupt:
        raise ReviewError("Stopped waiting. The round goes on.", f"For its result, run: {commands.WAIT}") from None
    latest = latest_result(store, single)
    is_new = latest is not None and (earlier is None or latest.order > earlier.order)
    since = min((*watched, *starting.values()), default=None)
    if since is None or is_new:
        return Awaited(latest, not is_new)
    if latest and latest.order / 1e9 >= since:
        return Awaited(latest, False)
    raise ReviewError(
        "The call that was awaited ended without a result: it was refused, or reached the round limit.",
        "Run that command again in the foreground. It says why.",
    )


def _sit_out(
    places: list[Paths], starting: Collection[psutil.Process], tell: Callable[[str], None], watch: Watch
) -> list[float]:
    """When the round that was seen to run had started, if there was one."""
    if starting:
        tell(f"Waiting for the review (pid {min(process.pid for process in starting)})")
    deadline = time.monotonic() + _GRACE_SECONDS
    while time.monotonic() < deadline or any(map(is_alive, starting)):
        for paths in places:
            holder = lock.running(paths)
            if holder and holder.command not in _ROUNDS:
                deadline = time.monotonic() + _GRACE_SECONDS
            elif holder:
                if not starting:
                    tell(f"Waiting for the review (pid {holder.pid})")
                with watch(paths):
                    while lock.running(paths):
                        time.sleep(5 * _TICK_SECONDS)
                return [holder.since]
        time.sleep(_TICK_SECONDS)
    return []


def _starting_rounds(root: Path) -> dict[psutil.Process, float]:
    """A call that is refused may never hold the lock, so it is looked for among the processes."""
    found = {}
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            words = process.cmdline()[:6]
            calls = [after for name, after in itertools.pairwise(words) if Path(name).stem == "codex-review"]
            if calls and calls[0] in _ROUNDS and process.pid != os.getpid() and _is_in(Path(process.cwd()), root):
                found[process] = _started_at(process)
    return found


def _started_at(process: psutil.Process) -> float:
    if sys.platform != "linux":
        return process.create_time()
    # There it is counted from a boot time that is known only to the second.
    since_boot = process.create_time() - psutil.boot_time()
    return time.time() - time.clock_gettime(time.CLOCK_BOOTTIME) + since_boot


def _is_in(directory: Path, root: Path) -> bool:
    location = find(directory)
    return location is not None and location.root == root


def latest_result(store: Store, single: Store) -> Result | None:
    """Of the branch's cycle and its single reviews."""
    results = []
    cycle = store.load_settled()
    if cycle:
        results.append(result.latest(ledger.with_stored_decisions(store, cycle), store.paths.directory))
    unfinished = single.load_settled()
    if unfinished and unfinished.failure:
        results.append(result.failed(unfinished))
    past = last_archived(store, store.paths.branch, since=cycle.started_at if cycle else "")
    if past and past.cycle.once:
        results.append(result.reviewed(past.cycle, past.directory))
    return max(filter(None, results), key=lambda each: each.order, default=None)
