"""What is remembered of findings after their round: in `findings`, for the reviewer, for the gate and by id."""

import pytest

from codex_review.approvals.ledger import open_branch
from codex_review.commands.findings import findings
from codex_review.errors import ReviewError
from codex_review.findings import ids
from codex_review.findings.plans import rejecting_cycle
from codex_review.store.ledger_file import read_ledger
from codex_review.text import digest_of
from tests.rules.test_blockers import BUG
from tests.rules.test_coverage import SIDE, table

NIT = "edit a5 x; edit b5 y; approve Nit{}+minor; commit; task Next"
WAIVED = "edit a5 bug; reject Bug@a.py:5+important; waive F1; commit; task Next; edit a30 more"
OLD = "edit a5 x; approve Old@a.py:20+old; commit; task Next; edit a30 more"
PLAN = "plan First Gap"


@table(
    on_a_line=(NIT.format("@a.py:5"), ["Nit"]),
    its_file_moved=(NIT.format("@a.py:5") + "; git mv a.py c.py; edit a9 near c.py", ["Nit"]),
    its_line_rewritten=(NIT.format("@a.py:5") + "; edit a5 other", []),
    rewritten_in_its_own_cycle=("edit a5 x; approve Nit@a.py:5+minor; edit a5 other", ["Nit"]),
    on_a_file=(NIT.format("@a.py") + "; edit a5 other", ["Nit"]),
    its_file_deleted=(NIT.format("@a.py") + "; rm a.py", []),
    no_place=(NIT.format("") + "; publish; edit a5 other", ["Nit"]),
    no_place_and_both_files_edited=(NIT.format("") + "; edit a20 x; edit b20 y", ["Nit"]),
    no_place_and_its_work_undone=(NIT.format("") + "; edit a5 5; edit b5 5; edit b9 z", []),
    on_another_branch=(NIT.format("@a.py:5") + f"; {SIDE}", ["Nit"]),
    on_a_plan=(PLAN, ["Gap"]),
    on_a_plan_that_was_given_up=(f"{PLAN}; stop", []),
    on_a_plan_whose_code_was_approved=(f"{PLAN}; edit a5 x; approve; task Next", ["Gap"]),
    on_a_single_plan=(f"{PLAN} --once=1; edit a5 x; approve --once=1", ["Gap"]),
    on_a_single_plan_that_was_replaced=(f"{PLAN} --once=1; plan Second --once=1", []),
)
def test_what_findings_lists(history, steps, expected):
    assert [row.finding.title for row in findings(history.play(steps).store, "open")] == expected


@table(
    a_waiver=(f"{WAIVED}; review Bug@a.py:5+important", ("APPROVED", ["carried", "repeated"])),
    in_other_letters=(f"{WAIVED}; review BUG@a.py:5+important", ("APPROVED", ["carried", "repeated"])),
    two_lines_above=(f"{WAIVED}; review Bug@a.py:3+important", ("APPROVED", ["carried", "repeated"])),
    two_lines_below=(f"{WAIVED}; review Bug@a.py:7+important", ("APPROVED", ["carried", "repeated"])),
    with_no_line=(f"{WAIVED}; review Bug@a.py+important", ("APPROVED", ["carried", "repeated"])),
    three_lines_above=(f"{WAIVED}; review Bug@a.py:2+important", ("CHANGES_REQUESTED", ["raised"])),
    three_lines_below=(f"{WAIVED}; review Bug@a.py:8+important", ("CHANGES_REQUESTED", ["raised"])),
    in_another_file=(f"{WAIVED}; review Bug@b.py:5+important", ("CHANGES_REQUESTED", ["raised"])),
    another_title=(f"{WAIVED}; review Slow@a.py:5+important", ("CHANGES_REQUESTED", ["raised"])),
    graver=(f"{WAIVED}; review Bug@a.py:5", ("CHANGES_REQUESTED", ["raised"])),
    on_changed_code=(f"{WAIVED}; edit a5 other; review Bug@a.py:5+important", ("CHANGES_REQUESTED", ["raised"])),
    pre_existing=(f"{OLD}; review Old@a.py:20+old", ("APPROVED", ["carried", "repeated"])),
    now_caused_by_the_work=(f"{OLD}; review Old@a.py:20", ("CHANGES_REQUESTED", ["raised"])),
)
def test_a_known_finding_stands_in_for_its_repeat(history, steps, expected):
    (finding,) = history.play(steps).store.load().findings
    assert (history.result.status, [event.kind for event in finding.history if event.round]) == expected


def test_a_carried_finding_takes_a_new_id_only_where_its_own_is_taken(history):
    history.play(f"{WAIVED}; reject Slow@b.py:5; reject F1=open Bug@a.py:5+important")
    assert [(each.id, each.title) for each in history.store.load().findings] == [("F1", "Slow"), ("F2", "Bug")]


