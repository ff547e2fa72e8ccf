import os
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import pytest

from codex_review.change.snapshot import take_snapshot
from codex_review.config import Config
from codex_review.git.location import find
from codex_review.git.objects import private_objects
from codex_review.lab.lab import Lab
from codex_review.lab.stock import stock_of
from codex_review.model.finding import Edit, Finding
from codex_review.rounds.proofs import Prover
from codex_review.sandbox.probe import probe_for_proofs


class Bench:
    """A lab in the real sandbox. Its base is HEAD, and its change the working tree."""

    def __init__(self, machine, objects, mask=str, **settings):
        config = Config()
        vars(config).update(settings)
        (machine.root / "labs/lab").mkdir(parents=True, exist_ok=True)
        self.lab = Lab(objects.location, machine.root / "labs/lab", config)
        self._mask = mask
        self.workspace = self.workspace_of("")
        self.sandbox = self.workspace.sandbox = probe_for_proofs(config, self.workspace)
        changes = take_snapshot(objects, objects.tree("HEAD"), keep_text=True).work
        self.lab.stock(stock_of(objects, "HEAD", changes), self.sandbox.hidden)

    def workspace_of(self, name):
        nowhere = Path(os.devnull)
        return self.lab.workspace(name, nowhere, nowhere, lambda _: None, lambda _: None, self._mask, "")

    def shell(self, script, name=""):
        """What a command of the reviewer's prints."""
        workspace = self.workspace_of(name)
        with self.sandbox.start(["bash", "-c", f"exec 2>&1\n{script}"], workspace.root, workspace, 300) as process:
            return process.output().decode()

    def prove(self, script, *edits):
        finding = Finding(phase="code", raised_as="critical", title="", edits=[Edit(*edit) for edit in edits])
        return Prover(self.lab, self.workspace, "code").proved(finding, script).reproduction


@pytest.fixture
def open_lab(empty):
    """From the call on, this process has the test machine's environment and no other."""
    with ExitStack() as stack:

        def open_it(**options):
            stack.enter_context(patch.dict(os.environ, empty.env, clear=True))
            return Bench(empty, stack.enter_context(private_objects(find(empty.repo))), **options)

        yield open_it
