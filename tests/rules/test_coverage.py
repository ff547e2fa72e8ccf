"""What approvals cover. A file with a `!` is uncovered because of a conflict."""

import pytest

from tests.rules.history import verdict

ONE = "task One; edit a5 one; approve; commit"
TWO = f"{ONE}; task Two; edit a20 two; approve; commit"
LOGGED = "task One; edit a5 one; add CHANGES.md '- One'; approve; commit; task Two; edit b5 two; approve; commit"
CONFLICT = f"{LOGGED}; target add CHANGES.md '- Theirs'"
TRUNK = "git update-ref -d refs/remotes/origin/main; git switch -q main"
MANY = "; ".join(f"task T{n}; edit a{2 * n} mine{n}; approve; commit" for n in range(1, 6))
RENAMED = "git mv a.py c.py; edit b5 b; approve; commit; target git mv a.py d.py; merge ours"
NARROW = "edit a5 y; seq 9 > c.txt; approve --base=HEAD; commit"
SIDE = "git switch -qc side origin/main; task Side"


def table(**rows):
    return pytest.mark.parametrize(("steps", "expected"), rows.values(), ids=rows)


@table(
    no_change=("task One", "nothing"),
    no_approval=("edit a5 one", "a.py"),
    approved=(ONE, "by One"),
    edited=(f"{ONE}; edit a20 more", "a.py"),
    other_indentation=(f"{ONE}; sed -i 's/^a_5/ a_5/' a.py", "a.py"),
    other_order=("add c.py x y; approve; printf 'y\\nx\\n' > c.py", "c.py"),
    other_mode=(f"{ONE}; chmod +x a.py", "a.py"),
    half_of_it=("edit a5 one; add c.py one two three; approve; git checkout -q a.py", "a.py"),
    two_tasks=(TWO, "by One Two"),
    squashed=(f"{TWO}; git reset -q --soft HEAD~2; commit", "by One Two"),
    last_task_dropped=(f"{TWO}; git reset -q --hard HEAD~1", "by One"),
    first_task_dropped=(f"{TWO}; git rebase -q --onto HEAD~2 HEAD~1", "by Two"),
    middle_tasks_dropped=(f"{MANY}; git rebase -q --onto HEAD~4 HEAD~2", "by T1 T4 T5"),
    task_undone_by_a_later_one=(f"{TWO}; task Three; edit a5 5; edit b5 x; approve; commit", "by Two Three"),
    all_undone=(f"{ONE}; git revert --no-edit HEAD", "nothing"),
    branch_merged_in=(f"{TWO}; {SIDE}; edit a35 side; approve; commit; merge '' feature", "by One Two Side"),
    branch_not_merged_in=(f"{TWO}; {SIDE}; edit a35 side; approve; commit", "by Side"),
    picked_onto_another_branch=(f"{TWO}; {SIDE}; git cherry-pick feature", "by Two"),
    a_new_file_moved=("seq 50 > c.py; edit a5 one; approve; task Two; mv c.py d.py; approve", "by Task Two"),
    accepted=(f"{ONE}; edit a20 mine; accept", "by One user"),
    second_opinion=(f"{TWO}; approve", "by Two"),
    narrowed_by_path=("edit a5 one; edit b5 two; approve --path=a.py", "b.py"),
    narrowed_by_base=("edit a5 one; commit; edit b5 two; approve --base=HEAD", "a.py"),
    narrowed_then_the_rest=("edit a5 one; commit; edit a20 two; approve --base=HEAD; approve", "by Task Task"),
    narrowed_next_to_unreviewed_work=("edit a5 one; commit; edit a6 two; approve --base=HEAD", "a.py"),
    half_committed=("edit a5 one; edit b5 two; approve; git commit -qm Half a.py", "HEAD:b.py"),
    uncommitted_on_an_amended_commit=(
        "edit a5 x; commit; edit a20 y; approve; git commit -q --amend -m Other; git gc -q",
        "by Task",
    ),
    half_committed_and_that_half_approved=(
        "edit a5 one; edit b5 two; approve; git commit -qm Half a.py; git stash -q; accept; git stash pop -q",
        "by Task",
    ),
    half_committed_after_a_reset=(
        "edit a5 x; commit; edit a20 y; edit b5 z; approve; git commit -qm Half --amend a.py; forget",
        "HEAD:b.py",
    ),
    uncommitted_on_approved=(f"{ONE}; edit b5 two; approve", "by One One"),
)
def test_on_the_base_that_was_reviewed(history, steps, expected):
    assert verdict(history.play(steps).check().coverage) == expected


