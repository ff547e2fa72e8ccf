"""One run of a proof, on a fresh copy of one side."""

import os
import re
import time
from pathlib import Path
from typing import IO

from msgspec.structs import replace

from codex_review.errors import ReviewError, explain
from codex_review.lab import variables
from codex_review.lab.copy import make_copy
from codex_review.lab.script import CANNOT_START, shell, with_paths_in
from codex_review.lab.stock import Side, Stock
from codex_review.model.proof import Run
from codex_review.sandbox.process import raise_if_interrupted
from codex_review.sandbox.workspace import Sandbox, Workspace
from codex_review.store.files import remove
from codex_review.text import one_line, some

MAX_OUTPUT_BYTES = 32 * 1024 * 1024
NEEDS_SCRATCH = "it needs the reviewer's own scratch files"
_KEPT_START = 1000
_KEPT_END = 3000
# Far more is masked than is kept, so that no secret is cut before it is recognised.
_MASKED_BYTES = 64 * 1024
_SCRIPT = "proof.sh"
# The exit code comes as a line of output, so that a sandbox that fails cannot pass for a proof that fails.
_WRAPPER = """\
cd "$LAB_COPY" || exit
PATH=$LAB_PATH:$PATH
"$1" -n "$2" > "$3" 2>&1 || { echo "ended: syntax"; exit; }
"$1" "$2" >> "$3" 2>&1 < /dev/null
echo "ended: $?"
"""
# Codex gives these to the commands with which the reviewer tried the proof.
_PLAIN_TERMINAL = {"NO_COLOR": "1", "TERM": "dumb", "LC_ALL": "C.UTF-8", "PAGER": "cat", "GIT_PAGER": "cat"}
# Node's own stack frames would crowd out what the proof saw.
_NODE_FRAME = re.compile(r"(?m)^ +at (?:[^\n(]*\()?node:[^\n]*\n")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
# Where a later command hides the 127 that goes with it.
_NOT_FOUND = re.compile(rf"(?m)^{re.escape(_SCRIPT)}: (?:line )?\d+: (.+): (?:command )?not found$")
# Python's and Node's words for a program that the reviewer wrote in its own $TMPDIR, and not in the script.
_NO_SUCH_PROGRAM = re.compile(r"(can't open file|Cannot find module) '\$TMPDIR/")
# The words of shells, Python, Node, pytest and make for a program, folder or module that is not there.
_MISSING = re.compile(
    r"""(?:sh: 0: cannot open|can't cd to|can't open file|Cannot find module|No module named) ['"]?([^\s'":]+)"""
    r"|(?:\b(?:cd|bash|sh)|proof\.sh: line \d+): ([^\s:]+): No such file"
    r"|ERROR: (?:file or directory )?not found: (\S+)|No rule to make target '([^']+)'\."
)


def not_run(obstacle: str) -> Run:
    return Run("not run", obstacle=obstacle)


