"""The reviewer's `lab` command. It runs inside the sandbox."""

import fcntl
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from codex_review.errors import ReviewError
from codex_review.lab import stock, variables
from codex_review.lab.copy import make_copy
from codex_review.lab.script import CANNOT_START, FAILURE_FILE, shell, with_paths_in
from codex_review.lab.stock import SIDES, Side, Stock
from codex_review.store.files import remove
from codex_review.text import some

_USAGE = """\
usage: lab base|change|both COMMAND [ARGUMENT...]   run it in a writable copy of that side
       lab base|change|both 'SCRIPT'                the same for shell text, which can also come on stdin
       lab reset                                    undo all edits to the copies"""
_SIDES = {"base": SIDES[:1], "change": SIDES[1:], "both": SIDES}


def main(stock_file: Path, scratch: Path, builds: Path, words: list[str]) -> int:
    if words == ["reset"]:
        for side in SIDES:
            _ready_mark(scratch, side).unlink(missing_ok=True)
        return 0
    if not words or words[0] not in _SIDES:
        print(_USAGE, file=sys.stderr)
        return 2
    if not stock_file.exists():
        print("lab: there is no work under review yet.", file=sys.stderr)
        return CANNOT_START
    return _run_on(_SIDES[words[0]], words[1:], stock.load(stock_file), scratch, builds)


def _run_on(sides: tuple[Side, ...], command: list[str], source: Stock, scratch: Path, builds: Path) -> int:
    if command[:1] == ["--"]:
        command = command[1:]
    given = None
    if not command:
        command = [os.fsdecode(sys.stdin.buffer.read())]
    elif len(sides) > 1 and not sys.stdin.isatty():
        given = sys.stdin.buffer.read()
    if len(command) == 1:
        command = [shell(), "-c", *command]
    for side in sides:
        _ensure_copy(source, side, scratch)
    for side in sides:
        if len(sides) > 1:
            print(f"=== {side}", flush=True)
        code = _run(command, given, source.root, scratch / side, builds)
        if len(sides) > 1:
            print(f"=== {side}: exit {code}", flush=True)
    return code


def _ensure_copy(source: Stock, side: Side, scratch: Path) -> None:
    with _one_at_a_time(scratch):
        if _ready_mark(scratch, side).exists() and (scratch / side).is_dir():
            return
        remove(scratch / side)
        lacking = make_copy(source, side, scratch / side)
        _ready_mark(scratch, side).touch()
    if lacking:
        print(f"lab: the {side} lacks {some(lacking)}", file=sys.stderr)


@contextmanager
def _one_at_a_time(scratch: Path) -> Iterator[None]:
    """A reviewer may start several commands at once."""
    with (scratch / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _ready_mark(scratch: Path, side: Side) -> Path:
    return scratch / f"{side}.ready"


def _run(command: list[str], given: bytes | None, root: Path, copy: Path, builds: Path) -> int:
    directory = copy
    for top in (root, *(copy.with_name(side) for side in SIDES)):
        if Path.cwd().is_relative_to(top):
            directory = copy / Path.cwd().relative_to(top)
    with _one_at_a_time(copy.parent):
        env = os.environ | variables.for_copy(root, copy, builds, os.environ) | {"PWD": str(directory)}
    argv = [with_paths_in(copy, word, root) for word in command]
    try:
        code = subprocess.run(argv, cwd=directory, env=env, input=given).returncode
    except OSError as error:
        print(f"lab: {error.filename}: {error.strerror}", file=sys.stderr)
        return 127
    if code < 0:  # As a shell reports a signal.
        return 128 - code
    return code


if __name__ == "__main__":
    try:
        sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3]), sys.argv[4:]))
    except (ReviewError, OSError) as error:
        print(f"lab: the copy could not be made. {error}", file=sys.stderr)
        Path(sys.argv[2], FAILURE_FILE).write_text(str(error), errors="replace")
        sys.exit(CANNOT_START)
