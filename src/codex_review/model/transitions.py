"""The rules for a cycle's counters and verdict. No input or output here."""

from codex_review.model import findings as ledger
from codex_review.model.record import Approval, ApprovedPlan, Cycle, Phase, Round, Verdict


def counters(cycle: Cycle, phase: Phase) -> tuple[int, int]:
    """`iteration` and `reviews_completed` as a round of this phase finds them."""
    if cycle.counted_phase not in (None, phase):
        return 0, 0
    return cycle.iteration, cycle.reviews_completed


def at_limit(cycle: Cycle, phase: Phase) -> bool:
    return counters(cycle, phase)[0] >= cycle.max_iterations


def counted_rounds(cycle: Cycle, phase: Phase) -> list[Round]:
    """The rounds since the counters last restarted."""
    completed = counters(cycle, phase)[1]
    return [each for each in cycle.rounds[-completed:] if each.phase == phase] if completed else []


def real_reviews(cycle: Cycle, phase: Phase) -> int:
    """A stored answer is no review, so repeating a request does not bring on the late-round rule."""
    return counters(cycle, phase)[1] - sum(each.stored for each in counted_rounds(cycle, phase))


def may_be_deep(cycle: Cycle, phase: Phase, subject: str) -> bool:
    """A phase's first round may, and so may a retry of one that lost a pass."""
    rounds = counted_rounds(cycle, phase)
    is_retry = bool(rounds) and rounds[-1].subject == subject and any(each.failure for each in rounds[-1].passes)
    return is_retry or not counters(cycle, phase)[1]


def complete(cycle: Cycle, done: Round) -> None:
    """Count a round whose answer is already in the ledger."""
    cycle.reviews_completed = counters(cycle, done.phase)[1] + 1
    cycle.iteration = done.iteration
    cycle.phase = cycle.counted_phase = done.phase
    cycle.last_review_timestamp, cycle.last_attempt = done.at, done.attempt
    done.verdict = ledger.verdict(cycle, done.phase)
    done.blockers = [finding.id for finding in ledger.blockers(cycle, done.phase)]
    cycle.rounds.append(done)
    if done.phase == "plan":
        cycle.latest_plan = request_file(done)
    conclude(cycle, done)


def conclude(cycle: Cycle, reviewed: Round) -> None:
    """Give the ledger's verdict on the content of a round."""
    status = ledger.verdict(cycle, reviewed.phase)
    cycle.verdict = Verdict(status, reviewed.phase, reviewed.subject, reviewed.plan_path)
    cycle.last_review_status, cycle.failure = status, None
    if status == "APPROVED" and reviewed.phase == "plan":
        cycle.approved_plan = ApprovedPlan(request_file(reviewed), reviewed.subject)
        cycle.latest_plan = request_file(reviewed)
    elif status == "APPROVED":
        cycle.approvals.append(Approval(reviewed.number))
        cycle.closed = True


def reset(cycle: Cycle) -> None:
    cycle.iteration = cycle.reviews_completed = 0
    cycle.verdict = cycle.failure = None
    cycle.last_review_status = cycle.last_request = ""
    cycle.closed = False


def request_file(done: Round) -> str:
    return f"{done.attempt}.request.md"


def note_file(phase: Phase, iteration: int) -> str:
    return f"notes/{phase}-review-{iteration}.md"
