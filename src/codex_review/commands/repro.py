"""Running the open findings' proofs on the working tree, as the next round will. It changes no record."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from codex_review.approvals import ledger
from codex_review.approvals.branch import Branch
from codex_review.change.snapshot import take_snapshot
from codex_review.commands import naming, standing
from codex_review.config import Config
from codex_review.errors import ReviewError
from codex_review.git.objects import LARGE_BYTES
from codex_review.lab.lab import Lab
from codex_review.model import commands, verdict
from codex_review.model.finding import Finding
from codex_review.model.proof import Run
from codex_review.model.step import real_path
from codex_review.reviewers import refuse_inside_sandbox
from codex_review.rounds.proofs import Prover
from codex_review.sandbox.probe import probe_for_proofs
from codex_review.sandbox.process import orderly_interrupts
from codex_review.secrets.files import read_start, text_of
from codex_review.secrets.masker import Masker
from codex_review.store.branch import Store
from codex_review.store.scratch import scratch_directory


def repro(store: Store, config: Config, names: Sequence[str]) -> list[Finding]:
    """The findings, each with this run as its `rerun`. A blocker with no proof to run has none."""
    paths = store.paths
    store.require_writable()
    refuse_inside_sandbox()
    with store.writing("repro") as hold, orderly_interrupts():
        directory = scratch_directory(paths)
        with ledger.open_branch(store, store.load(), inside=directory) as branch:
            findings = _named(branch, names) if names else _open(store, branch)
            lab = Lab(paths.location, directory, config.proof_timeout)
            masker = Masker(paths.location.root)
            workspace = lab.workspace("", paths.home, Path(os.devnull), hold.adopt, hold.report, masker.mask, "")
            sandbox = workspace.sandbox = probe_for_proofs(config, workspace)
            if not sandbox.can_prove:
                raise sandbox.fault or ReviewError(
                    f"No proof can run in this machine's sandbox ({sandbox.description}).", f"See `{commands.DOCTOR}`."
                )
            snapshot = take_snapshot(branch.objects, branch.tree(branch.git.commit("HEAD")), keep_text=True)
            _learn_secrets(masker, paths.location.root, [change.path for change in snapshot.work], findings)
            masker.recall(branch.cycle.masked_places() if branch.cycle else ())
            lab.hide(sandbox.hidden)
            lab.stock(branch.objects, snapshot.base, snapshot.work)
            prover = Prover(lab, workspace, "code")
            return [replace(each, rerun=_rerun(each, prover)) for each in findings]


def _learn_secrets(masker: Masker, root: Path, edited: list[str], findings: list[Finding]) -> None:
    """A round knows the secrets in the change from masking its diff. A proof may print one."""
    cited = [each.file for each in findings if each.file and each.blob]
    reviewed = [real_path(path) for each in findings if each.trace for path in each.trace.whole]
    for path in {*edited, *cited, *reviewed}:
        masker.mask(text_of(read_start(root / path, LARGE_BYTES)), path)


def _rerun(finding: Finding, prover: Prover) -> Run | None:
    if finding.proof and finding.is_rerunnable:
        return prover.rerun(finding.proof)
    return None


def _named(branch: Branch, names: Sequence[str]) -> list[Finding]:
    findings = []
    for name in dict.fromkeys(names):
        finding = naming.find(name, branch.name, branch.cycle, branch.ledger, None).finding
        if finding.proof_masked:
            cause = f"The proof of {name} held what looks like a credential. It is stored masked, so it cannot be run."
            raise ReviewError(cause, "Check it against the code by reading, or write it again as a test.")
        if not finding.is_rerunnable or finding.phase == "plan":
            raise ReviewError(f"{name} has no proof that can be run.", "Check it against the code by reading.")
        if "@" not in name:
            _refuse_other_work(branch, [finding])
        findings.append(replace(finding, id=name.upper() if "@" not in name else finding.key))
    return findings


def _open(store: Store, branch: Branch) -> list[Finding]:
    """Those of the last result, and the blockers that follow this code from other cycles."""
    shown = naming.last_shown(branch.name, branch.cycle, branch.ledger)
    elsewhere = standing.blockers_from_elsewhere(standing.examine(store, branch, standing.Question()))
    findings = [each for each in shown if each.status == "open" and not each.pre_existing] + elsewhere
    findings = [each for each in findings if each.phase == "code" and (each.is_rerunnable or each.severity != "minor")]
    _refuse_other_work(branch, findings)
    if not any(each.is_rerunnable for each in findings):
        raise ReviewError("No open finding in this work has a proof to run.", "Name one by its id, or send the round.")
    return verdict.by_severity(findings)


def _refuse_other_work(branch: Branch, findings: Sequence[Finding]) -> None:
    """After `once --head`, the working tree says nothing about the branch that was reviewed."""
    known = branch.ledger.findings()
    for finding in findings:
        about = known[finding.key].entry.about
        if about not in ("", branch.name) and not branch.git.is_ancestor(about, "HEAD"):
            raise ReviewError(
                f"{finding.id} is about {about}, and proofs run on the working tree, which does not have that work.",
                f"Check it out, then run `{commands.REPRO} {finding.key}`. Name any other finding by its full id.",
            )
