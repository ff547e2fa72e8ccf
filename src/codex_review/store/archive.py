"""Past cycles, and the other branches' present ones."""

import os
import time
from collections.abc import Iterable, Iterator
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
    summary.branch, summary.archived_at = paths.branch, now().at
    summary.final_verdict = final_verdict or summary.final_verdict
    files.replace(directory / SUMMARY, files.as_json(summary))
    paths.archive.mkdir(exist_ok=True)
    while True:
        stamp = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        target = paths.archive / files.free_stem(paths.archive, stamp, "")
        try:
            files.rename(directory, target)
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


def archived(paths: Paths) -> list[str]:
    """The names of the archived cycles, newest first."""
    found = {name for root in paths.roots for name in _folders(root / paths.archive.name)}
    names = sorted(found, key=lambda name: (name.partition(".")[0], len(name), name))
    return names[::-1]


def read_summary(directory: Path) -> Summary:
    return files.read_json(directory / SUMMARY, Summary, strict=False) or Summary()


def branch_directories(paths: Paths) -> list[Path]:
    return [root / name for root in paths.roots for name in sorted(_folders(root)) if name != paths.archive.name]


def _folders(directory: Path) -> list[str]:
    if not directory.is_dir():
        return []
    with os.scandir(directory) as entries:
        return [each.name for each in entries if each.is_dir(follow_symlinks=False) and each.name[0] != "."]


def open_cycles_elsewhere(paths: Paths) -> list[Cycle]:
    """Most recently started first."""
    found = [cycle for directory, cycle in present_cycles(paths) if directory != paths.home and not cycle.closed]
    return sorted(found, key=lambda cycle: cycle.started_at, reverse=True)


def present_cycles(paths: Paths) -> Iterator[tuple[Path, Cycle]]:
    """Each branch's cycle."""
    return _readable(branch_directories(paths))


def archived_cycles(paths: Paths) -> Iterator[tuple[Path, Cycle]]:
    return _readable(map(paths.archived, archived(paths)))


def _readable(directories: Iterable[Path]) -> Iterator[tuple[Path, Cycle]]:
    for directory in directories:
        with suppress(ReviewError):
            if cycle := read_cycle(directory):
                yield directory, cycle