@table(
    rebased=(f"{TWO}; target edit a35 theirs; rebase", "by One Two"),
    merged=(f"{TWO}; target edit a35 theirs; merge", "by One Two"),
    after_gc=(f"{TWO}; target edit a35 theirs; rebase; git branch -m other; forget", "by One Two"),
    uncommitted=("edit a5 one; commit; edit a20 two; approve; target edit a35 theirs; rebase", "by Task"),
    targets_work_thrown_away=(f"{ONE}; target edit a35 theirs; git merge -s ours origin/main", "a.py"),
    target_changed_the_mode=(f"{ONE}; target chmod +x a.py; rebase", "by One"),
    we_changed_the_mode=("chmod +x a.py; approve; commit; target edit a35 theirs; rebase", "by Task"),
    target_renamed=(f"{TWO}; target git mv a.py c.py; rebase", "by One Two"),
    we_renamed=("git mv a.py c.py; edit a5 one c.py; approve; commit; target edit a35 theirs; rebase", "by Task"),
    we_renamed_one_of_several=(
        "git mv a.py Z.py; edit a5 one Z.py; edit b5 b; approve; commit; target edit a35 theirs; rebase",
        "by Task",
    ),
    the_old_name_is_back=(
        "git mv a.py c.py; approve; commit; target edit a35 theirs; rebase; git checkout -q origin/main a.py",
        "c.py",
    ),
    both_renamed=("git mv a.py c.py; edit a5 one c.py; approve; commit; target git mv a.py c.py; rebase", "by Task"),
    target_deleted_it_too=("rm b.py; edit a5 one; approve; commit; target rm b.py; rebase", "by Task"),
    target_has_the_same_edit=("edit a5 one; edit b5 b; approve; commit; target edit a5 one; rebase", "by Task"),
    union=(
        f"target add .gitattributes 'CHANGES.md merge=union'; rebase; {CONFLICT}; rebase",
        "by One Two",
    ),
    edit_that_cancels_out=(
        "edit a5 one; add c.py x y z; approve; edit a5 5; approve; commit; target edit a5 theirs; rebase",
        "by Task Task",
    ),
    first_of_a_stack_published=(
        f"{ONE}; task Two; edit a6 two; approve; commit; target edit a5 one; git rebase --onto origin/main HEAD~1",
        "by Two",
    ),
    most_of_a_stack_published=(f"{MANY}; publish HEAD~2", "by T4 T5"),
    part_published=("edit a5 draft; commit; edit a5 final; commit; approve; publish HEAD~1", "by Task"),
    all_published=(f"{TWO}; publish", "by One Two"),
    rebased_and_published=(f"{TWO}; target edit a35 theirs; rebase; publish", "by One Two"),
    published_unreviewed=(f"{ONE}; edit a20 more; commit; publish", "nothing"),
    published_and_edited_there=(f"{ONE}; publish; target edit a5 theirs; rebase; edit a20 more", "a.py"),
    undoes_anothers_published_work=(f"{ONE}; publish; target edit a5 theirs; rebase; edit a5 one", "a.py"),
    a_version_with_a_secret=(
        "edit a5 '\"ghp_aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hJ3kL6\"'; approve; commit; target edit a35 x; rebase; forget",
        "by Task",
    ),
)
def test_on_a_new_base(history, steps, expected):
    assert verdict(history.play(steps).check().coverage) == expected