@table(
    edited=("edit a5 fix", ["Bug"]),
    its_file_put_back=("edit a5 5; edit b5 x", ["Bug"]),
    rebased=("commit; target edit b5 x; rebase", ["Bug"]),
    the_same_content=("true", []),
    another_branch=("git switch -qc other; edit a5 fix", []),
    published=("commit; publish; edit b5 x", []),
)
def test_a_single_review_rules_on_the_last_one(history, steps, expected):
    history.play(f"{BUG} --once=1; {steps}; review --once=1 F1=fixed")
    assert [finding.title for finding in history.spec.findings] == expected


@table(
    sent_back=(PLAN, ["First"]),
    in_an_archive=(f"{PLAN}; task Next", ["First"]),
    fixed_by_another_text=(f"{PLAN}; plan Second F1=fixed", ["First"]),
    fixed_with_no_edit=(f"{PLAN}; plan First F1=fixed", []),
    upheld=(f"{PLAN}; plan Second F1=open", ["First", "Second"]),
    withdrawn=(f"{PLAN}; plan Second F1=withdrawn", []),
    waived=(f"{PLAN}; waive F1", []),
    stopped=(f"{PLAN}; stop", []),
    stopped_and_sent_back_again=(f"plan Second Hole; stop; {PLAN}", ["First"]),
    minor=(f"{PLAN}+minor", []),
    by_a_single_review=(f"{PLAN} --once=1", []),
)
def test_which_plans_stay_rejected(history, steps, expected):
    ledger = read_ledger(history.play(steps).store.paths)
    assert [text for text in ("First", "Second") if rejecting_cycle(ledger, "other", digest_of(text))] == expected


def test_an_edit_of_a_rejected_plan_is_rejected_for_its_own_author(history):
    def rejected_for():
        ledger = read_ledger(history.store.paths)
        return [name for name in ("author", "other") if rejecting_cycle(ledger, name, digest_of("Edited"))]

    history.play(PLAN)
    assert rejected_for() == ["author"]
    history.play("edit a5 x; approve")
    assert rejected_for() == []


@pytest.mark.parametrize(("text", "carried"), [("First", ["Gap"]), ("Second", [])])
def test_a_plans_blocker_is_carried_to_the_same_text(history, text, carried):
    history.play(f"{PLAN}; task Next; plan {text} F1=fixed")
    assert [finding.title for finding in history.spec.findings] == carried


@table(
    the_cycles=((BUG, " f1 ", "open"), "Bug"),
    an_earlier_cycles=((f"{BUG}; task Next", "F1", "open"), "Bug"),
    the_present_one_first=((f"{NIT.format('')}; {BUG}", "F1", "open"), "Bug"),
    the_only_open_one=((f"{BUG}; waive F1; task Next; {NIT.format('')}", "F1", "open"), "Nit"),
    the_only_waived_one=((f"{BUG}; waive F1; task Next; {NIT.format('')}", "F1", "waived"), "Bug"),
    a_single_reviews=((f"{BUG} --once=1", "F1", None), "Bug"),
    a_single_review_before_the_round=((f"{BUG} --once=1; reject Slow", "F1", "open"), "Slow"),
    a_single_review_after_it=((f"{BUG}; reject Slow --once=1", "F1", "open"), "F1 could mean more than one finding."),
    another_branchs=((f"{BUG}; commit; {SIDE}", "F1", "open"), "There is no finding F1."),
    waived=((f"{BUG}; waive F1", "F1", "open"), "F1 is already waived."),
    not_waived=((BUG, "F1", "waived"), "F1 is not waived."),
)
def test_what_a_short_id_means(history, steps, expected):
    steps, name, status = steps
    store = history.play(steps).store
    with open_branch(store, store.load()) as branch:
        try:
            meant = ids.find(name, branch.name, branch.cycle, branch.ledger, status)
        except ReviewError as error:
            assert error.cause == expected
        else:
            assert meant.title == expected
            assert ids.find(meant.key.swapcase(), "other", None, branch.ledger, status).id == meant.key


@table(
    waived=(f"{BUG}; waive F1", (True, "APPROVED")),
    taken_back=(f"{BUG}; waive F1; waive F1 undo", (False, "CHANGES_REQUESTED")),
    a_minor_one_taken_back=("edit a5 x; approve Nit+minor; waive F1; waive F1 undo", (True, "APPROVED")),
    on_the_plan_after_the_code=(f"{PLAN}; waive F1; edit a5 x; approve; waive F1 undo", (True, "APPROVED")),
)
def test_a_cycles_verdict_follows_its_waivers(history, steps, expected):
    cycle = history.play(steps).store.load()
    assert (cycle.closed, cycle.last_review_status, bool(cycle.verdict)) == (*expected, expected[0])
