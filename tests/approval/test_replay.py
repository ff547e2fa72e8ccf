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


def test_approvals_hold_on_a_new_base_and_say_so(work):
    two_tasks(work)
    assert "older base" not in work.passes("--exact")
    work.target_edits(40, "theirs")
    work.git("rebase", "--quiet", "origin/main")
    work.review("history", "--prune", "--older-than", "0h", "--yes").ok()
    work.git("clean", "-fdxq")
    said = work.passes()
    assert said.count("on an older base") == 2
    assert all(text in said for text in ("'Add a mean'", "'Second task'", "A known risk: A prototype"))
    work.follow_next(work.fails("--exact"))
    work.passes("--exact")


def test_a_conflict_costs_only_its_resolution(work):
    work.write("feature.py", "feature = 1\n")
    two_tasks(work)
    work.target_edits(21, "theirs")
    work.run("git", "rebase", "-X", "theirs", "origin/main").ok()
    said = work.fails()
    assert ("conflict" in said, "long.py" in said, "feature.py" in said, "reset" in said) == (True, True, False, False)
    work.follow_next(said)
    assert "-<<<<<<< the new base" in work.shown()
    assert ("line_5 = first" in work.model.prompt, "feature = 1" in work.model.prompt) == (False, False)
    assert "already approved" in work.model.prompt
    credited = work.review("check", "--json").ok().json["approvals"]
    assert [approval["task"] for approval in credited] == ["Add a mean", "Second task", "Second task"]
    assert all(task in work.review("report").ok().out for task in ("Add a mean", "Second task"))
    work.target_edits(40, "later")
    work.git("rebase", "--quiet", "origin/main")
    work.passes("HEAD")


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