@table(
    both_sides_kept=(f"{CONFLICT}; rebase both", "CHANGES.md!"),
    our_side_kept=(f"{CONFLICT}; rebase ours", "CHANGES.md!"),
    our_side_dropped=(f"{CONFLICT}; rebase theirs", "CHANGES.md!"),
    markers_committed=(f"{CONFLICT}; rebase markers", "CHANGES.md!"),
    by_a_merge=(f"{CONFLICT}; merge both", "CHANGES.md!"),
    with_another_edit=(f"{CONFLICT}; rebase both; edit b20 more", "CHANGES.md! b.py"),
    the_only_line=(
        "add CHANGES.md One; approve; commit; target add CHANGES.md Theirs; rebase both",
        "CHANGES.md!",
    ),
    a_blend=(f"{ONE}; target edit a5 theirs; rebase ours; edit a5 blend", "a.py!"),
    both_added_the_file=("add c.py ours; edit a5 one; approve; commit; target add c.py theirs; rebase ours", "c.py!"),
    target_deleted_it=("edit a5 one; edit b5 b; approve; commit; target rm a.py; merge ours", "a.py!"),
    target_deleted_it_and_it_stays_gone=(
        "edit a5 one; edit b5 b; approve; commit; target rm a.py; merge ours; rm a.py",
        "a.py!",
    ),
    we_deleted_it_and_it_stays=("rm a.py; edit b5 b; approve; commit; target edit a5 theirs; merge theirs", "a.py!"),
    we_deleted_what_the_target_moved=(
        "rm a.py; edit b5 b; approve; commit; target git mv a.py c.py; merge theirs",
        "c.py!",
    ),
    and_it_stays_deleted=("rm a.py; edit b5 b; approve; commit; target git mv a.py c.py; merge ours; rm c.py", "c.py!"),
    binary=(
        "printf 'a\\0' > c.bin; edit a5 one; approve; commit; target \"printf 'b\\\\0' > c.bin\"; merge ours",
        "c.bin!",
    ),
    target_renamed=(f"{TWO}; target 'git mv a.py c.py && sed -i s/^a_6.*/x/ c.py'; rebase both", "c.py!"),
    we_renamed=("git mv a.py c.py; edit a5 one c.py; approve; commit; target edit a6 theirs; rebase both", "c.py!"),
    both_renamed_it=(f"{RENAMED}; rm d.py", "c.py! d.py!"),
    and_the_targets_name_is_kept=(f"{RENAMED}; rm c.py", "c.py! d.py!"),
    we_moved_it_and_they_deleted_it=(
        "git mv a.py c.py; edit b5 b; approve; commit; target rm a.py; merge ours",
        "c.py!",
    ),
    a_blend_after_a_new_task=(f"{TWO}; target edit a5 theirs; rebase ours; edit a5 blend; task Next", "a.py!"),
    after_a_narrow_round=(
        "edit b5 x; commit; edit a5 y; seq 9 > c.py; approve --base=HEAD; approve; commit; "
        "target edit a6 z; merge both",
        "a.py!",
    ),
    none_on_a_base_that_was_rewritten=(
        f"target edit b9 x; rebase; {ONE}; publish origin/main~1; target edit a5 two; "
        "git reset -q --hard origin/main; edit a5 one",
        "a.py",
    ),
    narrowed_past_another_file=(f"edit b5 x; commit; {NARROW}; target edit a6 z; merge both", "a.py! b.py"),
    none_if_narrowed_past_that_file=(f"edit a30 x; commit; {NARROW}; target edit a6 z; merge both", "a.py c.txt"),
    nor_under_its_new_name=(
        f"edit a30 x; commit; {NARROW}; target 'git mv a.py c.py && sed -i s/^a_6.*/x/ c.py'; merge both",
        "c.py c.txt",
    ),
    nor_if_git_has_dropped_what_it_passed=(
        f"edit a30 x; commit; {NARROW}; target edit a6 z; rebase both; forget",
        "a.py c.txt",
    ),
    markers_approved_and_rebased=(
        f"{CONFLICT}; rebase markers; approve; target edit a35 x; rebase",
        "by One Two Two",
    ),
    none_with_a_published_version=(f"{ONE}; publish; target edit a5 two; rebase; edit a5 three", "a.py"),
    none_with_an_old_task=(f"{ONE}; publish; target edit a5 two; rebase; task Next; edit a5 three", "a.py"),
    none_with_an_abandoned_branch=(f"{ONE}; target edit a5 two; {SIDE}; edit a5 three", "a.py"),
    resolved=(f"{CONFLICT}; rebase both; approve", "by One Two Two"),
    resolution_accepted=(f"{CONFLICT}; rebase both; accept", "by One Two user"),
    resolved_and_rebased=(f"{CONFLICT}; rebase both; approve; target edit a35 x; rebase; forget", "by One Two Two"),
    a_second_conflict=(f"{CONFLICT}; rebase both; approve; target edit b6 theirs; rebase both", "b.py!"),
    the_same_place_again=(
        f"{CONFLICT}; rebase both; approve; target add CHANGES.md '- More'; rebase both; approve",
        "by One Two Two Two",
    ),
    resolved_and_a_task_on_top=(
        f"{CONFLICT}; rebase both; approve; task Three; add CHANGES.md 3; approve; commit; target edit a35 x; rebase",
        "by One Two Two Three",
    ),
    resolved_and_a_task_dropped=(f"{CONFLICT}; rebase both; approve; git reset -q --hard HEAD~1", "by One Two"),
    its_resolution_conflicts_too=(
        f"{CONFLICT}; rebase both; approve; task Three; edit b30 x; approve; commit; target add CHANGES.md '- More'; "
        "rebase both; git reset -q --hard HEAD~2",
        "CHANGES.md!",
    ),
    left_out_by_path=(f"{CONFLICT}; rebase both; edit b20 more; approve --path=b.py", "CHANGES.md!"),
)
def test_a_conflict(history, steps, expected):
    assert verdict(history.play(steps).check().coverage) == expected


