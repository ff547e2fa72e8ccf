"""One run of a proof or of the project's check, on a fresh copy of one side."""

import os
import re
import time
from collections.abc import Sequence
from typing import IO

from msgspec import Struct
from msgspec.structs import replace

from codex_review.errors import ReviewError, explain
from codex_review.lab import variables
from codex_review.lab.copy import NEW_VERSION, make_copy
from codex_review.lab.edits import DoesNotApply, Editor
from codex_review.lab.ignored import Ignored
from codex_review.lab.script import shell, with_paths_in
from codex_review.lab.stock import Side, Stock
from codex_review.model.finding import Edit
from codex_review.model.proof import Run
from codex_review.sandbox.process import raise_if_interrupted
from codex_review.sandbox.workspace import Sandbox, Workspace
from codex_review.store.files import remove
from codex_review.text import one_line, some

MAX_OUTPUT_BYTES = 32 * 1024 * 1024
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
# Codex gives these to the reviewer's own commands.
_PLAIN_TERMINAL = {"NO_COLOR": "1", "TERM": "dumb", "LC_ALL": "C.UTF-8", "PAGER": "cat", "GIT_PAGER": "cat"}
# Node's own stack frames would crowd out what the proof saw, and Java repeats the option that the lab gives it.
_NOISE = re.compile(r"(?m)^(?: +at (?:[^\n(]*\()?node:|Picked up JAVA_TOOL_OPTIONS: )[^\n]*\n")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
# Every run has its copy at one path, because compilers put that into the key of a cached build.
_COPY = "copy"


class Limit(Struct, frozen=True):
    seconds: int
    # The setting that raises it.
    setting: str


def not_run(obstacle: str) -> Run:
    return Run("not run", obstacle=obstacle)


class Trial:
    """The workspace's scratch directory is the trials' own, where the reviewer cannot write."""

    def __init__(self, stock: Stock, ignored: Ignored, sandbox: Sandbox, workspace: Workspace, limit: Limit) -> None:
        self._stock = stock
        self._ignored = ignored
        self._sandbox = sandbox
        self._workspace = workspace
        self._limit = limit
        self._scratch = workspace.scratch
        self._copy = workspace.scratch / _COPY
        # Whether the copy lacked a file that the change is about.
        self.lacks_work = False
        # The edits as they were applied.
        self.edits: list[Edit] = []

    def run(self, script: str, side: Side, edits: Sequence[Edit] = ()) -> Run:
        if not self._sandbox.can_prove:
            return not_run(self._sandbox.obstacle or "there is no sandbox to run it in")
        try:
            remove(self._scratch)
            self._scratch.mkdir(mode=0o700)
            lacking = make_copy(self._stock, side, self._copy, self._ignored)
            self._edit(edits)
            text = with_paths_in(self._copy, script.replace("\r\n", "\n"), self._stock.root)
            (self._scratch / _SCRIPT).write_bytes(text.encode(errors="replace"))
        except DoesNotApply as reason:
            return not_run(f"the edits do not apply: {reason}")
        except (ReviewError, OSError) as error:
            raise_if_interrupted()
            return not_run(f"its copy could not be made: {self._for_people(explain(error).cause)}")
        # Opened before the script starts, which could put a link to any file in its place.
        with (self._scratch / "output").open("w+b") as output:
            code, obstacle = self._execute(output)
            printed = self._excerpt(output)
        if obstacle:
            return Run("not run", output=printed, obstacle=obstacle)
        self.lacks_work = not self._stock.changed.isdisjoint(name.removeprefix(NEW_VERSION) for name in lacking)
        lacked = self._workspace.mask(f"the copy lacks {some(lacking)}") if lacking else ""
        return Run("failed" if code else "passed", code, printed, lacked)

    def _edit(self, edits: Sequence[Edit]) -> None:
        editor = Editor(self._copy, self._workspace.mask)
        self.edits = editor.apply(edits, context=1)
        editor.write()

    def _execute(self, output: IO[bytes]) -> tuple[int | None, str]:
        """The script's exit code, or else why it has none."""
        scratch, builds, seconds = self._scratch, self._workspace.builds, self._limit.seconds
        assert builds
        environment = os.environ | self._workspace.variables
        workspace = replace(self._workspace, variables=variables.for_scratch(scratch, builds))
        # These are set inside the sandbox: the copy's programs must not be on the PATH of the one that starts it.
        inside = variables.for_copy(workspace.root, self._copy, builds, environment) | _PLAIN_TERMINAL
        # Codex adds its own `rg` to the PATH, which the wrapper keeps.
        inside["LAB_PATH"] = inside.pop("PATH")
        argv = ["env", *(f"{name}={value}" for name, value in inside.items())]
        argv += ["/bin/sh", "-c", _WRAPPER, "sh", shell(), str(scratch / _SCRIPT), str(scratch / "output")]
        deadline = time.monotonic() + seconds
        said = b""
        try:
            with self._sandbox.start(argv, workspace.root, workspace, 2 * seconds) as process:
                process.send(b"", last=True)
                for line in process.lines():
                    said = said[-100:] + line
                    if _size(output) > MAX_OUTPUT_BYTES:
                        return None, f"it printed more than {MAX_OUTPUT_BYTES // 2**20} MiB"
                    if time.monotonic() > deadline:
                        return None, f"it timed out after {seconds} s ({self._limit.setting})"
        except ReviewError as error:
            raise_if_interrupted()
            return None, f"it could not be started: {self._for_people(error.cause)}"
        ended = re.search(rb"ended: (\d+|syntax)\n", said)
        if not ended:
            reason = self._for_people(process.stderr) or f"exit {process.exit_code}"
            return None, f"it was stopped before its end: {one_line(reason)}"
        if ended[1] == b"syntax":
            return None, "it has a syntax error, as a shell script"
        return int(ended[1]), ""

    def _excerpt(self, output: IO[bytes]) -> str:
        """The start and the end of what was printed."""
        data = output.read(_MASKED_BYTES)
        if _size(output) > 2 * _MASKED_BYTES:
            output.seek(-_MASKED_BYTES, os.SEEK_END)
            data += b"\n"
        data += output.read(_MASKED_BYTES)
        text = self._for_people(data.decode(errors="replace")).rstrip()
        if len(text) <= _KEPT_START + _KEPT_END:
            return text
        return f"{text[:_KEPT_START]}\n[…]\n{text[-_KEPT_END:]}"

    def _for_people(self, text: str) -> str:
        """Without secrets, and without the lab's paths, which are gone by the time anyone reads it."""
        text = self._workspace.mask(_NOISE.sub("", _COLOUR.sub("", text)))
        names = {
            f"{self._copy}/": "",
            f"{self._copy}": ".",
            f"{self._scratch / 'tmp'}": "$TMPDIR",
            f"{self._scratch}/": "",
            f"{self._workspace.root}/": "(the checkout)/",
        }
        for path, name in names.items():
            text = text.replace(path, name)
        return text


def _size(output: IO[bytes]) -> int:
    return os.fstat(output.fileno()).st_size
