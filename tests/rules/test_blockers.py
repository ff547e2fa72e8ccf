"""Which findings block a content. Each row says what `check` names: uncovered files, then blockers."""

import pytest

from codex_review.commands.findings import findings
from codex_review.commands.reporting import gather
from codex_review.commands.status import all_branches, status
from codex_review.findings.standing import Standing
from tests.rules.history import verdict
from tests.rules.test_coverage import ONE, SIDE, table

BUG = "edit a5 bug; reject Bug@a.py:5"
UNPLACED = "edit a5 bug; reject Bug"
NEW_FILE = "add c.py 'start()' 'risky()' 'stop()'; reject Bug@c.py:2"
FIXED = f"{BUG}; commit; edit a5 fix; approve F1=fixed; commit"
GUARDED = f"{BUG}; commit; add guard.py 'guard()'; approve F1=fixed; commit"
BOTH = "edit a5 one; add c.py one two three; approve"
SECRET = 'token = "ghp_' + 'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hJ3kL6"'
OTHER = "git switch -qc other; task Other"


@table(
    a_new_task=(f"{BUG}; commit; task Again", "a.py Bug"),
    left_out_of_a_later_task=(f"{BUG}; task Two; edit a5 x; edit b5 x; reject --path=b.py F1=open", "a.py b.py Bug"),
    a_new_branch=(f"{BUG}; {OTHER}; edit a20 more", "a.py Bug"),
    cycles_removed=(f"{BUG}; commit; forget", "a.py Bug"),
    accepted=(f"{BUG}; accept", "Bug"),
    rebased=(f"{BUG}; commit; target edit a35 x; rebase; forget", "a.py Bug"),
    edited_on_a_renamed_branch=(f"{BUG}; commit; git branch -m other; edit a5 other", "a.py Bug"),
    its_line_edited=(f"{BUG}; task Again; edit a5 other", "a.py Bug"),
    rebased_and_edited=(f"{BUG}; commit; target edit a35 x; rebase; edit a5 other", "a.py Bug"),
    its_line_removed=(f"{NEW_FILE}; sed -i 2d c.py; accept", "Bug"),
    edited_on_a_new_branch=(f"{NEW_FILE}; {OTHER}; sed -i s/risky/chancy/ c.py", "c.py Bug"),
    renamed=(f"{BUG}; {OTHER}; git mv a.py c.py; edit a9 near c.py; accept", "Bug"),
    renamed_and_edited=(f"{BUG}; git mv a.py c.py; edit a5 other c.py; accept", "Bug"),
    moved_into_another_file=(f"{NEW_FILE}; {OTHER}; cat c.py >> b.py; rm c.py", "b.py Bug"),
    edited_after_the_target_renamed_it=(f"{BUG}; commit; target git mv a.py c.py; rebase; edit a5 x c.py", "c.py Bug"),
    pushed=(f"{BUG}; commit; publish", "Bug"),
    pushed_with_no_place=(f"{UNPLACED}; commit; publish; target edit a35 x; rebase", "Bug"),
    no_place=(f"{UNPLACED}; task Again; edit a5 other", "a.py Bug"),
    no_place_on_a_new_branch=(f"{UNPLACED}; {OTHER}; edit a20 more", "a.py Bug"),
    several_lines_moved=(f"{NEW_FILE}; {OTHER}; sed -i '5r c.py' b.py; rm c.py; accept", "Bug"),
    a_deleted_file=("rm b.py; reject Bug@b.py:5; accept", "Bug"),
    its_version_is_not_kept=(f"add a.py '{SECRET}'; {BUG}; edit a5 other; forget", "a.py Bug"),
    a_binary_file=("printf 'a\\0' > c.bin; reject Bug@c.bin; printf 'b\\0' > c.bin; accept", "Bug"),
    an_earlier_try=(f"{BUG}; commit; edit a5 try; reject F1=open; {OTHER}; git checkout -q .", "a.py Bug"),
    approved_on_another_branch=(f"edit a5 bug; approve; commit; {SIDE}; {BUG}; commit; git switch -q feature", "Bug"),
    undoes_an_approved_task=(f"{BOTH}; edit a5 5; reject Bug; accept", "Bug"),
)
def test_a_blocker_follows_its_code(history, steps, expected):
    assert verdict(history.play(steps).check().coverage) == expected