def test_only_a_published_attribute_makes_a_merge_clean(history):
    history.play(f"{CONFLICT}; rebase both; add .gitattributes '* merge=union'")
    assert verdict(history.check("HEAD").coverage) == "CHANGES.md!"


def markers(*lines):
    return {"-<<<<<<< the new base", "-||||||| the old base", "-=======", "->>>>>>> as approved", *lines}


@table(
    a_later_task=(f"{ONE}; edit a20 two", {"-a_20 = 20", "+a_20 = two"}),
    a_second_opinion=(ONE, {"-a_5 = 5", "+a_5 = one"}),
    after_a_rebase=(f"{ONE}; target edit a35 theirs; rebase; edit a20 two", {"-a_20 = 20", "+a_20 = two"}),
    a_resolution=(f"{CONFLICT}; rebase both", markers()),
    a_dropped_side=(f"{CONFLICT}; merge ours", markers("-- Theirs")),
    one_hunk_of_a_file=(f"{TWO}; target edit a20 theirs; rebase ours", markers("-a_20 = theirs", "-a_20 = 20")),
    a_moved_folder=(
        "mkdir src && git mv b.py src && git commit -qm Move; publish; seq 50 > src/c.py; edit a5 one; approve; "
        "commit; target git mv src lib; git -c merge.directoryRenames=true rebase origin/main",
        set(),
    ),
    an_overwritten_file=("add c.py ours; approve; commit; target add c.py theirs; rebase ours", markers("-theirs")),
    unreviewed_work_below_a_base=(
        "edit a5 one; commit; edit a6 two; approve --base=HEAD",
        {"-a_5 = 5", "+a_5 = one", "-a_6 = 6", "+a_6 = two"},
    ),
    below_a_run_of_narrow_rounds=(
        "add b.py w x y z; commit; add b.py 1; approve --base=HEAD; commit; add b.py 2; approve --base=HEAD; commit",
        {"+w", "+x", "+y", "+z", "+1", "+2"},
    ),
    below_the_base_of_a_rebased_branch=(
        "edit a5 one; commit; edit a6 two; approve --base=HEAD; commit; target edit b5 x; rebase",
        {"-a_5 = 5", "+a_5 = one", "-a_6 = 6", "+a_6 = two"},
    ),
)
def test_a_round_shows_what_is_uncovered(history, steps, expected):
    assert history.play(f"{steps}; approve").shown() == expected
    assert history.check().coverage.covered


def test_one_hunk_of_a_file_that_is_too_large_to_copy(history):
    history.play("seq 300000 > big.txt; commit; publish; sed -i 's/^7$/seven/' big.txt; sed -i 's/^900$/x/' big.txt")
    history.play("approve; commit; target \"sed -i 's/^7$/sieben/' big.txt\"; rebase ours; forget; approve")
    assert history.shown() == markers("-sieben", "-7")


