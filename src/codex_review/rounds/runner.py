"""Where a command's reviewers and proofs run: the lab, and the sandbox, which is probed while other work goes on."""

import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from codex_review.config import Config
from codex_review.errors import ReviewError
from codex_review.lab.lab import Lab
from codex_review.prompts import prompt
from codex_review.reviewers.programs import make_reviewer
from codex_review.reviewers.protocol import Reviewer
from codex_review.sandbox.workspace import Sandbox, Workspace
from codex_review.secrets.masker import Masker
from codex_review.store.lock import Hold
from codex_review.store.paths import Paths
from codex_review.store.scratch import scratch_directory
from codex_review.text import one_line


class Runner:
    def __init__(self, paths: Paths, hold: Hold, config: Config, reviewers: Sequence[str]) -> None:
        self.paths = paths
        self.masker = Masker(paths.location.root)
        # No reviewer can write here, and it is removed with the lab.
        self.private = scratch_directory(paths)
        self.lab = Lab(paths.location, self.private, config)
        self.hold = hold
        self._config = config
        self._first = reviewers[0]
        self._reviewers: dict[str, Reviewer] = {}
        self._sandbox: Sandbox | None = None
        self._probing = threading.Thread(target=self._probe_early)

    def __enter__(self) -> "Runner":
        # Threads that import at the same time only slow each other down.
        with suppress(ReviewError):
            self._reviewer(self._first)
        self._probing.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._probing.join()
        self.lab.close()

    def reviewer(self, name: str) -> Reviewer:
        self._probing.join()
        return self._reviewer(name)

    def sandbox(self) -> Sandbox:
        self._probing.join()
        return self._probe()

    def workspace(self, log: Path, name: str = "") -> Workspace:
        """`name` is that of a deep pass."""
        sandbox = self.sandbox()
        workspace = self._workspace(log, name)
        workspace.sandbox = sandbox
        workspace.known_secrets = self.masker.known_values
        return workspace

    def abilities(self, reviewer: Reviewer) -> str:
        sandbox = self.sandbox()
        opened = ", ".join(map(str, sandbox.opened))
        elsewhere = f"The user lets you read these too: {opened}" if opened else ""
        lab = self.lab.describe(sandbox) if sandbox.can_prove else ""
        return prompt.join(reviewer.abilities, elsewhere, lab).strip()

    def _probe_early(self) -> None:
        with suppress(ReviewError, OSError):  # The round asks again, and reports it.
            self._probe()

    def _probe(self) -> Sandbox:
        if self._sandbox is None:
            self._sandbox = self._reviewer(self._first).prepare(self._workspace(Path(os.devnull), ""))
        return self._sandbox

    def _reviewer(self, name: str) -> Reviewer:
        if name not in self._reviewers:
            self._reviewers[name] = make_reviewer(name, self._config)
        return self._reviewers[name]

    def _workspace(self, log: Path, name: str) -> Workspace:
        label = f"{name}: " if name else ""

        def show(activity: str) -> None:
            self.hold.report(label + one_line(activity))

        instructions = prompt.template("instructions")
        return self.lab.workspace(name, self.paths.home, log, self.hold.adopt, show, self.masker.mask, instructions)
