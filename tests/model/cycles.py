"""Cycles made by the transitions alone, with no machine."""

from itertools import count

from msgspec.structs import replace

from codex_review.model import counters, rulings, transitions
from codex_review.model.change import ReviewedChange
from codex_review.model.finding import Finding
from codex_review.model.record import Moment, Round
from codex_review.model.step import Step

CHANGE = ReviewedChange(base="", base_name="", start="", head="")
_orders = count(1)


def moment():
    return Moment("2027-01-01T00:00:00Z", next(_orders))


def new_cycle(limit=5, calibrated=True):
    return replace(transitions.blank(limit, moment()), calibrated=calibrated)


def claim(title="Wrong", severity="critical", **fields):
    return {"title": title, "severity": severity} | fields


def after_round(cycle, phase, *claims, may_be_late=False, **ruled):
    occasion = rulings.Occasion(cycle.id, len(cycle.rounds) + 1, moment(), cycle.calibrated)
    known = [
        rulings.rule(each, ruled[each.id], "Why", occasion)
        if each.id in ruled and (each.phase, each.status) == (phase, "open")
        else each
        for each in cycle.findings
    ]
    findings = known
    for fields in claims:
        new = Finding(phase=phase, **fields)
        findings, _ = rulings.add(findings, new, rulings.repeated(new, findings[: len(known)]), may_be_late, occasion)
    done = Round(
        number=occasion.round,
        phase=phase,
        iteration=counters.tally(cycle, phase).iteration + 1,
        limit=cycle.max_iterations,
        attempt="attempt",
        subject="subject",
        reviewer="codex",
        change=CHANGE if phase == "code" else None,
    )
    cycle = transitions.count_round(replace(cycle, findings=findings), done)
    return transitions.conclude(cycle, cycle.rounds[-1], Step(id="", at="", order=0, change=CHANGE), occasion.moment)


def after_waiver(cycle, name):
    return transitions.waive(cycle, cycle.finding(name), "Accepted", moment())
