"""Running the open findings' proofs on the working tree, as the next round will. It changes no record."""

import os
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from codex_review.approvals import ledger
from codex_review.approvals.branch import Branch
from codex_review.change.denied import DenyRules
from codex_review.change.snapshot import take_snapshot
from codex_review.commands import working_tree
from codex_review.commands.check import coverage_of
from codex_review.config import Config
from codex_review.errors import ReviewError
from codex_review.findings import ids
from codex_review.git.objects import LARGE_BYTES
from codex_review.lab.lab import Lab
from codex_review.lab.stock import Stock
from codex_review.model import commands
from codex_review.model.finding import Finding, by_severity
from codex_review.reviewers.programs import refuse_inside_sandbox
from codex_review.rounds import published
from codex_review.rounds.proofs import Prover
from codex_review.sandbox.probe import probe_for_proofs
from codex_review.sandbox.process import orderly_interrupts
from codex_review.sandbox.settings import claude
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
        with (
            closing(Lab(paths.location, directory, config)) as lab,
            ledger.open_branch(store, store.load(), inside=directory) as branch,
        ):
            findings = _named(branch, names) if names else _open(store, branch)
            masker = Masker(paths.location.root)
            workspace = lab.workspace("", paths.home, Path(os.devnull), hold.adopt, hold.report, masker.mask, "")
            sandbox = workspace.sandbox = probe_for_proofs(config, workspace)
            if not sandbox.can_prove:
                raise sandbox.fault or ReviewError(
                    f"No proof can run in this machine's sandbox ({sandbox.description}).", f"See `{commands.DOCTOR}`."
                )
            stock = _stock(branch, config, masker)
            _learn_secrets(masker, paths.location.root, stock.changed, findings)
            masker.recall(branch.cycle.masked_places() if branch.cycle else ())
            lab.stock(stock, sandbox.hidden)
            prover = Prover(lab, workspace, "code")
            return [prover.proved_again(replace(finding, rerun=None)) for finding in findings]


def _stock(branch: Branch, config: Config, masker: Masker) -> Stock:
    """From the published point, as in a round, so that a proof finds the same files."""
    base = published.base_commit(branch, config)
    snapshot = take_snapshot(branch.objects, branch.objects.tree(base), keep_text=True)
    folders = claude.configured_folders(branch.git.root)
    masker.is_denied = DenyRules(branch.blobs, snapshot.work, folders).covers
    return published.stocked(branch, base, snapshot.work, snapshot.head, base, masker)


def _learn_secrets(masker: Masker, root: Path, edited: set[str], findings: list[Finding]) -> None:
    """A round knows the secrets in the change from masking its diff. A proof may print one."""
    cited = [each.file for each in findings if each.file and each.anchor]
    reviewed = [change.path for each in findings for sighting in each.sightings for change in sighting.whole]
    for path in {*edited, *cited, *reviewed}:
        masker.mask(text_of(read_start(root / path, LARGE_BYTES)), path)


def _named(branch: Branch, names: Sequence[str]) -> list[Finding]:
    findings = working_tree.named(branch, names, commands.REPRO)
    for finding in findings:
        if finding.proof_masked:
            raise ReviewError(
                f"The proof of {finding.id} seems to hold a credential. It is stored masked, so it cannot be run.",
                "Check it against the code by reading, or write it again as a test.",
            )
        if not finding.is_rerunnable or finding.phase == "plan":
            raise ReviewError(f"{finding.id} has no proof that can be run.", "Check it against the code by reading.")
    return findings


def _open(store: Store, branch: Branch) -> list[Finding]:
    """Those of the last result, and the blockers that follow this code from other cycles."""
    shown = ids.last_shown(branch.name, branch.cycle, branch.ledger)
    to_fix = [each for each in shown if each.status == "open" and not (each.pre_existing or each.is_demoted)]
    by_key = {finding.key: finding for finding in to_fix}
    for blocker in coverage_of(store, branch).blockers:
        by_key.setdefault(blocker.key, blocker)
    findings = [each for each in by_key.values() if each.phase == "code"]
    findings = [each for each in findings if each.is_rerunnable or each.can_block]
    working_tree.refuse_other_work(branch, findings, commands.REPRO)
    if not any(each.is_rerunnable for each in findings):
        raise ReviewError("No open finding in this work has a proof to run.", "Name one by its id, or send the round.")
    return by_severity(findings)


def is_of_a_cycle(store: Store, findings: Sequence[Finding]) -> bool:
    """Whether a round of the branch's open cycle is what rules on one of them."""
    cycle = store.load()
    return cycle is not None and not cycle.closed and any(cycle.finding(finding.key) for finding in findings)
