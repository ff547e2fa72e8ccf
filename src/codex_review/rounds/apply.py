"""From a round's outcome to the cycle's new record. No input or output here."""

from msgspec.structs import replace

from codex_review.model import counters, rulings, transitions
from codex_review.model.finding import Finding
from codex_review.model.record import Cycle, Failure, Moment, Round
from codex_review.rounds.spec import Failed, Outcome, Spec
from codex_review.text import printable


def apply(cycle: Cycle, spec: Spec, outcome: Outcome, moment: Moment) -> Cycle:
    done = outcome.done
    occasion = rulings.Occasion(cycle.id, done.number, moment, spec.config.calibrated)
    findings = [_ruled(finding, outcome, occasion) for finding in outcome.findings]
    is_late_round = counters.real_reviews(cycle, done.phase) + 1 >= rulings.LATE_FROM_REVIEW
    earlier_ids = {finding.id for finding in findings}
    ids = []
    for new in outcome.raised:
        earlier = rulings.repeated(new, [each for each in findings if each.id in earlier_ids])
        known = None if earlier else rulings.recalled(new, outcome.known, occasion.calibrated)
        if known:
            findings, name = rulings.recall(findings, known, new, occasion)
        else:
            may_be_late = is_late_round and new.file in outcome.seen_before
            findings, name = rulings.add(findings, new, earlier, may_be_late, occasion)
        ids.append(name)
    candidates = [
        replace(each, finding=ids[outcome.positions[each.id]]) if each.id in outcome.positions else each
        for each in done.candidates
    ]
    cycle = transitions.remember_session(replace(cycle, findings=findings), done.reviewer, outcome.session)
    return _record(cycle, spec, replace(done, candidates=candidates), moment)


def apply_stored(cycle: Cycle, spec: Spec, moment: Moment) -> Cycle:
    """The answer to an identical request. An approval is free, and a refusal spends a round, so that a loop ends."""
    last, pending = cycle.rounds[-1], spec.pending
    if last.verdict == "APPROVED":
        cycle = transitions.hand_to(cycle, spec.claude_session)
        return transitions.conclude(cycle, replace(last, plan_path=pending.plan_path), None, moment)
    again = replace(
        pending,
        stored=True,
        session=last.session,
        model=last.model,
        summary=last.summary,
        question=last.question,
        unread=last.unread,
        change=last.change,
    )
    return _record(cycle, spec, again, moment)


def apply_failure(cycle: Cycle, spec: Spec, failed: Failed, moment: Moment) -> Cycle:
    """Nothing that the request asked for is kept: only that it failed, and what it cost."""
    pending = spec.pending
    if failed.session.id == spec.session.id:
        cycle = transitions.remember_session(cycle, pending.reviewer, failed.session)
    cycle = transitions.spend(cycle, failed.seconds, failed.tokens)
    failure = Failure(pending.phase, printable(failed.error.cause), printable(failed.error.fix))
    return transitions.fail(cycle, pending.attempt, failure, moment)


def _ruled(finding: Finding, outcome: Outcome, occasion: rulings.Occasion) -> Finding:
    if finding.phase != outcome.done.phase or finding.status != "open":
        return finding
    if finding.id in outcome.answers:
        finding = rulings.answer(finding, outcome.answers[finding.id], occasion)
    ruling = outcome.rulings.get(finding.id)
    if ruling is None:
        return replace(finding, fix_diff="", order=occasion.moment.order)
    return rulings.rule(finding, ruling.status, ruling.reason, occasion)


def _record(cycle: Cycle, spec: Spec, done: Round, moment: Moment) -> Cycle:
    request = spec.request
    done = replace(done, at=moment.at, order=moment.order)
    cycle = replace(
        cycle,
        max_iterations=done.limit,
        chosen_reviewer=request.reviewers[0] if request.reviewers else cycle.chosen_reviewer,
        calibrated=spec.config.calibrated,
        claude_session=spec.claude_session,
        scope=spec.scope,
        left_out=spec.left_out,
        last_request=spec.key,
    )
    cycle = transitions.count_round(transitions.spend(cycle, done.seconds, done.tokens), done)
    step = spec.change.step(done.change, moment) if spec.change and done.change else None
    return transitions.conclude(cycle, cycle.rounds[-1], step, moment)
