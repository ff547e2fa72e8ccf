"""The lab of one command: each conversation's workspace, and the proofs."""

import os
import shlex
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from codex_review import platforms
from codex_review.config import Config
from codex_review.git.location import Location
from codex_review.lab import description, stock, variables, xcode
from codex_review.lab.proof import NEEDS_SCRATCH, missing_from, not_run, run_proof
from codex_review.lab.script import FAILURE_FILE
from codex_review.lab.stock import Side, Stock
from codex_review.model.proof import Reproduction, Run
from codex_review.sandbox.environment import python_command, support_folder, write_script
from codex_review.sandbox.workspace import XCODE_FOLDER, Sandbox, Workspace
from codex_review.secrets.files import read_start, text_of
from codex_review.text import one_line

# How many proofs that use up their time end a round's proving.
_FULL_RUNS = 5


class Lab:
    """A sandbox makes only one scratch directory writable, so all else in `directory` is beyond a reviewer's reach."""

    def __init__(self, location: Location, directory: Path, proof_seconds: int = Config.proof_timeout) -> None:
        self._root = location.root
        self._directory = directory.resolve()
        self._proof_seconds = proof_seconds
        self._total_seconds = _FULL_RUNS * proof_seconds
        self._seconds_used = 0.0
        self._stock: Stock | None = None
        self._stock_file = self._directory / "stock"
        self._search_path = os.pathsep.join(os.get_exec_path())
        if shims := platforms.xcrun_shims(self._root):
            xcode.write_wrappers(shims, self._directory / XCODE_FOLDER)
            self._search_path = os.pathsep.join([str(self._directory / XCODE_FOLDER), self._search_path])

    def workspace(
        self,
        name: str,
        cycle_directory: Path,
        log: Path,
        adopt: Callable[[int], None],
        activity: Callable[[str], None],
        mask: Callable[[str], str],
        instructions: str,
    ) -> Workspace:
        """`name` is empty for the main conversation. Each name has its own copies."""
        scratch = self._directory / (f"pass-{name}" if name else "main") / "work"
        scratch.mkdir(mode=0o700, parents=True, exist_ok=True)
        workspace = Workspace(
            root=self._root,
            scratch=scratch,
            cycle_directory=cycle_directory,
            log=log,
            adopt=adopt,
            activity=activity,
            instructions=instructions,
            mask=mask,
            private=self._directory / "private",
            withheld=lambda: self._stock.hidden if self._stock else [],
        )
        search_path = os.pathsep.join([str(self._install_command(workspace)), self._search_path])
        return replace(workspace, variables=variables.for_scratch(scratch) | {"PATH": search_path})

    def stock(self, source: Stock, hidden: Sequence[Path]) -> None:
        """Note what copies are made from. They lack what the sandbox hides."""
        self._stock = replace(source, hidden=[*source.hidden, *hidden])
        stock.save(self._stock, self._stock_file)

    def describe(self, sandbox: Sandbox) -> str:
        has_changes = bool(self._stock and self._stock.changes)
        return description.describe(self._root, sandbox.kind, has_changes)

    def failure(self, workspace: Workspace) -> str:
        """Why the reviewer's `lab` command could not make a copy, if it could not."""
        file = workspace.scratch / FAILURE_FILE
        # Any command in the sandbox can write there, so a link must not lead this process to a hidden file.
        return "" if file.is_symlink() else one_line(workspace.mask(text_of(read_start(file))), 400)

    def prove(self, script: str, sandbox: Sandbox, workspace: Workspace, on_base: bool) -> Reproduction:
        change = self._run(script, "change", sandbox, workspace)
        missing = missing_from(script, change)
        if change.outcome != "failed" or not (on_base or missing):
            return Reproduction(change)
        base = self._run(script, "base", sandbox, workspace)
        # That the change has lost a file is a defect. That neither side has it is the script's fault.
        if missing and missing_from(script, base):
            obstacle = f"it needs {one_line(missing, 80)}, which neither copy has"
            return Reproduction(replace(change, outcome="not run", obstacle=obstacle))
        return Reproduction(change, base if on_base else None)

    def _run(self, script: str, side: Side, sandbox: Sandbox, workspace: Workspace) -> Run:
        assert self._stock, "the lab has not been stocked"
        seconds_left = int(self._total_seconds - self._seconds_used)
        if not sandbox.can_prove:
            return not_run(sandbox.obstacle or "there is no sandbox to run it in")
        if str(self._directory) in script:
            return not_run(NEEDS_SCRATCH)
        if seconds_left < 1:
            return not_run(f"the {self._total_seconds} s for all proofs were used up (CODEX_PROOF_TIMEOUT)")
        own = replace(workspace, scratch=workspace.scratch.with_name("proof"), variables={"PATH": self._search_path})
        started = time.monotonic()
        run = run_proof(script, self._stock, side, sandbox, own, min(self._proof_seconds, seconds_left))
        self._seconds_used += time.monotonic() - started
        return run

    def _install_command(self, workspace: Workspace) -> Path:
        """Returns the folder that it is in."""
        command = shlex.join([*python_command("codex_review.lab"), str(self._stock_file), str(workspace.scratch)])
        return write_script(support_folder(workspace) / "bin/lab", f'exec {command} "$@"').parent
