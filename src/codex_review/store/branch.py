"""One branch's cycle on disk."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from codex_review.config import load_config
from codex_review.errors import ReviewError
from codex_review.model import transitions
from codex_review.model.record import Cycle, now
from codex_review.store import files, lock, records
from codex_review.store.mirror import write_mirror
from codex_review.store.paths import OWNER, RECORD, Paths, owners
from codex_review.store.reading import read_cycle
from codex_review.store.trust import distrust, tracked_files


def refuse_reviewer() -> None:
    if os.environ.get("CODEX_REVIEWER") == "1":
        raise ReviewError(
            "This command writes, and CODEX_REVIEWER=1 says that a reviewer is calling it.",
            "A reviewer only reads the work and gives its answer.",
        )


class Store:
    def __init__(self, paths: Paths, author_session: str = "") -> None:
        """`author_session` is that of the agent that is calling, if one is."""
        self.paths = paths
        self.author_session = author_session

    @cached_property
    def tracked(self) -> list[str]:
        return tracked_files(self.paths)

    @cached_property
    def distrust(self) -> ReviewError | None:
        return distrust(self.paths, self.tracked)

    def load(self) -> Cycle | None:
        return None if self.distrust else read_cycle(self.paths.directory)

    def load_or_blank(self) -> Cycle:
        return self.load() or transitions.blank(load_config(self.paths.config).max_iterations, now())

    def load_settled(self) -> Cycle | None:
        """The cycle as the next writer will see it, if a round was killed since the last one."""
        killed = None if self.distrust or lock.running(self.paths) else lock.last_holder(self.paths)
        cycle = self.load()
        return after_kill(cycle, killed) if cycle and killed else cycle

    def require_trusted(self) -> None:
        if self.distrust:
            raise self.distrust

    def require_writable(self) -> None:
        refuse_reviewer()
        self.require_trusted()

    @contextmanager
    def writing(self, command: str) -> Iterator[lock.Hold]:
        """Hold the branch, having cleared up after a writer that was killed."""
        self.require_writable()
        missing = [each for each in (self.paths.run, self.paths.run.parent, self.paths.root) if not each.exists()]
        self.paths.run.mkdir(parents=True, exist_ok=True)
        with lock.hold(self.paths, command, lambda: self._remove_if_unused(missing)) as hold:
            self._make_root()
            self.paths.location.note_main_checkout()
            if self.paths.directory == self.paths.staged:
                self.promote_staged()
            files.remove(self.paths.staged)
            lock.end_orphans(Paths(self.paths.location, self.paths.branch, once=not self.paths.once))
            if hold.abandoned:
                self._repair(hold.abandoned)
            hold.announce()
            yield hold

    def claim(self) -> Path:
        """Make the branch's directory, marked as its own."""
        self._make_root()
        while True:
            home, mark = self.paths.home, f"{self.paths.branch}\n"
            home.mkdir(parents=True, exist_ok=True)
            # Creation is exclusive, so of two branches that want one name, one gets it.
            with suppress(FileExistsError), (home / OWNER).open("xb") as marker:
                marker.write(mark.encode())
            if owners(home) == [self.paths.branch]:
                return home
            if self.paths.home == home:  # The mark is empty, or was left by a `move` that was killed.
                files.replace(home / OWNER, mark)

    def save(self, cycle: Cycle, directory: Path | None = None) -> None:
        """Replacing the record is the only commit point."""
        directory = directory or self.claim()
        cycle = transitions.assign(cycle, self.paths.branch)
        files.replace(directory / RECORD, files.as_json(records.to_json(cycle)), durable=True)
        # The change is made, so it must not be reported as failed. The next writer repairs these.
        with suppress(OSError):
            write_mirror(directory, cycle)

    def stage(self) -> Path:
        """A directory in which to prepare the next cycle."""
        self.paths.staged.mkdir()
        files.replace(self.paths.staged / OWNER, f"{self.paths.branch}\n")
        return self.paths.staged

    def promote_staged(self) -> None:
        home = self.paths.home
        if not home.exists():
            files.rename(self.paths.staged, home)
            return
        # The directory held no cycle, but it may hold the user's files. What the record needs goes in
        # before it, and what follows from it goes in after.
        self.claim()
        order = {RECORD: 1, "state.json": 2, "STATUS.md": 2}
        for path in sorted(self.paths.staged.iterdir(), key=lambda path: order.get(path.name, 0)):
            files.rename(path, home / path.name)
        self.paths.staged.rmdir()

    def _repair(self, killed: lock.Holder) -> None:
        try:
            cycle = self.load()
        except ReviewError:
            return  # The command itself reports that, or archives it.
        if cycle:
            self.save(after_kill(cycle, killed))

    def _remove_if_unused(self, made: list[Path]) -> None:
        """A refused command changes nothing, also where it had to make a place for its lock."""
        own_files = {self.paths.run: "lock", self.paths.root: ".gitignore"}
        for directory in made:
            if set(os.listdir(directory)) - {own_files.get(directory)} or self.paths.directory.exists():
                return
            for path in directory.iterdir():
                path.unlink()
            directory.rmdir()

    def _make_root(self) -> None:
        self.paths.root.mkdir(exist_ok=True)
        ignore = self.paths.root / ".gitignore"
        rules = ignore.read_bytes() if ignore.exists() else b""
        if b"*" not in rules.split():
            ignore.write_bytes(b"*\n" + rules)


def after_kill(cycle: Cycle, killed: lock.Holder) -> Cycle:
    """A round that died before its commit counts as a failed one."""
    failure = killed.failure()
    if failure and cycle.last_attempt != killed.attempt:
        return transitions.fail(cycle, killed.attempt, failure, now())
    return cycle
