"""Checking what the reviewer claims: a finding's place, its proof, and that it was there before."""

from functools import cached_property

import msgspec
from msgspec.structs import replace

from codex_review.approvals import tracing
from codex_review.git.blobs import blob_of
from codex_review.git.hunks import hunks
from codex_review.git.objects import Change, Entry, Objects
from codex_review.model.finding import Finding, Trace
from codex_review.platforms import repository_path
from codex_review.prompts.answer import Claim
from codex_review.rounds import places
from codex_review.rounds.proofs import Prover
from codex_review.rounds.spec import Spec
from codex_review.secrets.masker import Masker
from codex_review.secrets.structs import masked

_RENAME_CANDIDATES = 200


class Evidence:
    def __init__(self, spec: Spec, objects: Objects, prover: Prover, masker: Masker) -> None:
        self._spec = spec
        self._prover = prover
        self._masker = masker
        self._objects = objects

    def finding(self, claim: Claim) -> Finding:
        finding = Finding(phase=self._spec.pending.phase, **msgspec.structs.asdict(claim))
        finding = replace(
            finding,
            file=self._path(claim.file) if claim.file else None,
            line=claim.line if claim.line and 0 < claim.line < 2**31 else None,
        )
        if finding.file:
            finding = places.located(finding, self._spec.work.source(finding.file), self._masker)
        # Only now does the masker know the secrets of the cited file. Its lines are masked already.
        words = masked(replace(finding, code="", excerpt=None), self._masker)
        finding = replace(words, code=finding.code, excerpt=finding.excerpt)
        if claim.proof and claim.proof.strip():
            reproduction = self._prover.prove(claim.proof)
            finding = replace(finding, reproduction=reproduction, proof_masked=finding.proof != claim.proof)
        if finding.pre_existing and (reason := self._why_not_pre_existing(finding)):
            finding = replace(finding, pre_existing=False, not_pre_existing=reason)
        return replace(finding, trace=self._trace(finding))

    def brought_up_to_date(self, finding: Finding) -> Finding:
        """An earlier finding of this phase, on its present line. If it is open, its proof is run again."""
        if finding.phase != self._spec.pending.phase or finding.status == "withdrawn":
            return finding
        if finding.file and self._spec.change:
            path = self._renamed_to(finding) or finding.file
            moved = places.followed(
                replace(finding, file=path), self._spec.work.source(path), self._objects, self._masker
            )
            finding = moved if finding.status == "open" else replace(moved, fix_diff=finding.fix_diff)
        if finding.status == "open" and finding.is_rerunnable and self._spec.change:
            finding = replace(finding, rerun=self._prover.rerun(finding.proof or ""))
        return finding

    def retraced(self, finding: Finding, is_fixed: bool) -> Finding:
        """An open finding, once the reviewer's ruling on it is known."""
        change = self._spec.change
        if not is_fixed:
            return replace(finding, trace=tracing.renewed(finding.trace, self._trace(finding)))
        if change is None or finding.trace is None:
            return finding
        return replace(finding, trace=tracing.with_fix(finding.trace, self._in_branch))

    def _renamed_to(self, finding: Finding) -> str | None:
        """If its file is gone, the added one that is mostly made of it."""
        assert self._spec.change
        changes, blobs = self._spec.change.snapshot.work, self._spec.change.branch.blobs
        is_deleted = any(each.path == finding.file and each.new is None for each in changes)
        if not finding.blob or not (is_deleted or self._spec.work.source(finding.file or "") is None):
            return None
        old = Entry("100644", finding.blob)
        added = [each for each in changes if each.old is None][:_RENAME_CANDIDATES]
        blobs.fetch([old, *(each.new for each in added)])
        nearest = min(added, key=lambda each: blobs.distance(old, each.new), default=None)
        if nearest and blobs.distance(old, nearest.new) < blobs.distance(old, None):
            return nearest.path
        return None

    @cached_property
    def _in_branch(self) -> tracing.Edits:
        change = self._spec.change
        assert change
        return tracing.Edits(change.branch.blobs, change.own_changes)

    def _path(self, cited: str) -> str:
        """A reviewer may copy a diff's `b/`, or leave out the folders, of a file in the change."""
        path = repository_path(cited, self._objects.location.root)
        change = self._spec.change
        if change is None or self._spec.work.source(path):
            return path
        changed = [each.path for each in (*change.own_changes, *change.snapshot.work)]
        alike = {each for each in changed if path.endswith(f"/{each}") or each.endswith(f"/{path}")}
        return alike.pop() if len(alike) == 1 else path

    def _trace(self, finding: Finding) -> Trace:
        change = self._spec.change
        if change is None:
            return Trace(branch="", plan=self._spec.work.digest)
        in_round = tracing.Edits(change.branch.blobs, change.snapshot.work)
        return tracing.trace_of(finding, change.branch.name, change.point.own, in_round, self._in_branch)

    def _why_not_pre_existing(self, finding: Finding) -> str:
        change, proof = self._spec.change, finding.reproduction
        if change is None:
            return ""
        if proof and proof.base and (proof.change.outcome, proof.base.outcome) == ("failed", "passed"):
            return "its proof passes on the base"
        is_placed = finding.file and finding.place != "not found"
        if not is_placed and self._in_branch.adds(finding.quote or ""):
            return "this branch added the line"
        for changes in (change.own_changes, change.snapshot.work):
            if reason := self._added_by(changes, finding):
                return reason
        return ""

    def _added_by(self, changes: list[Change], finding: Finding) -> str:
        change = next((each for each in changes if each.path == finding.file), None)
        if change is None or change.new is None:
            return ""
        before = blob_of(change.old) or self._moved_from(change, changes)
        if not before:
            return "this branch added the file"
        if finding.line and any(finding.line in hunk.new for hunk in hunks(self._objects, before, change.new.id) or ()):
            return "this branch added the line"
        return ""

    def _moved_from(self, added: Change, changes: list[Change]) -> str:
        """The blob of a deleted file that most of an added one is made of."""
        assert self._spec.change
        blobs = self._spec.change.branch.blobs
        deleted = [each.old for each in changes if each.new is None][:_RENAME_CANDIDATES]
        blobs.fetch([added.new, *deleted])
        nearest = min(deleted, key=lambda old: blobs.distance(old, added.new), default=None)
        return blob_of(nearest) if blobs.distance(nearest, added.new) < blobs.distance(None, added.new) else ""
