import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codex_review.findings import rulings
from codex_review.findings.standing import Standing, by_standing, standing
from codex_review.model.finding import SEVERITIES
from codex_review.model.record import Cycle
from tests.model.cycles import after_round, after_waiver, as_finding, claim, moment, new_cycle


def blocking(cycle):
    return [each.id for each in cycle.blockers()]


@pytest.mark.parametrize(
    ("fields", "calibrated", "expected"),
    [
        (claim(), True, Standing.BLOCKING),
        (claim(severity="important"), True, Standing.BLOCKING),
        (claim(severity="minor"), True, Standing.NON_BLOCKING),
        (claim(severity="minor"), False, Standing.BLOCKING),
        (claim(severity="important", late=True), True, Standing.NON_BLOCKING),
        (claim(severity="important", late=True), False, Standing.BLOCKING),
        (claim(pre_existing=True), False, Standing.PRE_EXISTING),
        (claim(repeats_waived=True), False, Standing.NON_BLOCKING),
        (claim(status="waived"), True, Standing.WAIVED),
        (claim(status="fixed"), True, Standing.FIXED),
    ],
)
def test_a_findings_standing(fields, calibrated, expected):
    finding = as_finding(fields, "code", calibrated)
    assert standing(finding, Cycle(findings=[finding]).blockers()) is expected


@pytest.mark.parametrize(
    ("fields", "blocks"),
    [
        (claim(severity="important"), False),
        (claim(severity="critical"), True),
        (claim(severity="important", caused_by_last_change=True), True),
        (claim(severity="important", repeats="F1"), True),
    ],
)
def test_late_on_unchanged_code_only_a_new_important_finding_is_demoted(fields, blocks):
    cycle = after_round(new_cycle(), "code", claim("First"))
    assert bool(blocking(after_round(cycle, "code", fields, may_be_late=True, F1="fixed"))) == blocks


@pytest.mark.parametrize(("severity", "blockers"), [("minor", []), ("important", []), ("critical", ["F2"])])
def test_a_repeat_of_a_waived_finding_blocks_only_if_it_is_graver(severity, blockers):
    cycle = after_waiver(after_round(new_cycle(), "code", claim(severity="important")), "F1")
    assert blocking(after_round(cycle, "code", claim("Again", severity, repeats="F1"))) == blockers


def test_a_waiver_and_taking_it_back_both_extend_to_its_repeats():
    cycle = after_round(new_cycle(), "code", claim(file="a.py"))
    cycle = after_waiver(after_round(cycle, "code", claim(file="b.py", repeats="F1"), F1="open"), "F1")
    assert blocking(cycle) == []
    assert blocking(after_waiver(cycle, "F1", "unwaived")) == ["F1", "F2"]


def test_a_repeat_that_adds_nothing_is_an_event_of_the_first():
    cycle = after_round(after_round(new_cycle(), "code", claim()), "code", claim(), F1="open")
    (only,) = cycle.findings
    assert [event.kind for event in only.history] == ["raised", "upheld", "repeated"]


@pytest.mark.parametrize(("own", "name"), [([], "F2"), ([claim("a"), claim("b")], "F3")])
def test_a_carried_finding_keeps_its_key_and_if_it_is_free_its_id(own, name):
    earlier = after_round(new_cycle(), "code", claim("Other"), claim()).finding("F2")
    cycle = after_round(new_cycle(), "plan", *own)
    carried = rulings.carry(cycle.findings, earlier, rulings.Stamp(cycle.id, 1, moment()))[-1]
    assert (carried.id, carried.key, carried.is_carried) == (name, earlier.key, True)


IDS = st.sampled_from([f"F{number}" for number in range(1, 7)])
RAISED = st.fixed_dictionaries(
    {
        "severity": st.sampled_from(SEVERITIES),
        "title": st.sampled_from("abc"),
        "pre_existing": st.booleans(),
        "repeats": st.none() | IDS,
        "caused_by_last_change": st.booleans(),
    }
)
RULINGS = st.dictionaries(IDS, st.sampled_from(["fixed", "withdrawn", "open"]))
ROUND = st.tuples(st.sampled_from(["plan", "code"]), RULINGS, st.lists(RAISED, max_size=3), st.none() | IDS)


@settings(derandomize=True, database=None, max_examples=200, deadline=None)
@given(st.lists(ROUND, max_size=6), st.booleans())
def test_a_blocker_closes_only_by_a_ruling_or_a_waiver_and_a_critical_finding_always_blocks(rounds, calibrated):
    cycle = new_cycle()
    for phase, ruled, raised, waiver in rounds:
        before = cycle.blockers()
        cycle = after_round(cycle, phase, *raised, may_be_late=True, calibrated=calibrated, **ruled)
        for finding in before:
            stands = finding.phase != phase or ruled.get(finding.id, "open") == "open"
            assert (finding.id in blocking(cycle)) == stands
        if any(each["severity"] == "critical" and not each["pre_existing"] for each in raised):
            assert (
                any(each.status == "waived" for each in cycle.findings) or cycle.verdict.status == "CHANGES_REQUESTED"
            )
        if waiver in blocking(cycle):
            cycle = after_waiver(cycle, waiver)
        listed = [finding.id for group in by_standing(cycle.findings, cycle.blockers()).values() for finding in group]
        assert sorted(listed) == sorted(f"F{number + 1}" for number in range(len(cycle.findings)))
        assert cycle.inconsistency() is None
