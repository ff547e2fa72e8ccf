"""A blocker follows its code, whatever happens to its cycle."""

import pytest

from testbed.replies import approve, finding, send_back
from tests.approval.branches import Work
from tests.project import APP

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
@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
def test_it_does_not_reach_other_work_on_the_same_file(work):
    work.edit(5, "bug")
    work.code(send_back(finding(file="long.py", line=6))).ok()
    work.git("checkout", "--", ".")
    work.init("Other work")
    work.edit(40, "other")
    work.approve_code()
    work.passes()


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
def test_a_ruling_on_another_branch_does_not_close_it_here(work):
    work.write("app.py", APP + "risky()\n")
    work.code(send_back(finding("Risky", file="app.py", line=3))).ok()
    work.commit()
    work.git("switch", "--quiet", "--create", "other", "origin/main")
    work.write("app.py", "guard()\n" + APP + "risky()\n")
    work.init("Other")
    work.code(approve(F1="withdrawn")).ok()
    work.passes(work.commit())
    work.git("switch", "--quiet", "feature")
    work.init("Again")
    assert "Risky" in work.fails()


def test_it_comes_back_when_a_fix_in_another_file_is_dropped(work):
    work.edit(5, "risky")
    work.code(send_back(finding("Unguarded", file="long.py", line=6))).ok()
    work.commit()
    work.write("guard.py", "guard = 1\n")
    work.code(approve(F1="fixed")).ok()
    work.passes(work.commit())
    work.git("reset", "--quiet", "--hard", "HEAD~1")
    work.review("accept", "--reason", "Mine").ok()
    assert "Unguarded" in work.fails()


def test_it_follows_its_lines_into_another_file(work):
    work.write("bug.py", "x = eval(user_input)\n")
    work.code(send_back(finding("Runs input", file="bug.py", line=1))).ok()
    work.run("sh", "-c", "cat bug.py >> long.py; rm bug.py; codex-state reset --full").ok()
    assert "Runs input" in work.fails()


@pytest.mark.slow
def test_pushing_it_to_the_target_does_not_close_it(work):
    work.edit(5, "bug")
    work.code(send_back(finding("Pushed", file="long.py", line=6))).ok()
    work.git("push", "--quiet", "origin", f"{work.commit()}:refs/heads/main")
    work.init("Again")
    work.follow_next(work.fails(), approve(F1="open"))
    assert "Pushed" in work.review("status").out
    assert "+line_5 = bug" in work.shown()
    work.init("And again")
    assert "Pushed" in work.fails()