@table(
    untracked_description=("edit a5 one; add d.md Done; approve --text=d.md", "by Task"),
    committed_description=("edit a5 one; add d.md Done; approve --text=d.md; commit", "by Task"),
    edited_description=("edit a5 one; add d.md Done; approve --text=d.md; add d.md More", "d.md"),
    edited_and_committed=("edit a5 one; add d.md Done; approve --text=d.md; add d.md More; commit", "d.md"),
    untracked_source_as_description=("edit a5 one; add d.py 'evil()'; approve --text=d.py", "by Task"),
    committed_source_as_description=("edit a5 one; add d.py 'evil()'; approve --text=d.py; commit", "d.py"),
    description_of_rejected_work=(
        f"{ONE}; edit b5 x; add d.md Done; reject Bug@b.py:5 --text=d.md; git checkout -q b.py; commit",
        "d.md",
    ),
    description_alone=("edit a5 one; add d.md Done; approve --text=d.md; git checkout -q a.py", "nothing"),
    untracked_secret_edited=("edit a5 one; add .env A=1; approve; add .env B=2", "by Task"),
    secret_committed_as_it_was=("edit a5 one; add .env A=1; approve; commit", ".env secret:.env"),
    secret_edited_and_committed=("edit a5 one; add .env A=1; approve; add .env B=2; commit", ".env secret:.env"),
)
def test_files_that_need_no_approval(history, steps, expected):
    assert verdict(history.play(steps).check().coverage) == expected


@table(
    a_run_of_approvals=(TWO, "by One Two"),
    a_new_task=(f"{TWO}; task Three", "by One Two"),
    a_task_that_was_stopped=(f"{ONE}; task Two; edit b5 x; commit; stop", "b.py"),
    a_task_that_was_amended=(f"{ONE}; task Two; edit b5 x; git commit -qam x --amend", "b.py"),
    its_start_amended=("edit a5 x; commit; task One; edit b5 x; git commit -qam x --amend", "a.py b.py"),
    a_fix_committed=(
        "edit a5 bug; reject Bug@a.py:5; commit; edit a5 fix; approve F1=fixed; commit; edit b5 x; commit; task Next",
        "nothing",
    ),
    with_a_description=("task One; edit a5 x; add d.md x; approve --text=d.md; commit; task Two", "by One"),
    an_unreviewed_commit=(f"{TWO}; edit b5 x; commit", "b.py"),
    a_gap=(f"{ONE}; edit b5 x; commit; task Two; edit a20 two; approve", "by Two"),
    rejected_code_committed=("edit a5 bug; reject Bug@a.py:5; commit; task Again", "a.py Bug"),
    rejected_code_reverted=("edit a5 bug; reject Bug@a.py:5; commit; git revert HEAD; task Next; edit b5 x", "b.py"),
    a_fix_reverted=(
        "edit a5 bug; reject Bug@a.py:5; commit; edit a5 fix; approve F1=fixed; commit; git revert HEAD; task Next",
        "a.py Bug",
    ),
)
def test_on_a_trunk_with_no_remote(history, steps, expected):
    assert verdict(history.play(f"{TRUNK}; {steps}").check().coverage) == expected


@table(
    as_reviewed=(TWO, [False, False]),
    rebased=(f"{TWO}; target edit a35 x; rebase", [True, True]),
    a_task_on_top=(f"{ONE}; target edit a35 x; rebase; edit b5 two; approve", [True, False]),
    reviewed_again=(f"{TWO}; target edit a35 x; rebase; approve", [False]),
    first_task_dropped=(f"{TWO}; git rebase -q --onto HEAD~2 HEAD~1", [True]),
    first_task_published=(f"{TWO}; publish HEAD~1", [False]),
)
def test_which_approvals_are_on_an_older_base(history, steps, expected):
    found = history.play(steps).check(exact=True).coverage
    assert ([credit.older_base for credit in found.credits], found.covered) == (expected, not any(expected))


def test_a_second_opinion_names_the_tasks_that_it_covers_again(history):
    (credit,) = history.play(f"{TWO}; approve; approve").check().coverage.credits
    assert [approval.task for approval in credit.includes] == ["One"]


def test_work_in_a_nested_repository_is_not_covered(history):
    found = history.play(f"{ONE}; git init -q inner; add inner/x.py x").check().coverage
    assert (found.covered, found.nested) == (False, ["inner"])
