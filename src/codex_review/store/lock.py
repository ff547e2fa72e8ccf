"""One writer per branch, and what it tells the others about itself."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import msgspec
from msgspec import Struct, field

from codex_review.errors import ReviewError
from codex_review.model import commands
from codex_review.model.finding import Phase
from codex_review.model.record import Failure
from codex_review.store import files
from codex_review.store.paths import Paths

# Long enough to outlast a reader's probe, short enough to be a refusal and not a queue.
_PATIENCE_SECONDS = 0.1


class Holder(Struct):
    command: str
    pid: int = field(default_factory=os.getpid)
    since: float = field(default_factory=time.time)
    # Each reviewer process with its start time.
    reviewers: list[tuple[int, float]] = []
    phase: Phase | None = None
    attempt: str = ""
    title: str = ""
    activity: str = ""

    def failure(self) -> Failure | None:
        """What became of this holder's round, if it died without recording one."""
        if not self.phase:
            return None
        cause = "The round was killed before it had a verdict. No iteration was spent."
        return Failure(self.phase, cause, f"Run the same `codex-review {self.command}` command again.")


class Hold:
    """The lock, while it is held."""

    def __init__(self, paths: Paths, command: str, abandoned: Holder | None) -> None:
        self.abandoned = abandoned
        self._paths = paths
        self._holder = Holder(command)
        self._guard = threading.Lock()

    def announce(self, phase: Phase | None = None, attempt: str = "", title: str = "") -> None:
        self._holder.phase, self._holder.attempt, self._holder.title = phase, attempt, title
        self._publish()

    def adopt(self, pid: int) -> None:
        """Name a reviewer process, so that the next writer can end it if this one is killed."""
        from codex_review.processes import start_time

        self._holder.reviewers.append((pid, start_time(pid)))
        self._publish()

    def report(self, activity: str) -> None:
        self._holder.activity = activity
        with suppress(OSError):  # Only the live view depends on it.
            self._publish()

    def _publish(self) -> None:
        with self._guard:
            files.replace(self._paths.run / "holder.json", msgspec.json.encode(self._holder))


@contextmanager
def hold(paths: Paths, command: str, before_release: Callable[[], None]) -> Iterator[Hold]:
    from filelock import FileLock, Timeout

    from codex_review.store import scratch

    lock = FileLock(paths.run / "lock")
    try:
        lock.acquire(timeout=_PATIENCE_SECONDS, poll_interval=0.01)
    except Timeout:
        raise _busy(paths) from None
    try:
        abandoned = last_holder(paths)
        _end_reviewers(abandoned)
        scratch.clear(paths)
        yield Hold(paths, command, abandoned)
    finally:
        with suppress(OSError):  # The next writer tries again.
            (paths.run / "holder.json").unlink(missing_ok=True)
            scratch.clear(paths)
            before_release()
        lock.release()


def last_holder(paths: Paths) -> Holder | None:
    """The writer that is at work, or the one that was killed at it."""
    return files.read_json(paths.run / "holder.json", Holder)


def running(paths: Paths) -> Holder | None:
    holder = last_holder(paths)
    if holder is None:
        return None
    from filelock import FileLock, Timeout

    # The lock is the proof of life. A process id means nothing from inside a sandbox.
    try:
        with FileLock(paths.run / "lock", blocking=False):
            return None
    except Timeout:
        return holder
    except OSError:
        return None


def end_orphans(paths: Paths) -> None:
    """End the reviewers of a killed holder of another lock."""
    holder = last_holder(paths)
    if not running(paths):
        _end_reviewers(holder)


def _end_reviewers(abandoned: Holder | None) -> None:
    for pid, started in abandoned.reviewers if abandoned else ():
        from codex_review.processes import end_if_same

        end_if_same(pid, started)


def _busy(paths: Paths) -> ReviewError:
    holder = last_holder(paths)
    who = "another codex-review command"
    if holder:
        who = f"`codex-review {holder.command}` (pid {holder.pid}, for {time.time() - holder.since:.0f} s)"
    wait = f"Run `{commands.WAIT}` for its result"
    cancel = f" To cancel it instead, the user can run `kill {holder.pid}`." if holder else ""
    return ReviewError(f"Branch {paths.branch} is busy: it is held by {who}.", f"{wait}, then try again.{cancel}")
