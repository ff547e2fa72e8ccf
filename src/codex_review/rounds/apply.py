"""From a round's outcome to the cycle's new record. No input or output here."""

from msgspec.structs import replace

from codex_review.findings import rulings
from codex_review.model import counters, transitions
from codex_review.model.answers import responses
from codex_review.model.approval import Approval
from codex_review.model.finding import EventKind, Finding
from codex_review.model.record import Cycle, Failure, Moment, Round
from codex_review.rounds.spec import Evidence, Failed, Outcome, Spec
from codex_review.text import file_name, printable

_EVENTS: dict[str, EventKind] = {"open": "upheld", "minor": "demoted", "fixed": "fixed", "withdrawn": "withdrawn"}


def apply(cycle: Cycle, spec: Spec, outcome: Outcome, evidence: Evidence, moment: Moment) -> Cycle:
    done = outcome.done
    stamp = rulings.Stamp(cycle.id, done.number, moment)
    answers = responses(spec.request.text.text, [each.id for each in outcome.findings if each.status == "open"])
    findings = [_ruled(finding, answers, outcome, evidence, stamp) for finding in outcome.findings]
    is_late_round = counters.real_reviews(cycle, done.phase) + 1 >= rulings.LATE_FROM_REVIEW
    earlier_ids = {finding.id for finding in findings}
    ids = []
    for new, sighting in zip(outcome.raised, evidence.raised, strict=True):
        earlier = rulings.repeated(new, [finding for finding in findings if finding.id in earlier_ids])
        known = None if earlier else rulings.recalled(new, evidence.known)
        if known:
            findings, name = rulings.recall(findings, replace(known, located_in=done.number), new, sighting, stamp)
        else:
            was_shown = outcome.shown.is_unchanged or file_name(new.file or "") in outcome.shown.unchanged
            findings, name = rulings.add(findings, new, sighting, earlier, is_late_round and was_shown, stamp)
        ids.append(name)
    candidates = []
    for candidate in done.candidates:
        position = outcome.positions.get(candidate.id)
        candidates.append(candidate if position is None else replace(candidate, finding=ids[position]))
    cycle = transitions.remember_session(replace(cycle, findings=findings), done.reviewer, outcome.session)
    return _record(cycle, spec, replace(done, candidates=candidates), evidence.approval, moment)


def apply_stored(cycle: Cycle, spec: Spec, moment: Moment) -> Cycle:
    """The answer to an identical request. An approval is free, and a refusal spends a round, so that a loop ends."""
    last, pending = cycle.rounds[-1], spec.pending
    if last.verdict == "APPROVED":
        cycle = transitions.hand_to(cycle, spec.author_session)
        return transitions.conclude(cycle, replace(last, plan_path=pending.plan_path), None, moment)
    again = replace(
        pending,
        stored=True,
        session=last.session,
        model=last.model,
        summary=last.summary,
        question=last.question,
        unread=last.unread,
        check=last.check,
        change=last.change,
    )
    return _record(cycle, spec, again, None, moment)


def apply_failure(cycle: Cycle, spec: Spec, failed: Failed, moment: Moment) -> Cycle:
    """Nothing that the request asked for is kept: only that it failed, and what it cost."""
    pending = spec.pending
    if failed.session.id == spec.session.id:
        cycle = transitions.remember_session(cycle, pending.reviewer, failed.session)
    cycle = transitions.spend(cycle, failed.seconds, failed.tokens)
    failure = Failure(pending.phase, printable(failed.error.cause), printable(failed.error.fix))
    return transitions.fail(cycle, pending.attempt, failure, moment)


def _ruled(
    finding: Finding, answers: dict[str, str], outcome: Outcome, evidence: Evidence, stamp: rulings.Stamp
) -> Finding:
    if finding.phase != outcome.done.phase or finding.status != "open":
        return finding
    if finding.id in answers:
        finding = rulings.answer(finding, answers[finding.id], stamp)
    ruling = outcome.rulings.get(finding.id)
    if ruling is None:
        return finding
    kind = _EVENTS[ruling.status]
    event = stamp.event(kind, ruling.reason, evidence.upheld.get(finding.id), evidence.fixes.get(finding.id))
    return rulings.with_event(finding, event)


def _record(cycle: Cycle, spec: Spec, done: Round, approval: Approval | None, moment: Moment) -> Cycle:
    request = spec.request
    done = replace(done, at=moment.at, order=moment.order)
    cycle = replace(
        cycle,
        max_iterations=done.limit,
        chosen_reviewer=request.reviewers[0] if request.reviewers else cycle.chosen_reviewer,
        author_session=spec.author_session,
        scope=spec.scope,
        left_out=spec.left_out,
        last_request=spec.key,
    )
    cycle = transitions.count_round(transitions.spend(cycle, done.seconds, done.tokens), done)
    return transitions.conclude(cycle, cycle.rounds[-1], approval, moment)
