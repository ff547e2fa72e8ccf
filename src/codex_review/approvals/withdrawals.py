"""What a withdrawal in a shared note means for the clone that reads it."""

from collections.abc import Collection, Sequence

from msgspec import Struct
from msgspec.structs import asdict, replace

from codex_review.approvals.branch import Branch
from codex_review.findings.presence import has_settled_code
from codex_review.git.tree import Tree
from codex_review.model.approval import Approval
from codex_review.model.changeset import Changeset, blob_of
from codex_review.model.finding import Anchor, Event, Finding, Sighting
from codex_review.model.ledger import Ledger, Review
from codex_review.model.note import Caveat, SharedApproval, Withdrawal
from codex_review.model.record import now


def bears_on(withdrawal: Withdrawal, approvals: Sequence[Approval | SharedApproval], tree: Tree) -> bool:
    """A new approval of the same work does not escape it, since that reviewer was not told."""
    return withdrawal.names(approvals) or has_settled_code(_sighting(withdrawal), tree)


class Withdrawn(Struct, frozen=True):
    """What the notes hold against some work."""

    # Each with only the blockers that this clone lacks. One that it has is judged like any other.
    unanswered: list[Withdrawal] = []
    # The ids of the others, and the waivers of the notes that answer them.
    answered: set[str] = set()
    waivers: list[Finding] = []

    @property
    def blockers(self) -> list[Finding]:
        caveats = {caveat.key: caveat for withdrawal in self.unanswered for caveat in withdrawal.blockers}
        return [as_finding(caveat) for caveat in caveats.values()]


def withdrawn(branch: Branch, approvals: Sequence[Approval], tree: Tree) -> Withdrawn:
    if not branch.withdrawals:
        return Withdrawn()
    ledger = branch.ledger
    given = [listed for approval in approvals for listed in approval.listed or [approval]]
    answering = [note for note in ledger.approvals if note.answers and _is_about(note, given, tree)]
    answered = {name for note in answering for name in note.answers}
    keys = dict.fromkeys(key for note in answering for listed in note.listed for key in listed.caveats)
    waivers = [finding for key in keys if (finding := ledger.findings.get(key)) and finding.status == "waived"]
    # A round on work that was rewritten rests on no earlier approval, but is still about the same task.
    own = [approval for approval in ledger.approvals if approval.branch == branch.name and not approval.note]
    rewritten = [each for each in own if each.change.point == tree.point and each.files.by_path.keys() & tree.changes]
    unanswered = []
    for withdrawal in branch.withdrawals:
        unknown = [caveat for caveat in withdrawal.blockers if not ledger.review_of(as_finding(caveat))]
        if unknown and withdrawal.id not in answered and bears_on(withdrawal, given + rewritten, tree):
            unanswered.append(replace(withdrawal, blockers=unknown))
    return Withdrawn(unanswered, answered, waivers)


def _is_about(note: Approval, approvals: Sequence[Approval], tree: Tree) -> bool:
    """Whether this work has all of the note's, also where it is covered by this clone's own approvals."""
    ids = {approval.id for approval in approvals}
    return ids.issuperset(listed.id for listed in note.listed) or note.files.by_path == tree.changes


def taken_over(ledger: Ledger, withdrawals: Sequence[Withdrawal], branch: str) -> Ledger:
    """With their blockers as findings of this branch, for its reviewer to rule on or its user to waive."""
    reviews, findings = dict(ledger.reviews), dict(ledger.findings)
    for withdrawal in withdrawals:
        name, sighting, keys = _review_id(withdrawal.id), _sighting(withdrawal), {}
        for caveat in withdrawal.blockers:
            raised = Event(0, "raised", caveat.title, now().at, withdrawal.order, name, sighting)
            finding = as_finding(caveat).with_history([raised])
            if change := sighting.files.by_path.get(caveat.file or ""):
                anchor = Anchor(file=change.path, line=caveat.line, blob=blob_of(change.new), point=withdrawal.point)
                finding = replace(finding, anchor=anchor)
            findings[caveat.key] = finding
            keys[caveat.key.partition("@")[0]] = caveat.key
        reviews[name] = Review(id=name, branch=branch, task="A review in another clone", findings=keys)
    return replace(ledger, reviews=reviews, findings=findings)


def given_back(ledger: Ledger, answered: Collection[str]) -> Ledger:
    """Without the blockers that came from these withdrawals, unless a round or the user has had them since."""
    reviews, findings = dict(ledger.reviews), dict(ledger.findings)
    for name in reviews.keys() & map(_review_id, answered):
        keys = reviews[name].findings.values()
        if all(len(findings[key].history) == 1 for key in keys):
            findings = {key: finding for key, finding in findings.items() if key not in keys}
            del reviews[name]
    return replace(ledger, reviews=reviews, findings=findings)


def _review_id(withdrawal_id: str) -> str:
    return f"note-{withdrawal_id}"


def _sighting(withdrawal: Withdrawal) -> Sighting:
    files = Changeset(withdrawal.files)
    return Sighting(point=withdrawal.point, whole=files, files=files, approvals=withdrawal.approvals)


def as_finding(caveat: Caveat, at: str = "") -> Finding:
    """`at` is the time of its waiver, if it has one."""
    fields = asdict(caveat)
    fields["raised_as"] = fields.pop("severity")
    reason = fields.pop("reason")
    history = [Event(0, "waived", reason, at)] if caveat.status == "waived" else []
    return Finding(id=caveat.key, history=history, **fields)
