"""Running a round's proofs, each script once."""

from codex_review.lab.lab import Lab
from codex_review.model.finding import Phase
from codex_review.model.proof import Reproduction, Run
from codex_review.reviewers.protocol import Workspace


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
