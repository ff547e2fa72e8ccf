"""A blocker follows its code, whatever happens to its cycle."""

import pytest

from testbed.replies import approve, finding, send_back
from tests.approval.branches import Work

BUG = finding("Divides by zero", file="app.py", line=6, quote="/ len(prices)")
ESCAPES = {
    "init": "true",
    "reset --full": "codex-state reset --full",
    "stop": "codex-review stop",
    "switch": "git switch -c other && echo '# more' >> app.py",
    "deleted record": "rm .codex-review/main/cycle.json",
    "clean": "git clean -fdxq",
    "rename": "git mv app.py moved.py && echo '# more' >> moved.py && git commit -qam Move",
}


@pytest.mark.parametrize("escape", ESCAPES)
def test_committed_code_keeps_its_blocker(cycle, escape):
    trunk = Work(cycle)
    trunk.code(send_back(BUG)).ok()
    trunk.commit()
    trunk.run("sh", "-c", ESCAPES[escape]).ok()
    trunk.init("Again")
    assert "Divides by zero" in trunk.fails()
    done = trunk.code(approve(F1="open"))
    assert "from an earlier review" in done.section("Blocking")
    assert "+def mean(prices):" in trunk.shown()


def test_the_reviewer_must_rule_on_it_and_its_ruling_closes_it(work):
    work.edit(5, "bug")
    work.code(send_back(finding(file="long.py", line=6))).ok()
    work.commit()
    work.target_edits(40, "theirs")
    work.git("rebase", "--quiet", "origin/main")
    work.edit(5, "fix")
    work.commit()
    work.init("Again")
    assert "no ruling on F1" in work.code(approve(), approve()).out
    assert work.code(approve(F1="fixed")).status == "APPROVED"
    work.passes("HEAD")


def test_it_does_not_reach_other_work_on_the_same_file(work):
    work.edit(5, "bug")
    work.code(send_back(finding(file="long.py", line=6))).ok()
    work.git("checkout", "--", ".")
    work.init("Other work")
    work.edit(40, "other")
    work.approve_code()
    work.passes()


def test_it_comes_back_when_its_fix_is_undone(work):
    work.edit(5, "first")
    work.approve_code()
    work.commit()
    work.init("A second opinion")
    work.code(send_back(finding("Missed at first", file="long.py", line=6))).ok()
    work.edit(5, "fix")
    work.code(approve(F1="fixed")).ok()
    work.git("checkout", "--", ".")
    assert "Missed at first" in work.fails()


def test_a_blocker_on_later_work_leaves_the_approved_commit_alone(work):
    work.edit(5, "first")
    work.approve_code()
    work.commit()
    work.init("Second task")
    work.edit(40, "bug")
    work.code(send_back(finding("In the new work", file="long.py", line=41))).ok()
    work.passes("HEAD")
    work.code(send_back(finding("In the approved work", file="long.py", line=6), F1="open")).ok()
    assert "open blocker: F2 In the approved work" in work.fails("HEAD")


def test_a_rejected_plan_keeps_its_blocker_in_a_new_cycle(cycle):
    cycle.plan(send_back(finding("No rollback"))).ok()
    cycle.init("Again")
    assert "No rollback" in cycle.plan(approve(F1="open")).section("Blocking")
