"""Holding a reviewer's answer against the work: where each finding is, and which work it is about."""

import msgspec
from msgspec.structs import replace

from codex_review.approvals.coverage import Coverage
from codex_review.change.code_work import names_of
from codex_review.change.presentation import Work
from codex_review.findings import citing, recall
from codex_review.findings.sightings import fix_of, sighting_of
from codex_review.git.objects import Objects
from codex_review.git.tree import Tree, checksum
from codex_review.model.finding import Finding, Sighting
from codex_review.model.record import Round
from codex_review.platforms import repository_path
from codex_review.prompts.answer import Claim
from codex_review.rounds.scope import ScopedChange
from codex_review.rounds.spec import Evidence, Outcome
from codex_review.secrets.masker import Masker
from codex_review.secrets.structs import with_texts

_MOST_APPROVALS = 20


class Examiner:
    def __init__(
        self, pending: Round, work: Work, change: ScopedChange | None, objects: Objects, masker: Masker
    ) -> None:
        """`change` is None for a plan."""
        self.work = work
        self.change = change
        self._pending = pending
        self._objects = objects
        self.masker = masker

    def finding(self, claim: Claim) -> Finding:
        """With its place checked, and its claim to be pre-existing."""
        fields = msgspec.structs.asdict(claim)
        fields["raised_as"] = fields.pop("severity")
        fields["file"] = self._path(claim.file) if claim.file else None
        fields["line"] = claim.line if claim.line and 0 < claim.line < 2**31 else None
        fields["edits"] = [replace(edit, file=self._path(edit.file, is_new=not edit.old)) for edit in claim.edits]
        finding = Finding(phase=self._pending.phase, located_in=self._pending.number, **fields)
        if finding.file:
            finding = citing.cited(finding, self.work.source(finding.file), self.masker)
        # Only now does the masker know the secrets of the cited file. The anchor's lines are masked already.
        finding = replace(with_texts(replace(finding, anchor=None), self.masker.mask), anchor=finding.anchor)
        if finding.pre_existing and self.change and (reason := _why_not_pre_existing(finding, self.change.whole)):
            return replace(finding, pre_existing=False, not_pre_existing=reason)
        return finding

    def tree_id(self) -> str:
        """Of the reviewed content."""
        return self.change.snapshot.tree(self._objects) if self.change else ""

    def evidence(self, outcome: Outcome, tree_id: str) -> tuple[Outcome, Evidence]:
        change, done = self.change, outcome.done
        if change is None or done.change is None:
            upheld = {name for name, ruling in outcome.rulings.items() if ruling.status == "open"}
            on_plan = Sighting(plan=self.work.digest)
            return outcome, Evidence(raised=[on_plan] * len(outcome.raised), upheld=dict.fromkeys(upheld, on_plan))
        reviewed = replace(done.change, tree=tree_id, edited_meanwhile=names_of(change.edited_meanwhile()))
        ledger, found = change.coverage.branch.ledger, change.coverage
        shown = Tree(change.whole.blobs, change.snapshot.base, change.snapshot.work)
        approvals = _approvals_so_far(found)
        covering = found.match.approvals[-1].id if found.match.approvals and not found.uncovered else ""
        findings, sightings, fixes = [], {}, {}
        for finding in outcome.findings:
            ruling = outcome.rulings.get(finding.id) if finding.phase == "code" and finding.status == "open" else None
            status = ruling.status if ruling else ""
            if status in ("open", "minor") and finding.file and finding.code_state == "changed":
                finding = citing.anchored_anew(finding, self.work.source(finding.file), self.masker)
            if status == "open":
                sightings[finding.id] = sighting_of(finding, change.whole, shown, approvals)
            elif status in ("fixed", "minor"):
                fixes[finding.id] = fix_of(ledger.findings[finding.key].sightings, change.whole, covering)
            findings.append(finding)
        cited = {finding.file for finding in outcome.raised if finding.file}
        evidence = Evidence(
            raised=[sighting_of(finding, change.whole, shown, approvals) for finding in outcome.raised],
            upheld=sightings,
            fixes=fixes,
            known=recall.remembered(ledger, findings, cited, found.tree),
            approval=change.approval(reviewed),
        )
        return replace(outcome, done=replace(done, change=reviewed), findings=findings), evidence

    def _path(self, cited: str, is_new: bool = False) -> str:
        """A reviewer may copy a diff's `b/`, or leave out the folders, of a file in the change."""
        path = repository_path(cited, self._objects.location.root)
        if is_new or self.change is None or self.work.source(path):
            return path
        changed = [*self.change.whole.changes, *(change.path for change in self.change.snapshot.work)]
        alike = {other for other in changed if path.endswith(f"/{other}") or other.endswith(f"/{path}")}
        return alike.pop() if len(alike) == 1 else path


def _approvals_so_far(found: Coverage) -> list[str]:
    """Also the branch's newest where the work has been rewritten since, because the author may go back to it."""
    ledger = found.branch.ledger
    own = [approval for approval in ledger.approvals if approval.branch == found.branch.name]
    own = [approval for approval in own if approval.change.point == found.point.commit]
    chain = ledger.chain(approval.id for approval in [*own[-1:], *found.match.approvals])
    return [approval.id for approval in chain[-_MOST_APPROVALS:]]


def _why_not_pre_existing(finding: Finding, whole: Tree) -> str:
    change = whole.change_to(finding.file or "")
    if change and change.old is None:
        return "this branch added the file"
    if finding.anchor and finding.anchor.line:
        is_added = whole.adds(finding.anchor.file, range(finding.anchor.line, finding.anchor.line + 1))
    else:
        quoted = (finding.quote or "").encode().splitlines()[:1]
        is_added = any(checksum(line, is_added=True) in whole.edits for line in quoted)
    return "this branch added the line" if is_added else ""
