"""What a withdrawal in a shared note means for the clone that reads it."""

from collections.abc import Sequence

from msgspec.structs import asdict, replace

from codex_review.approvals.branch import Branch
from codex_review.model.approval import Approval
from codex_review.model.finding import Event, Finding, Sighting
from codex_review.model.ledger import Ledger, Review
from codex_review.model.note import Caveat, Withdrawal
from codex_review.model.record import now


def unanswered(branch: Branch, approvals: Sequence[Approval]) -> list[Withdrawal]:
    """Those of these approvals. A blocker that this clone has itself is left out, and judged like any other."""
    answered = {name for approval in approvals for name in approval.answers}
    found = []
    for withdrawal in branch.withdrawals:
        unknown = [caveat for caveat in withdrawal.blockers if not branch.ledger.review_of(as_finding(caveat))]
        if unknown and withdrawal.id not in answered and withdrawal.names(approvals):
            found.append(replace(withdrawal, blockers=unknown))
    return found


def taken_over(ledger: Ledger, withdrawals: Sequence[Withdrawal], branch: str, sighting: Sighting) -> Ledger:
    """With their blockers as findings on this branch's work, for its reviewer to rule on or its user to waive."""
    reviews, findings = dict(ledger.reviews), dict(ledger.findings)
    for withdrawal in withdrawals:
        name, keys = f"note-{withdrawal.id}", {}
        for caveat in withdrawal.blockers:
            raised = Event(0, "raised", caveat.title, now().at, withdrawal.order, name, sighting)
            findings[caveat.key] = as_finding(caveat).with_history([raised])
            keys[caveat.key.partition("@")[0]] = caveat.key
        reviews[name] = Review(id=name, branch=branch, task="A review in another clone", findings=keys)
    return replace(ledger, reviews=reviews, findings=findings)


def as_finding(caveat: Caveat, at: str = "") -> Finding:
    """`at` is the time of its waiver, if it has one."""
    fields = asdict(caveat)
    reason = fields.pop("reason")
    history = [Event(0, "waived", reason, at)] if caveat.status == "waived" else []
    return Finding(id=caveat.key, history=history, **fields)
