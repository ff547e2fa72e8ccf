"""The few lines of a prompt that say what the reviewer can run."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from codex_review import platforms
from codex_review.lab.ignored import Ignored
from codex_review.lab.stock import Stock
from codex_review.lab.variables import ENVIRONMENTS
from codex_review.text import some

_RUNTIMES = (
    "python3 python pytest uv node npm pnpm yarn bun deno cargo go java mvn gradle dotnet ruby php cc make sqlite3"
)
_COMMAND = (
    "`lab base|change|both COMMAND` runs a command, or shell text given as one argument or on stdin, in a writable "
    "copy of that side, and `lab reset` undoes your edits there. "
)
_PLAN_COMMAND = "`lab change COMMAND` runs a command in a writable copy of the last commit. "
_COPIES = (
    "Copies have the dependency folders, with their commands on the PATH, and no git history. Your files go in "
    "$TMPDIR. They and the copies last for this round only; build caches stay."
)
_LIMITS = {
    "loopback": "Servers that you start on 127.0.0.1 work within one command. Unix sockets and downloads do not.",
    "offline": (
        "No socket works, so nothing can be downloaded, local servers fail, asyncio can hang, and Node's "
        "child processes can seem to print nothing. Those are this sandbox's faults, not the work's."
    ),
    "none": "There is no sandbox: change nothing outside the lab, and install nothing.",
}
_MACOS_SANDBOX = (
    "No server can start, and nothing can be downloaded. Run tests only through `lab`: in the repository itself, a "
    "hidden file stops tools such as pytest. Those are this sandbox's faults, not the work's."
)
_MACOS_TOOLS = (
    "This is macOS: commands run in zsh, and proofs in bash 3.2, with BSD tools. Give `mktemp` a template in $TMPDIR."
)
_NO_LAB = "There is no lab here: nothing can be written, so most tests cannot run, and the tool runs no proof."


def describe(stock: Stock, ignored: Ignored, kind: str, macos: bool = platforms.MACOS) -> str:
    if kind not in _LIMITS:
        return _NO_LAB
    command = _COMMAND if stock.changes else _PLAN_COMMAND
    limits = _LIMITS[kind]
    if macos:
        limits = f"{limits if kind == 'none' else _MACOS_SANDBOX} {_MACOS_TOOLS}"
    programs = [str(stock.root / name / "bin") for name in ENVIRONMENTS]
    search_path = os.pathsep.join([*programs, *os.get_exec_path()])
    runtimes = ", ".join(name for name in _RUNTIMES.split() if shutil.which(name, path=search_path))
    published = {stock.root / path for path in stock.published_secrets}
    hidden = {path for path in stock.hidden if path.is_relative_to(stock.root)} - published
    facts = {
        "Runtimes": runtimes or "none of the usual",
        "Dependency folders": _named(ignored.dependencies, stock.root) or "none seen",
        "Ignored, so the same on both sides and perhaps stale": _named(ignored.copied, stock.root),
        "Copies lack these, so build any that you need": _named({*ignored.left_out, *hidden}, stock.root),
    }
    listed = " ".join(f"{label}: {text}." for label, text in facts.items() if text)
    return f"{command}{_COPIES}\n{limits}\n{listed}"


def _named(paths: Iterable[Path], root: Path) -> str:
    """Those near the root first."""
    return some([path.relative_to(root).as_posix() for path in sorted(paths, key=lambda path: (len(path.parts), path))])
