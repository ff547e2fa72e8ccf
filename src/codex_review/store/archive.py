"""Past cycles, and finding the ones that judged given content without opening them all."""

import os
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from codex_review.errors import ReviewError
from codex_review.model.record import Cycle, now
from codex_review.store import files
from codex_review.store.paths import Paths
from codex_review.store.reading import read_cycle

SUMMARY = "summary.json"


class Summary(msgspec.Struct):
    branch: str = ""
    task_description: str = ""
    session_id: str = ""
    plan_iterations: int = 0
    code_iterations: int = 0
    total_iterations: int = 0
    final_verdict: str = ""
    archived_at: str = ""


def archive(paths: Paths, cycle: Cycle | None, final_verdict: str | None = None) -> Path:
    """Move the branch's directory to the archive with one rename. `cycle` is None for a damaged one."""
    directory = paths.home
    summary = summarise(cycle, directory) if cycle else Summary(final_verdict="DAMAGED")
    summary.branch, summary.archived_at = paths.branch, now()
    summary.final_verdict = final_verdict or summary.final_verdict
    files.replace(directory / SUMMARY, files.as_json(summary))
    paths.archive.mkdir(exist_ok=True)
    while True:
        stamp = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        target = paths.archive / files.free_stem(paths.archive, stamp, "")
        if cycle and not cycle.once:
            _index(paths, cycle, target.name)
        try:
            directory.rename(target)
        except OSError:
            if target.exists():  # Another branch took the name just now.
                continue
            raise
        (target / "STATUS.md").unlink(missing_ok=True)
        return target


def summarise(cycle: Cycle, directory: Path) -> Summary:
    # There is one note for each round, also for those that the shell plugin ran.
    plan, code = (len(list(directory.glob(f"notes/{phase}-review-*.md"))) for phase in ("plan", "code"))
    verdict = "APPROVED" if cycle.closed else cycle.last_review_status
    return Summary("", cycle.task_description, cycle.session_id, plan, code, plan + code, verdict)


def _index(paths: Paths, cycle: Cycle, name: str) -> None:
    """One line: the directory, then the branch, trees and commits by which it can be looked up."""
    keys = {key for each in cycle.rounds if each.extent for key in (each.extent.tree, each.extent.head) if key}
    if cycle.approvals:
        keys.add(f"refs/heads/{paths.branch}")
    if keys:
        with paths.verdict_index.open("ab") as index:
            # The line break comes first, so that a line cut short by a full disk spoils no other.
            index.write(f"\n{name} {' '.join(sorted(keys))}".encode())


def archived(paths: Paths) -> list[str]:
    """The names of the archived cycles, newest first."""
    names = sorted(_folders(paths.archive), key=lambda name: (name.partition(".")[0], len(name), name))
    return names[::-1]


def read_summary(directory: Path) -> Summary:
    return files.read_json(directory / SUMMARY, Summary, strict=False) or Summary()


def branch_directories(paths: Paths) -> list[Path]:
    return [paths.root / name for name in sorted(_folders(paths.root)) if name != paths.archive.name]


def _folders(directory: Path) -> list[str]:
    if not directory.is_dir():
        return []
    with os.scandir(directory) as entries:
        return [each.name for each in entries if each.is_dir(follow_symlinks=False) and each.name[0] != "."]


def open_cycles_elsewhere(paths: Paths) -> list[Cycle]:
    """Most recently started first."""
    found = [cycle for directory, cycle in cycles_about(paths, ()) if directory != paths.home and not cycle.closed]
    return sorted(found, key=lambda cycle: cycle.started_at, reverse=True)


def cycles_about(paths: Paths, keys: Collection[str], most: int = 20) -> Iterator[tuple[Path, Cycle]]:
    """Every branch's present cycle, and the newest archived ones that are indexed under each key."""
    directories = dict.fromkeys(branch_directories(paths))
    lines = paths.verdict_index.read_bytes().split(b"\n") if keys and paths.verdict_index.exists() else []
    quota = dict.fromkeys(keys, most)
    for line in reversed(lines):
        name, *indexed = line.decode(errors="replace").split(" ")
        for key in indexed:
            if quota.get(key) and name.replace(".", "").isalnum():
                quota[key] -= 1
                directories[paths.archive / name] = None
    for directory in directories:
        # A damaged or newer record vouches for nothing.
        with suppress(ReviewError):
            if (cycle := read_cycle(directory)) and not cycle.once:
                yield directory, cycle
