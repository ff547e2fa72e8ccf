"""The user's decisions on a cycle's findings, and what follows for its verdict. The functions are pure."""

from msgspec.structs import replace

from codex_review.findings.rulings import updated, with_event
from codex_review.model import transitions
from codex_review.model.finding import Event, Finding, with_repeats_settled
from codex_review.model.ledger import Ledger
from codex_review.model.record import Cycle


def with_decision(cycle: Cycle, finding: Finding, decision: Event) -> Cycle:
    """Waive a finding, or take that back. An approval that rested on the waiver then no longer stands."""
    decided = with_event(finding, replace(decision, cycle=cycle.id, round=len(cycle.rounds)))
    cycle = replace(cycle, findings=with_repeats_settled(updated(cycle.findings, decided)), last_request="")
    if decision.kind == "waived" or cycle.decision(finding.phase) == "APPROVED":
        return cycle
    if finding.phase == "code":
        cycle = replace(cycle, closed=False)
    if cycle.counted_phase == finding.phase:
        return replace(cycle, verdict=None, last_review_status="CHANGES_REQUESTED")
    return cycle


def with_decisions_in(ledger: Ledger, cycle: Cycle) -> Cycle:
    """Take over what the user decided from another branch, or after the cycle was archived."""
    for finding in cycle.findings:
        decision = ledger.findings.get(finding.key, finding).users_decision
        if decision and (finding.status, decision.kind) in (("open", "waived"), ("waived", "unwaived")):
            cycle = with_decision(cycle, finding, decision)
    given = cycle.verdict
    if given and given.subject and given.status != cycle.decision(given.phase):
        return transitions.remove_verdict(cycle)
    return cycle
