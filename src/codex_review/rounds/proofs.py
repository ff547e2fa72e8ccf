"""Running a round's proofs: on the change, on the base, and with the finding's edits. Each run is made once."""

from collections.abc import Sequence

from msgspec.structs import replace

from codex_review.lab.lab import Lab
from codex_review.lab.stock import Side
from codex_review.lab.trial import not_run
from codex_review.model.finding import Edit, Finding, Phase
from codex_review.model.proof import Reproduction, Run
from codex_review.sandbox.workspace import Workspace


class Prover:
    def __init__(self, lab: Lab, workspace: Workspace, phase: Phase) -> None:
        self._lab = lab
        self._workspace = workspace
        self._phase = phase
        self._results: dict[tuple[str, Side, tuple[Edit, ...]], tuple[Run, list[Edit]]] = {}

    def proved(self, finding: Finding, script: str | None) -> Finding:
        """It keeps its edits only if they applied. `script` is not masked."""
        suggested, finding = finding.edits, replace(finding, edits=[])
        if not (script and script.strip()):
            return finding
        runs = Reproduction(self._run(script, "change")[0])
        if runs.change.outcome == "failed":
            runs = replace(runs, base=self._run(script, "base")[0])
        if runs.change.outcome == "failed" and suggested:
            edited, applied = self._run(script, "change", suggested)
            runs = replace(runs, edited=edited)
            finding = replace(finding, edits=[] if edited.outcome == "not run" else applied)
        finding = replace(finding, reproduction=runs, proof_masked=finding.proof != script)
        if finding.pre_existing and finding.is_a_regression:
            return replace(finding, pre_existing=False, not_pre_existing="its proof passes on the base")
        return finding

    def proved_again(self, finding: Finding) -> Finding:
        if not (finding.proof and finding.is_rerunnable):
            return finding
        rerun = self._run(finding.proof, "change")[0]
        if finding.reproduction and finding.is_unconfirmed and rerun.outcome == "passed":
            finding = replace(finding, reproduction=replace(finding.reproduction, edited=rerun), edits=[])
        return replace(finding, rerun=rerun)

    def _run(self, script: str, side: Side, edits: Sequence[Edit] = ()) -> tuple[Run, list[Edit]]:
        if self._phase == "plan":
            return not_run("a plan has no code to run"), []
        key = script, side, tuple(edits)
        if key not in self._results:
            self._workspace.activity("running a proof")
            self._results[key] = self._lab.prove(script, self._workspace, side, edits)
        return self._results[key]
