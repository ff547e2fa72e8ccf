"""Running a round's proofs, each script once."""

from msgspec.structs import replace

from codex_review.lab.lab import Lab
from codex_review.model.finding import Finding, Phase
from codex_review.model.proof import Reproduction, Run
from codex_review.sandbox.workspace import Workspace


class Prover:
    def __init__(self, lab: Lab, workspace: Workspace, phase: Phase) -> None:
        self._lab = lab
        self._workspace = workspace
        self._phase = phase
        self._results: dict[tuple[str, bool], Reproduction] = {}

    def proved(self, finding: Finding, script: str | None) -> Finding:
        """With its proof run on the change, and on the base too if it fails there. `script` is not masked."""
        if not (script and script.strip()):
            return finding
        finding = replace(finding, reproduction=self._run(script, on_base=True), proof_masked=finding.proof != script)
        if finding.pre_existing and finding.is_a_regression:
            return replace(finding, pre_existing=False, not_pre_existing="its proof passes on the base")
        return finding

    def proved_again(self, finding: Finding) -> Finding:
        if not (finding.proof and finding.is_rerunnable):
            return finding
        return replace(finding, rerun=self._run(finding.proof, on_base=False).change)

    def _run(self, script: str, on_base: bool) -> Reproduction:
        if self._phase == "plan":
            return Reproduction(Run("not run", obstacle="a plan has no code to run"))
        if (script, on_base) not in self._results:
            sandbox = self._workspace.sandbox
            assert sandbox
            self._workspace.activity("running a proof")
            self._results[script, on_base] = self._lab.prove(script, sandbox, self._workspace, on_base)
        return self._results[script, on_base]
