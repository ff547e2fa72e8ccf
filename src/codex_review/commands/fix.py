"""Applying findings' tested edits to the working tree. It changes no record, and approves nothing."""

from collections.abc import Sequence

from codex_review.approvals import ledger
from codex_review.change.snapshot import take_snapshot
from codex_review.commands import working_tree
from codex_review.errors import ReviewError
from codex_review.findings.locate import located
from codex_review.git.tree import Tree
from codex_review.lab.edits import DoesNotApply, Editor
from codex_review.model import commands
from codex_review.model.finding import Finding
from codex_review.sandbox.process import orderly_interrupts
from codex_review.store.branch import Store

_BY_HAND = f"Nothing was changed. Fix it by hand, or see with `{commands.REPRO}` whether it is fixed already."


def fix(store: Store, names: Sequence[str], dry_run: bool) -> list[Finding]:
    """All of them, or none."""
    store.require_writable()
    with store.writing("fix"), ledger.open_branch(store, store.load()) as branch:
        findings = working_tree.named(branch, names, commands.FIX)
        for finding in findings:
            _require_a_tested_fix(finding)
        head = branch.git.commit("HEAD") or ""
        snapshot = take_snapshot(branch.objects, branch.objects.tree(head), keep_text=True)
        editor = Editor(store.paths.location.root)
        applied = []
        for finding in located(findings, Tree(branch.blobs, head, snapshot.work)):
            # Two findings can have one fix.
            if finding.edits not in applied:
                _apply(editor, finding)
                applied.append(finding.edits)
        if not dry_run:
            with orderly_interrupts():
                editor.write()
    return findings


def _require_a_tested_fix(finding: Finding) -> None:
    ruling = "minor" if finding.is_demoted else finding.status
    if ruling not in ("open", "waived"):
        raise ReviewError(f"{finding.id} has been ruled {ruling} since.", "Nothing was changed. Leave that one out.")
    if not finding.has_tested_fix:
        raise ReviewError(
            f"{finding.id} has no tested fix: the tool has not seen its proof pass with edits of the reviewer's.",
            "Nothing was changed. Fix that one by hand.",
        )


def _apply(editor: Editor, finding: Finding) -> None:
    cause = f"The code of {finding.id} has changed since its fix was tested"
    if any(edit.file in editor.after for edit in finding.edits):
        cause += ", or the fix of an earlier id touches it"
    try:
        is_same = editor.apply(finding.edits) == finding.edits
    except DoesNotApply as reason:
        raise ReviewError(f"{cause}: {reason}.", _BY_HAND) from None
    if not is_same or (finding.code and finding.code_state != "same"):
        raise ReviewError(f"{cause}.", _BY_HAND)