@table(
    reverted=(f"{BUG}; git checkout -q .; edit a20 other", "a.py"),
    only_its_line_put_back=(f"edit a20 x; {BUG}; edit a5 5; edit a20 y", "a.py"),
    its_line_edited_on_a_branch_from_before=(f"{NEW_FILE}; commit; {SIDE}; add c.py 'start()' 'safe()'", "c.py"),
    reverted_with_no_place=(f"{UNPLACED}; git checkout -q .; edit a20 other", "a.py"),
    its_file_removed=(f"{NEW_FILE}; rm c.py; edit a20 other", "a.py"),
    back_to_the_approved_line=(f"{ONE}; {BUG}; git checkout -q .", "by One"),
    back_to_the_approved_task=(f"{ONE}; edit b5 bug; reject Bug Slow@b.py; git checkout -q .", "by One"),
    the_target_edits_its_place=(f"{BUG}; git checkout -q .; target edit a5 x; rebase; edit a20 other", "a.py"),
    another_branch_edits_its_line=(f"{BUG}; commit; {SIDE}; edit a5 other", "a.py"),
    another_branch_shares_a_line=(f"edit a20 x; edit b5 y; {UNPLACED}; commit; {SIDE}; edit a20 x", "a.py"),
    published_for_other_branches=(f"{BUG}; commit; publish; {SIDE}; edit a20 other", "a.py"),
    one_file_put_back=("edit a5 x; edit b5 y; reject Bug@a.py; git checkout -q a.py", "b.py"),
    a_twin_on_another_branch=(f"{NEW_FILE}; commit; {SIDE}; add b.py 'risky()'", "b.py"),
    discarded_tasks_ago=(f"{BUG}; git checkout -q .; task Two; edit b5 x; approve; task Three; edit a5 y", "a.py"),
    its_line_again_after_the_fix=(f"{FIXED}; publish; task Next; add a.py 'a_5 = bug'", "a.py"),
    its_line_indented_after_a_guard=(f"{GUARDED}; publish; task Next; sed -i 's/^a_5/ a_5/' a.py", "a.py"),
    minor=("edit a5 x; approve Nit@a.py:5+minor", "by Task"),
    pre_existing=("edit a5 x; approve Old@a.py:20+old", "by Task"),
)
def test_it_does_not_reach_other_work(history, steps, expected):
    assert verdict(history.play(steps).check().coverage) == expected


@table(
    a_line_of_the_new_task=("Bug@b.py:20", "by One"),
    a_file_of_the_new_task=("Bug@b.py", "by One"),
    no_place=("Bug", "by One"),
    a_line_of_the_earlier_task=("Bug@a.py:5", "Bug"),
    an_unchanged_caller=("Bug@CHANGES.md:3", "Bug"),
    an_unchanged_file=("Bug@CHANGES.md", "Bug"),
    a_caller_in_a_file_of_the_new_task=("Bug@b.py:22", "Bug"),
    a_regression_with_no_place=("Bug+regression", "Bug"),
    called_pre_existing=("Bug@a.py:5+old", "Bug"),
)
def test_what_an_earlier_task_may_have_broken_blocks_its_commit_too(history, steps, expected):
    history.play(f"{ONE}; task Two; edit b20 two; reject {steps}")
    assert verdict(history.check("HEAD").coverage) == expected
    assert verdict(history.play("git branch copy").check("copy").coverage) == expected
    assert verdict(history.check().coverage) == "b.py Bug"


STACK = f"{ONE}; {OTHER}; edit a30 top"
BELOW = "approve F1=fixed; commit; git switch -q feature"
MOVED = "target git mv a.py c.py; rebase"
LATE = "edit a5 bug; approve; commit; reject Bug@a.py:5; edit a5 fix"
CALLER = f"{ONE}; task Two; edit b20 two; reject Bug@b.py:30; commit; edit b30 fix; edit b20 too; approve F1=fixed"


