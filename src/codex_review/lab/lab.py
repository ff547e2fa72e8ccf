"""The lab of one command: each conversation's workspace, and the proofs."""

import os
import shlex
import time
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from codex_review import platforms
from codex_review.config import Config
from codex_review.git.location import Location
from codex_review.lab import description, stock, variables, xcode
from codex_review.lab.checkout import source_of
from codex_review.lab.ignored import Ignored
from codex_review.lab.script import FAILURE_FILE
from codex_review.lab.stock import Side, Stock
from codex_review.lab.trial import Limit, Trial, not_run
from codex_review.model.finding import Edit
from codex_review.model.proof import Run
from codex_review.sandbox.environment import python_command, support_folder, write_script
from codex_review.sandbox.workspace import XCODE_FOLDER, Sandbox, Workspace
from codex_review.secrets.files import read_start, text_of
from codex_review.store import builds
from codex_review.text import one_line

# How many runs that use up their time end a round's proving.
_FULL_RUNS = 5


class Lab:
    """A sandbox can write only to one scratch directory and the build caches, and to nothing else in `directory`."""

    def __init__(self, location: Location, directory: Path, config: Config) -> None:
        self._root = location.root
        self._directory = directory.resolve()
        self._config = config
        self._builds = builds.builds_directory(self._directory, location.common_dir)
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
            builds=self._builds,
        )
        search_path = os.pathsep.join([str(self._install_command(workspace)), self._search_path])
        return replace(workspace, variables=variables.for_scratch(scratch, self._builds) | {"PATH": search_path})

    def stock(self, source: Stock, hidden: Sequence[Path]) -> None:
        """Note what copies are made from. They lack what the sandbox hides."""
        self._stock = replace(source, hidden=[*source.hidden, *hidden])
        stock.save(self._stock, self._stock_file)

    def describe(self, sandbox: Sandbox) -> str:
        return description.describe(self._stocked, self._ignored, sandbox.kind)

    def failure(self, workspace: Workspace) -> str:
        """Why the reviewer's `lab` command could not make a copy, if it could not."""
        file = workspace.scratch / FAILURE_FILE
        # Any command in the sandbox can write there, so a link must not lead this process to a hidden file.
        return "" if file.is_symlink() else one_line(workspace.mask(text_of(read_start(file))), 400)

    def prove(
        self, script: str, workspace: Workspace, side: Side, edits: Sequence[Edit] = ()
    ) -> tuple[Run, list[Edit]]:
        """One run of a proof, and the edits as they were applied."""
        total = _FULL_RUNS * self._config.proof_timeout
        seconds = min(self._config.proof_timeout, int(total - self._seconds_used))
        if str(self._directory) in script:
            return not_run("it needs the reviewer's own scratch files"), []
        if seconds < 1:
            return not_run(f"the {total} s for all proofs were used up (CODEX_PROOF_TIMEOUT)"), []
        started = time.monotonic()
        trial = self._trial(workspace, Limit(seconds, "CODEX_PROOF_TIMEOUT"))
        run = trial.run(script, side, edits)
        self._seconds_used += time.monotonic() - started
        return run, trial.edits

    def check(self, command: str, workspace: Workspace, side: Side) -> Run:
        """A pass names what its copy lacked only if that includes some of the work."""
        trial = self._trial(workspace, Limit(self._config.check_timeout, "CODEX_CHECK_TIMEOUT"))
        run = trial.run(command, side)
        return replace(run, obstacle="") if run.outcome == "passed" and not trial.lacks_work else run

    def close(self) -> None:
        builds.trim(self._builds, self._directory, self._config.build_cache_mb * 1024 * 1024)

    def _trial(self, workspace: Workspace, limit: Limit) -> Trial:
        assert workspace.sandbox
        own = replace(workspace, scratch=workspace.scratch.with_name("proof"), variables={"PATH": self._search_path})
        return Trial(self._stocked, self._ignored, workspace.sandbox.hiding(self._source), own, limit)

    @property
    def _stocked(self) -> Stock:
        assert self._stock, "the lab has not been stocked"
        return self._stock

    @cached_property
    def _ignored(self) -> Ignored:
        return Ignored(self._stocked)

    @cached_property
    def _source(self) -> list[Path]:
        return source_of(self._stocked, self._ignored)

    def _install_command(self, workspace: Workspace) -> Path:
        """Returns the folder that it is in."""
        places = map(str, (self._stock_file, workspace.scratch, self._builds))
        command = shlex.join([*python_command("codex_review.lab"), *places])
        return write_script(support_folder(workspace) / "bin/lab", f'exec {command} "$@"').parent
