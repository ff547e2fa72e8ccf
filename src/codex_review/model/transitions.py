"""The only writers of a cycle's record, with `rounds.apply` and `findings.waivers`. Each returns a new cycle."""

import os

from msgspec.structs import replace

from codex_review.model import counters
from codex_review.model.approval import Approval
from codex_review.model.finding import Finding, by_severity
from codex_review.model.record import ApprovedPlan, Cycle, Failure, Moment, Round, Scope, Tally, Verdict
from codex_review.model.reviewers import ATTACHABLE
from codex_review.model.session import Session, Tokens


def new_id() -> str:
    return os.urandom(4).hex()


def blank(limit: int, moment: Moment) -> Cycle:
    return Cycle(id=new_id(), max_iterations=limit, started_at=moment.at)


def begin(
    cycle: Cycle, label: str, scope: Scope, left_out: dict[str, str], reviewer: str | None, author_session: str
) -> Cycle:
    return replace(
        cycle,
        phase="initialized",
        task_description=label,
        scope=scope,
        left_out=left_out,
        chosen_reviewer=reviewer,
        opened_by=author_session,
        author_session=author_session,
    )


def begin_once(label: str, about: str, moment: Moment) -> Cycle:
    return replace(blank(1, moment), once=True, task_description=label, about=about)


def assign(cycle: Cycle, branch: str) -> Cycle:
    return replace(cycle, branch=branch)


def set_field(cycle: Cycle, name: str, value: str | int) -> Cycle:
    cycle = replace(cycle, **{name: value})
    if name != "session_id":
        return cycle
    sessions = {who: session for who, session in cycle.sessions.items() if value or who != ATTACHABLE}
    return replace(cycle, sessions=sessions, last_request="")


def reset(cycle: Cycle, limit: int) -> Cycle:
    return replace(
        cycle,
        iteration=0,
        reviews_completed=0,
        other_tally=Tally(),
        max_iterations=limit,
        verdict=None,
        failure=None,
        last_review_status="",
        last_request="",
        closed=False,
    )


def remember_session(cycle: Cycle, reviewer: str, session: Session) -> Cycle:
    if not session.id or (reviewer in cycle.sessions and not session.briefed):
        return cycle
    cycle = replace(cycle, sessions=cycle.sessions | {reviewer: session})
    if reviewer == ATTACHABLE and (session.ours or not cycle.session_id):
        return replace(cycle, session_id=session.id)
    return cycle


def spend(cycle: Cycle, seconds: float, tokens: Tokens) -> Cycle:
    return replace(cycle, seconds=round(cycle.seconds + seconds, 2), tokens=cycle.tokens + tokens)


def fail(cycle: Cycle, attempt: str, failure: Failure, moment: Moment) -> Cycle:
    return replace(
        cycle,
        last_attempt=attempt,
        failure=replace(failure, order=moment.order),
        verdict=None,
        last_review_status="ERROR",
        last_review_timestamp=moment.at,
    )


def count_round(cycle: Cycle, done: Round) -> Cycle:
    """Add a round whose findings are already entered."""
    done = replace(
        done,
        verdict=cycle.decision(done.phase),
        blockers=[finding.id for finding in cycle.blockers(done.phase)],
    )
    return replace(
        cycle,
        rounds=[*cycle.rounds, done],
        phase=done.phase,
        counted_phase=done.phase,
        iteration=done.iteration,
        reviews_completed=counters.tally(cycle, done.phase).reviews_completed + 1,
        other_tally=_tally_left_behind(cycle, done),
        last_review_timestamp=done.at,
        last_attempt=done.attempt,
        latest_plan=done.request_file if done.phase == "plan" else cycle.latest_plan,
    )


def _tally_left_behind(cycle: Cycle, done: Round) -> Tally:
    """A phase that is left without its approval keeps its count, so that alternating phases lifts no limit."""
    left = cycle.counted_phase
    if left is None or left == done.phase:
        return cycle.other_tally
    if cycle.decision(left) == "APPROVED":
        return Tally()
    return counters.tally(cycle, left)


def conclude(cycle: Cycle, reviewed: Round, approval: Approval | None, moment: Moment) -> Cycle:
    """Give the verdict on a round's content. `approval` is what a code approval would cover."""
    status = cycle.decision(reviewed.phase)
    given = Verdict(status, reviewed.phase, reviewed.subject, reviewed.plan_path, moment.order)
    cycle = replace(cycle, verdict=given, phase=reviewed.phase, last_review_status=status, failure=None)
    if status != "APPROVED":
        return cycle
    if reviewed.phase == "plan":
        approved = ApprovedPlan(reviewed.request_file, reviewed.subject)
        return replace(cycle, approved_plan=approved, latest_plan=reviewed.request_file)
    assert approval
    approval = replace(
        approval,
        id=f"{cycle.id}.{len(cycle.approvals) + 1}",
        cycle=cycle.id,
        round=reviewed.number,
        task=cycle.task_description,
        reviewer=reviewed.reviewer,
        model=reviewed.model,
        sandbox=reviewed.sandbox,
        check=reviewed.check,
        at=moment.at,
        order=moment.order,
        caveats=[finding.key for finding in by_severity(cycle.findings) if _is_a_caveat(finding)],
    )
    # What `--base` and `--path` left out is the next round's work.
    scope = cycle.scope and Scope(cycle.scope.start)
    return replace(cycle, approvals=[*cycle.approvals, approval], closed=True, scope=scope)


def _is_a_caveat(finding: Finding) -> bool:
    """Whoever relies on a code approval should know of it."""
    return finding.status == "waived" or (finding.status == "open" and finding.severity != "minor")


def remove_verdict(cycle: Cycle) -> Cycle:
    return replace(cycle, verdict=None)


def hand_to(cycle: Cycle, author_session: str) -> Cycle:
    return replace(cycle, author_session=author_session or cycle.author_session)


def start_implementing(cycle: Cycle, users_edit: ApprovedPlan | None) -> Cycle:
    if users_edit:
        cycle = replace(cycle, approved_plan=users_edit, latest_plan=users_edit.file)
    return replace(cycle, phase="implementing")
