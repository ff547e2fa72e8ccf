"""Stocking a round's lab, and running its proofs, each script once."""

from contextlib import suppress

from codex_review.change.snapshot import snapshot_of_commit, take_snapshot
from codex_review.errors import ReviewError
from codex_review.git.objects import Change, Objects
from codex_review.lab.lab import Lab
from codex_review.model.finding import Phase
from codex_review.model.proof import Reproduction, Run
from codex_review.rounds.scoping import ScopedChange
from codex_review.sandbox.workspace import Workspace


def stock_change(lab: Lab, objects: Objects, change: ScopedChange) -> None:
    """`--path` narrows what is reviewed, not what runs: a part of a change may fail without the rest."""
    changes: dict[str, Change] = {}
    if change.scope.paths:
        objects = objects.scratch()
        with suppress(ReviewError):  # The rest may be more than a snapshot takes.
            changes = {each.path: each for each in _whole(objects, change)}
    changes |= {each.path: each for each in change.snapshot.work}
    lab.stock(objects, change.snapshot.base, list(changes.values()))


def _whole(objects: Objects, change: ScopedChange) -> list[Change]:
    if change.is_on_disk:
        return take_snapshot(objects, change.snapshot.base, keep_text=True).work
    return snapshot_of_commit(objects, change.snapshot.base, change.reviewed.head).work


class Prover:
    def __init__(self, lab: Lab, workspace: Workspace, phase: Phase) -> None:
        self._lab = lab
        self._workspace = workspace
        self._phase = phase
        self._results: dict[tuple[str, bool], Reproduction] = {}

    def prove(self, script: str) -> Reproduction:
        """On the change, and on the base too if it fails there."""
        return self._run(script, on_base=True)

    def rerun(self, script: str) -> Run:
        return self._run(script, on_base=False).change

    def _run(self, script: str, on_base: bool) -> Reproduction:
        if self._phase == "plan":
            return Reproduction(Run("not run", obstacle="a plan has no code to run"))
        if (script, on_base) not in self._results:
            sandbox = self._workspace.sandbox
            assert sandbox
            self._workspace.activity("running a proof")
            self._results[script, on_base] = self._lab.prove(script, sandbox, self._workspace, on_base)
        return self._results[script, on_base]
