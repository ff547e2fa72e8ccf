"""A blocker follows its code, whatever happens to its cycle."""

import pytest

from testbed.replies import approve, finding, send_back
from tests.approval.branches import Work

BUG = finding("Divides by zero", file="app.py", line=6, quote="/ len(prices)")
ESCAPES = {
    "reset --full": "codex-state reset --full",
    "stop": "codex-review stop",
    "deleted record": "rm .codex-review/main/cycle.json",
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


def test_a_rejected_plan_keeps_its_blocker_in_a_new_cycle(cycle):
    cycle.plan(send_back(finding("No rollback"))).ok()
    cycle.init("Again")
    assert "No rollback" in cycle.plan(approve(F1="open")).section("Blocking")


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


@pytest.mark.parametrize("pre_existing", [False, True])
def test_what_an_earlier_task_broke_in_unchanged_code_blocks_the_whole_branch(work, pre_existing):
    shop = {"prices.py": "def price():\n    return 2\n", "cart.py": "from prices import price\n\ntotal = price() + 1\n"}
    work.land_on_target(lambda root: [(root / name).write_text(text) for name, text in shop.items()])
    work.git("merge", "--quiet", "origin/main")
    work.review("setup", "--pre-push", "--yes").ok()
    work.write("prices.py", "def price():\n    return '2'\n")
    work.approve_code()
    work.passes(work.commit())
    work.init("Second task")
    work.edit(5, "unrelated")
    caller = finding("Adds to text", file="cart.py", line=3, proof="python3 cart.py", pre_existing=pre_existing)
    assert "reproduced; passes on the base" in work.code(approve(caller)).section("Blocking")
    assert work.shown() == {"-line_5 = 5", "+line_5 = unrelated"}
    assert "Adds to text" in work.fails("HEAD")
    assert "Adds to text" in work.refused("git", "push", "origin", "feature", says="NOT APPROVED").out