@table(
    fixed=(FIXED, "by Task"),
    fixed_elsewhere=(GUARDED, "by Task"),
    fixed_with_no_change=(f"{BUG}; approve F1=fixed", "by Task"),
    fixed_on_approved_work=(f"{ONE}; reject Bug; reject F1=fixed Slow", "Slow"),
    fixed_by_going_back=(f"{ONE}; edit b5 x; reject Bug@b.py:9; git checkout -q .; reject F1=fixed Slow", "Slow"),
    accepted_fix_dropped=(f"{ONE}; reject Bug; add c.py guard; accept; approve F1=fixed; rm c.py", "Bug"),
    withdrawn=(f"{BUG}; approve F1=withdrawn; {OTHER}; edit a20 more", "a.py"),
    fix_reverted=(f"{FIXED}; git revert HEAD; accept", "Bug"),
    fix_reverted_after_a_rebase=(f"{FIXED}; target edit a35 x; rebase; git revert HEAD; accept", "Bug"),
    fix_reverted_on_a_new_branch=(f"{FIXED}; git switch -qc other HEAD~1", "a.py Bug"),
    guard_dropped=(f"{GUARDED}; git reset -q --hard HEAD~1; accept", "Bug"),
    guard_dropped_and_more_work=(f"{GUARDED}; rm guard.py; edit a20 more; accept", "Bug"),
    fix_reverted_over_a_rename=(f"{LATE}; approve F1=fixed; commit; {MOVED}; git revert HEAD", "Bug"),
    fix_dropped_but_for_a_common_line=(
        f"{LATE}; add b.py os 1 2; approve F1=fixed; commit; task Two; add c.py os 1 2; approve; commit; "
        "git rebase --onto HEAD~2 HEAD~1",
        "Bug",
    ),
    guard_dropped_but_for_a_common_line=(
        f"{BUG}; commit; add guard.py os if stop; approve F1=fixed; rm guard.py; add c.py os; accept",
        "Bug",
    ),
    cited_line_back_beside_other_work=(
        f"{BUG}; commit; edit a5 fix; add c.py w x y z; approve F1=fixed; edit a5 bug; edit a9 x; accept",
        "Bug",
    ),
    a_deletion_undone=(
        f"{ONE}; task Two; add c.py x y z; edit b5 x; reject Bug@a.py:30; commit; rm c.py; approve F1=fixed; commit; "
        "git revert HEAD; edit b20 more; accept",
        "Bug",
    ),
    guard_edited=(f"{BUG}; commit; add guard.py os if stop; approve F1=fixed; sed -i 1d guard.py", "guard.py"),
    fixed_only_further_up_a_stack=(f"{STACK}; reject Bug@a.py:5; edit a5 fix; {BELOW}", "Bug"),
    a_caller_fixed_only_further_up=(f"{STACK}; reject Bug@b.py:5; edit b5 fix; {BELOW}", "Bug"),
    and_more_work_below=(f"{STACK}; add c.py x y z; reject Bug@b.py:5; edit b5 x; {BELOW}; add d.py x; accept", "Bug"),
    fix_and_rename_reverted=(
        f"{ONE}; git mv a.py c.py; reject Bug@c.py:5; edit a5 fix c.py; approve F1=fixed; commit; git revert HEAD",
        "Bug",
    ),
    fix_edited=(f"{FIXED}; edit a5 better", "a.py"),
    fix_published=(f"{GUARDED}; publish; edit a5 more", "a.py"),
    back_to_the_approved_work=(f"{ONE}; reject Bug@a.py:5; edit a5 fix; approve F1=fixed; git checkout -q .", "Bug"),
    back_to_the_task_that_broke_it=(f"{CALLER}; git reset -q --hard HEAD~1", "Bug"),
    the_task_that_broke_it_fixed=(CALLER, "by One Two"),
    fixed_again=(f"{GUARDED}; rm guard.py; approve F1=fixed", "by Task Task"),
    back_and_upheld=(f"{GUARDED}; rm guard.py; reject F1=open; edit a5 other", "a.py Bug"),
    withdrawn_on_another_branch=(f"{BUG}; commit; {OTHER}; edit b5 x; approve F1=withdrawn; commit", "by Other"),
    but_not_on_its_own=(f"{BUG}; commit; {OTHER}; edit b5 x; approve F1=withdrawn; commit; git switch -", "a.py Bug"),
    unless_that_is_merged=(
        f"{BUG}; commit; {OTHER}; edit b5 x; approve F1=withdrawn; commit; git switch -; git merge other",
        "by Other",
    ),
    upheld_on_another_branch=(f"{FIXED}; git switch -qc other HEAD~1; reject F1=open; git switch -", "by Task"),
    waived=(f"{BUG}; waive F1", "by Task"),
    waived_after_its_cycle=(f"{BUG}; task Again; waive F1; approve", "by Again"),
    waiver_taken_back=(f"{BUG}; waive F1; task Next; waive F1 undo", "Bug"),
    waiver_taken_back_after_an_edit=(f"{BUG}; task Again; waive F1; edit a5 x; approve; waive F1 undo", "Bug"),
    waiver_taken_back_tasks_later=(
        f"{UNPLACED}; waive F1; commit; task Two; edit a5 x; approve; commit; task Three; waive F1 undo",
        "Bug",
    ),
    waiver_taken_back_when_its_work_is_gone=(
        f"{BUG}; task Again; waive F1; git checkout -q .; edit a20 x; approve; waive F1 undo",
        "by Again",
    ),
    waived_again=(f"{BUG}; waive F1; waive F1 undo; waive F1", "by Task"),
    waived_once_it_is_back=(f"{FIXED}; git revert HEAD; accept; waive F1", "by user"),
)
def test_rulings_and_waivers(history, steps, expected):
    assert verdict(history.play(steps).check().coverage) == expected