def missing_from(script: str, run: Run) -> str:
    """A file or module that the script itself names, and that this failed run could not find."""
    if run.outcome != "failed":
        return ""
    names = (next(filter(None, groups)) for groups in _MISSING.findall(run.output))
    named = (name for name in names if re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", script))
    return next(named, "")


def run_proof(script: str, stock: Stock, side: Side, sandbox: Sandbox, workspace: Workspace, seconds: int) -> Run:
    """The workspace's scratch directory is the proofs' own, where the reviewer cannot write."""
    scratch = workspace.scratch
    try:
        _empty(scratch)
        lacking = make_copy(stock, side, scratch / side)
        text = with_paths_in(scratch / side, script.replace("\r\n", "\n"), stock.root)
        (scratch / _SCRIPT).write_bytes(text.encode(errors="replace"))
    except (ReviewError, OSError) as error:
        raise_if_interrupted()
        return not_run(f"its copy could not be made: {_for_people(explain(error).cause, workspace, side)}")
    # Opened before the script starts, which could put a link to any file in its place.
    with (scratch / "output").open("w+b") as output:
        code, obstacle = _execute(side, sandbox, workspace, output, seconds)
        printed = _excerpt(output, workspace, side)
    if obstacle:
        return Run("not run", output=printed, obstacle=obstacle)
    if missing := _NOT_FOUND.search(printed):
        return Run("not run", code, printed, f"the command {one_line(missing[1], 80)} was not found")
    if code == 0:
        return Run("passed", code, printed)
    if _NO_SUCH_PROGRAM.search(printed):
        return Run("not run", code, printed, NEEDS_SCRATCH)
    if code in (CANNOT_START, 127):
        return Run("not run", code, printed, f"one of its commands could not be started (exit {code})")
    if lacking:
        printed += f"\n(Not on this machine, so missing from this copy: {some(lacking)})"
    return Run("failed", code, printed.lstrip("\n"))


def _empty(scratch: Path) -> None:
    scratch.mkdir(mode=0o700, exist_ok=True)
    scratch.chmod(0o700)
    for path in scratch.iterdir():
        if path.name != variables.BUILDS:
            remove(path)


def _execute(
    side: Side, sandbox: Sandbox, workspace: Workspace, output: IO[bytes], seconds: int
) -> tuple[int | None, str]:
    """The script's exit code, or else why it has none."""
    scratch = workspace.scratch
    environment = os.environ | workspace.variables
    workspace = replace(workspace, variables=variables.for_scratch(scratch))
    # These are set inside the sandbox: the copy's programs must not be on the PATH of the one that starts it.
    inside = variables.for_copy(workspace.root, scratch, side, environment) | _PLAIN_TERMINAL
    # Codex adds its own `rg` to the PATH, which the wrapper keeps.
    inside["LAB_PATH"] = inside.pop("PATH")
    argv = ["env", *(f"{name}={value}" for name, value in inside.items())]
    argv += ["/bin/sh", "-c", _WRAPPER, "sh", shell(), str(scratch / _SCRIPT), str(scratch / "output")]
    deadline = time.monotonic() + seconds
    said = b""
    try:
        with sandbox.start(argv, workspace.root, workspace, 2 * seconds) as process:
            process.send(b"", last=True)
            for line in process.lines():
                said = said[-100:] + line
                if _size(output) > MAX_OUTPUT_BYTES:
                    return None, f"it printed more than {MAX_OUTPUT_BYTES // 2**20} MiB"
                if time.monotonic() > deadline:
                    return None, f"it timed out after {seconds} s (CODEX_PROOF_TIMEOUT)"
    except ReviewError as error:
        raise_if_interrupted()
        return None, f"it could not be started: {_for_people(error.cause, workspace, side)}"
    ended = re.search(rb"ended: (\d+|syntax)\n", said)
    if not ended:
        reason = _for_people(process.stderr, workspace, side) or f"exit {process.exit_code}"
        return None, f"it was stopped before its end: {one_line(reason)}"
    if ended[1] == b"syntax":
        return None, "it has a syntax error, as a shell script"
    return int(ended[1]), ""


def _size(output: IO[bytes]) -> int:
    return os.fstat(output.fileno()).st_size


def _excerpt(output: IO[bytes], workspace: Workspace, side: Side) -> str:
    """The start and the end of what was printed."""
    data = output.read(_MASKED_BYTES)
    if _size(output) > 2 * _MASKED_BYTES:
        output.seek(-_MASKED_BYTES, os.SEEK_END)
        data += b"\n"
    data += output.read(_MASKED_BYTES)
    text = _for_people(data.decode(errors="replace"), workspace, side).rstrip()
    if len(text) <= _KEPT_START + _KEPT_END:
        return text
    return f"{text[:_KEPT_START]}\n[…]\n{text[-_KEPT_END:]}"


def _for_people(text: str, workspace: Workspace, side: Side) -> str:
    """Without secrets, and without the lab's paths, which are gone by the time anyone reads it."""
    scratch = workspace.scratch
    text = workspace.mask(_NODE_FRAME.sub("", _COLOUR.sub("", text)))
    names = {
        f"{scratch / side}/": "",
        f"{scratch / side}": ".",
        f"{scratch / 'tmp'}": "$TMPDIR",
        f"{scratch}/": "",
        f"{workspace.root}/": "",
    }
    for path, name in names.items():
        text = text.replace(path, name)
    return text
