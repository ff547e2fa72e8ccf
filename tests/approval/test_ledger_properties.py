"""The pure rules, over many more histories than the installed command could run."""

from hypothesis import given, settings
from hypothesis import strategies as st

from codex_review.model import findings as ledger
from codex_review.model.record import SEVERITIES, Cycle, Finding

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
ROUND = st.tuples(
    st.sampled_from(["plan", "code"]),
    st.dictionaries(IDS, st.sampled_from(["fixed", "withdrawn", "open"])),
    st.lists(RAISED, max_size=3),
    st.none() | IDS,
)


@settings(derandomize=True, database=None, max_examples=300, deadline=None)
@given(st.lists(ROUND, max_size=6), st.booleans())
def test_a_blocker_closes_only_by_a_ruling_or_a_waiver_and_a_critical_finding_always_blocks(rounds, calibrated):
    cycle = Cycle(calibrated=calibrated)
    for number, (phase, rulings, raised, waiver) in enumerate(rounds, 1):
        before = {finding.id: finding.phase for finding in ledger.all_blockers(cycle)}
        for name, status in rulings.items():
            ledger.apply_ruling(cycle, phase, number, name, status, "")
        ids = ledger.add_findings(
            cycle, number, [Finding(phase=phase, **each) for each in raised], number, lambda _: True
        )
        blocking = {finding.id for finding in ledger.all_blockers(cycle)}
        for name, its_phase in before.items():
            assert (name in blocking) == (its_phase != phase or rulings.get(name, "open") == "open")
        for claim, name in zip(raised, ids, strict=True):
            if claim["severity"] == "critical" and not claim["pre_existing"] and not ledger.waived(cycle):
                assert name in blocking
                assert ledger.verdict(cycle, phase) == "CHANGES_REQUESTED"
        if waiver in blocking:
            ledger.waive(cycle, waiver, "Accepted")
        listed = [finding.id for group in ledger.by_standing(cycle).values() for finding in group]
        assert sorted(listed) == sorted(f"F{n}" for n in range(1, len(cycle.findings) + 1))
