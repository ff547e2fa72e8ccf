"""`check` passes approved work wherever git replays it cleanly."""

import pytest

from testbed.replies import finding, send_back


def two_tasks(work):
    work.edit(5, "first")
    work.code(send_back(finding("A known risk"))).ok()
    work.review("waive", "F1", "--reason", "A prototype").ok()
    work.commit("First")
    work.init("Second task")
    work.edit(20, "second")
    work.approve_code()
    assert work.shown() == {"-line_20 = 20", "+line_20 = second"}
    work.commit("Second")


@pytest.mark.parametrize("catch_up", [["rebase"], ["merge", "--no-edit"]])
def test_approvals_hold_on_a_new_base_and_say_so(work, catch_up):
    two_tasks(work)
    assert "older base" not in work.passes("--exact")
    work.target_edits(40, "theirs")
    work.git(*catch_up, "--quiet", "origin/main")
    work.git("clean", "-fdxq")
    said = work.passes()
    assert said.count("on an older base") == 2
    assert all(text in said for text in ("'Add a mean'", "'Second task'", "A known risk: A prototype"))
    work.follow_next(work.fails("--exact"))
    work.passes("--exact")


@pytest.mark.slow
def test_they_hold_after_git_has_dropped_the_old_commits(work):
    two_tasks(work)
    work.target_edits(40, "theirs")
    work.git("rebase", "--quiet", "origin/main")
    work.git("branch", "--move", "renamed")
    work.review("history", "--prune", "--older-than", "0h", "--yes").ok()
    work.run("sh", "-c", "git clean -fdxq && git reflog expire --expire=now --all && git gc -q --prune=now").ok()
    work.passes("HEAD")


def test_they_hold_where_the_target_has_moved_the_file(work):
    work.edit(5, "mine")
    work.approve_code()
    work.commit()
    work.land_on_target(lambda root: (root / "long.py").rename(root / "moved.py"))
    work.git("rebase", "--quiet", "origin/main")
    work.passes()


def test_a_merge_that_throws_the_targets_work_away_is_not_approved(work):
    work.edit(5, "mine")
    work.approve_code()
    work.commit()
    work.target_edits(40, "theirs")
    work.git("merge", "--quiet", "--no-edit", "--strategy=ours", "origin/main")
    assert "modified: long.py" in work.fails()


@pytest.mark.slow
def test_after_a_conflict_one_call_reviews_it_and_shows_what_came_in(work):
    work.edit(5, "mine")
    work.approve_code()
    work.commit()
    work.target_edits(6, "theirs")
    work.run("git", "rebase", "-X", "theirs", "origin/main").ok()
    said = work.fails()
    assert "reset" not in said
    work.follow_next(said)
    assert {"+line_5 = mine", "-line_6 = theirs", "+line_6 = theirs"} <= work.shown()
    work.passes("--exact")


def test_uncommitted_work_on_top_of_a_commit_holds_through_a_rebase(work):
    work.edit(5, "committed")
    work.commit()
    work.edit(20, "uncommitted")
    work.approve_code()
    work.target_edits(40, "theirs")
    work.git("rebase", "--quiet", "--autostash", "origin/main")
    work.passes()


@pytest.mark.slow
def test_a_stack_holds_before_and_after_its_first_branch_is_squashed_into_the_target(work):
    work.edit(5, "lower")
    work.approve_code()
    work.commit()
    work.git("switch", "--quiet", "--create", "upper")
    work.init("Upper")
    work.edit(6, "upper")
    work.approve_code()
    work.commit()
    assert [work.passes(name).count("By codex") for name in ("feature", "upper")] == [1, 2]
    work.target_edits(5, "lower")
    work.git("rebase", "--quiet", "--onto", "origin/main", "feature")
    assert work.passes("--exact").count("By codex") == 1


@pytest.mark.slow
def test_a_dropped_task_and_a_merged_branch_leave_the_others_approved(work):
    two_tasks(work)
    work.git("rebase", "--quiet", "--onto", "HEAD~2", "HEAD~1")
    assert "'Add a mean'" not in work.passes()
    work.git("switch", "--quiet", "--create", "side", "origin/main")
    work.init("Side")
    work.edit(40, "side")
    work.approve_code()
    work.commit()
    work.git("merge", "--quiet", "--no-edit", "feature")
    assert work.passes().count("By codex") == 2


def test_an_approval_holds_once_part_or_all_of_its_work_is_published(work):
    for value in ("draft", "final"):
        work.edit(5, value)
        work.commit()
    work.approve_code()
    for published in ("HEAD~1", "HEAD"):
        work.git("push", "--quiet", "origin", f"{published}:main")
        work.passes()
    work.edit(20, "more")
    work.refused("codex-review", "code", "More", says="closed")


@pytest.mark.slow
def test_a_damaged_ledger_is_named_and_is_rebuilt_from_the_cycles(work):
    two_tasks(work)
    (work.repo / ".git/codex-review/ledger.json").write_text("{")
    done = work.refused("codex-review", "check", says="ledger.json is damaged")
    work.run("sh", "-c", done.err[done.err.index("mv ") :]).ok()
    assert work.passes().count("for the task") == 2


@pytest.mark.slow
def test_it_holds_once_it_is_rebased_and_pushed(work):
    two_tasks(work)
    work.target_edits(40, "theirs")
    work.git("rebase", "--quiet", "origin/main")
    work.git("push", "--quiet", "origin", "HEAD:main")
    assert work.passes().count("on an older base") == 2


@pytest.mark.slow
def test_squashed_tasks_and_a_union_merge_replay_as_git_does(work):
    work.land_on_target(lambda root: (root / ".gitattributes").write_text("app.py merge=union\n"))
    work.git("merge", "--quiet", "origin/main")
    for task, value in (("first", "there"), ("second", "5")):
        work.state("reset").ok()
        work.edit(5, value)
        work.write("app.py", (work.repo / "app.py").read_text() + "".join(f"{task}_{n} = 1\n" for n in range(5)))
        work.approve_code()
    work.commit()
    work.target_edits(5, "theirs")
    work.land_on_target(lambda root: (root / "app.py").write_text((root / "app.py").read_text() + "theirs = 1\n"))
    work.git("rebase", "--quiet", "origin/main")
    assert work.passes().count("By codex") == 2
