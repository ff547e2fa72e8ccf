"""Cycles made by the transitions alone, with no machine."""

from itertools import count

import msgspec
from msgspec.structs import replace

from codex_review.findings import rulings
from codex_review.findings.waivers import with_decision
from codex_review.model import counters, transitions
from codex_review.model.approval import Approval
from codex_review.model.change import ReviewedChange
from codex_review.model.finding import Finding
from codex_review.model.record import Moment, Round

CHANGE = ReviewedChange(base="", base_name="", start="", head="")
_orders = count(1)


def moment():
    return Moment("2027-01-01T00:00:00Z", next(_orders))


def new_cycle(limit=5):
    return transitions.blank(limit, moment())


def claim(title="Wrong", severity="critical", **fields):
    return {"title": title, "severity": severity} | fields


def as_finding(fields, phase, calibrated):
    return msgspec.convert(fields | {"phase": phase, "calibrated": calibrated}, Finding)


def after_round(cycle, phase, *claims, may_be_late=False, calibrated=True, **ruled):
    stamp = rulings.Stamp(cycle.id, len(cycle.rounds) + 1, moment())
    known = [
        rulings.with_event(each, stamp.event(ruled[each.id].replace("open", "upheld"), "Why"))
        if each.id in ruled and (each.phase, each.status) == (phase, "open")
        else each
        for each in cycle.findings
    ]
    findings = known
    for fields in claims:
        new = as_finding(fields, phase, calibrated)
        findings, _ = rulings.add(
            findings, new, None, rulings.repeated(new, findings[: len(known)]), may_be_late, stamp
        )
    done = Round(
        number=stamp.round,
        position=stamp.round,
        phase=phase,
        iteration=counters.tally(cycle, phase).iteration + 1,
        limit=cycle.max_iterations,
        attempt="attempt",
        subject="subject",
        reviewer="codex",
        change=CHANGE if phase == "code" else None,
    )
    cycle = transitions.count_round(replace(cycle, findings=findings), done)
    return transitions.conclude(cycle, cycle.rounds[-1], Approval(id="", at="", order=0, change=CHANGE), stamp.moment)


def after_waiver(cycle, name, kind="waived"):
    return with_decision(cycle, cycle.finding(name), rulings.Stamp("", 0, moment()).event(kind, "Accepted"))