def test_a_waiver_from_outside_its_cycle_is_a_caveat_while_its_code_is_there(history):
    def caveats():
        return [finding.title for credit in history.check().coverage.credits for finding in credit.caveats]

    history.play(f"{BUG}; task Again; waive F1; approve")
    assert caveats() == ["Bug"]
    history.play("edit a5 other; approve")
    assert caveats() == []


def test_a_round_on_a_published_blocker_is_about_its_work(history):
    history.play(f"{BUG}; commit; publish; task Again; approve F1=withdrawn")
    assert (history.shown(), verdict(history.check().coverage)) == ({"-a_5 = 5", "+a_5 = bug"}, "by Again")


@table(
    an_added_file=("Old@c.py+old", "this branch added the file"),
    a_line_of_an_earlier_task=("Old@a.py:5+old", "this branch added the line"),
    a_line_beside_it=("Old@a.py:6+old", ""),
    a_moved_file=("Old@d.py:6+old", ""),
    a_line_added_to_a_moved_file=("Old@d.py:20+old", "this branch added the line"),
)
def test_pre_existing_is_judged_against_the_published_point(history, steps, expected):
    history.play(f"add c.py x; git mv b.py d.py; {ONE}; task Two; edit b20 two d.py; review {steps}")
    assert history.store.load().findings[0].not_pre_existing == expected
    assert history.spec.stock.base == history.project.git("rev-parse", "origin/main^{tree}")


@pytest.mark.parametrize(
    ("steps", "file", "line", "state", "blocks"),
    [
        ("true", "a.py", 5, "same", True),
        ("git mv a.py c.py; edit a9 near c.py; sed -i '1i new' c.py", "c.py", 6, "same", True),
        ("edit a5 rewritten; sed -i 1d a.py", "a.py", 4, "changed", True),
        ("sed -i 5d a.py", "a.py", None, "gone", True),
        ("git checkout -q .", "a.py", 5, "changed", False),
    ],
)
def test_every_view_says_the_same_of_a_finding(history, steps, file, line, state, blocks):
    history.play(f"edit b5 one; approve; commit; task Two; {BUG}; {steps}")
    store, now = history.store, status(history.store)
    (row,), (listed,) = findings(store, "open"), gather(store, None).findings
    views = [row.finding, listed.present, *now.blocking, *now.other_open, *history.check().coverage.blockers]
    standings = [row.standing is Standing.BLOCKING, listed.standing is Standing.BLOCKING, bool(now.blocking)]
    assert [*standings, bool(all_branches(store)[0].blockers), not history.check().coverage.covered] == [blocks] * 5
    views += history.play("review F1=withdrawn").spec.findings
    assert {(finding.file, finding.line, finding.code_state) for finding in views} == {(file, line, state)}


def test_every_branchs_row_counts_the_blockers_that_status_names(history):
    history.play(f"{BUG}; task Two")
    assert (len(status(history.store).blocking), all_branches(history.store)[0].blockers) == (1, 1)


def test_status_asks_for_no_answer_to_a_finding_whose_work_is_undone(history):
    assert status(history.play(BUG).store).action.kind == "answer"
    assert status(history.play("git checkout -q .").store).action.kind == "send"


def test_a_finding_that_is_upheld_on_edited_code_is_about_that_from_then_on(history):
    history.play(f"{BUG}; edit a5 try; sed -i 1d a.py; reject F1=open; commit; {OTHER}; sed -i 1d a.py")
    (blocker,) = history.check().coverage.blockers
    assert (blocker.line, blocker.code, blocker.code_state) == (3, "a_5 = try", "same")


DEMOTED = f"{BUG}; commit; edit a5 half; approve F1=minor; commit"


@table(
    after_half_a_fix=(DEMOTED, False),
    after_a_dispute=(f"{BUG}; approve F1=minor; commit", False),
    upheld_as_minor=(f"{DEMOTED}; edit a20 more; approve F1=open", False),
    its_rest_fixed_and_undone=(f"{DEMOTED}; edit a5 whole; approve F1=fixed; git checkout -q .", False),
    the_half_fix_undone=(f"{DEMOTED}; edit a5 bug; accept", True),
    back_to_an_approved_version=(f"edit a5 bug; approve; {DEMOTED}; edit a5 bug", True),
    undone_and_waived=(f"{DEMOTED}; edit a5 bug; waive F1", False),
    undone_and_upheld=(f"{DEMOTED}; edit a5 bug; reject F1=open", True),
    undone_and_upheld_in_a_new_task=(f"{DEMOTED}; task Two; edit a5 bug; reject F1=open; accept", True),
)
def test_a_blocker_whose_rest_is_minor_blocks_only_without_its_fix(history, steps, expected):
    assert bool(history.play(steps).check().coverage.blockers) == expected
