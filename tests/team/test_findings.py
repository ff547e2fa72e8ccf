import pytest

from testbed.replies import approve, finding, send_back
from tests.project import APP, CHANGED
from tests.team.steps import DIVISION, division, edit, listed, titles

OLD_HOLE = finding("Old hole", "important", pre_existing=True, file="app.py", line=2, quote="return sum(prices)")


@pytest.mark.slow
def test_what_is_open_is_listed_gravest_first_until_its_code_is_gone(cycle):
    assert cycle.review("findings").ok().out == "There are no open findings.\n"
    cycle.code(approve(division("No \x1b[2J docstring", "minor"), OLD_HOLE, finding("No tests", "minor")))
    cycle.commit()
    cycle.init("Second task")
    cycle.write("other.py", "eval(input())\nprint()\n")
    cycle.code(send_back(finding("Runs input", file="other.py", line=1)))
    rows = listed(cycle)
    assert [(each["severity"], each["task"], each["branch"], each["blocking"]) for each in rows] == [
        ("critical", "Second task", "main", True),
        ("important", "Add a mean", "main", False),
        *[("minor", "Add a mean", "main", False)] * 2,
    ]
    printed = cycle.review("findings").out
    assert len({each["id"] for each in rows if f"- {each['id']} [" in printed}) == 4
    assert "\x1b" not in printed

    cycle.write("other.py", "eval(input().strip())\nprint()\n")
    cycle.git("mv", "app.py", "prices.py")
    cycle.write("prices.py", "# Prices\n" + CHANGED)
    assert [(each["file"], each["line"]) for each in listed(cycle)[:2]] == [("other.py", 1), ("prices.py", 3)]
    cycle.git("mv", "prices.py", "app.py")
    cycle.write("app.py", CHANGED.replace(DIVISION, f"{DIVISION} if prices else 0"))
    (cycle.repo / "other.py").unlink()
    assert [(each["title"], each["code_state"], each["blocking"]) for each in listed(cycle)] == [
        *(("Runs input", "gone", False), ("Old hole", "same", False), ("No tests", "same", False))
    ]
    cycle.review("stop").ok()
    cycle.write("app.py", APP)
    assert titles(cycle) == ["Old hole"]


def test_a_finding_stays_while_its_branch_is_unmerged_and_once_it_is_merged(published):
    published.write("app.py", CHANGED)
    published.model.play(approve(division(severity="minor")))
    published.review("once").ok()
    tree = published.root / "tree"
    published.git("worktree", "add", tree, "main")
    assert titles(published, cwd=tree) == ["Divides by zero"]
    published.commit()
    published.git("worktree", "remove", tree)
    published.git("switch", "main")
    assert [(each["branch"], each["once"]) for each in listed(published)] == [("feature", True)]
    published.git("merge", "feature")
    edit(published, DIVISION, "    return 0", name="app.py")
    assert titles(published) == []
    published.git("restore", "app.py")
    published.git("branch", "-d", "feature")
    published.git("switch", "-c", "older", "main~1")
    assert titles(published) == ["Divides by zero"]


@pytest.mark.slow
def test_an_id_that_could_mean_two_findings_is_refused(cycle):
    cycle.code(send_back(finding("The cycle's")))
    cycle.model.play(send_back(finding("The single review's")))
    cycle.review("once").ok()
    keys = {each["title"]: each["id"] for each in listed(cycle)}
    cycle.refused("codex-review", "waive", "F1", "--reason", "Fine", says=list(keys.values()))
    key = keys["The single review's"]
    assert "The single review's" in cycle.review("waive", key.swapcase(), "--reason", "Fine").ok().out
    assert (titles(cycle), titles(cycle, "--waived")) == (["The cycle's"], ["The single review's"])
    cycle.refused("codex-review", "waive", key, "--reason", "Fine", says="already waived")
    cycle.review("waive", key, "--undo").ok()
    assert len(titles(cycle)) == 2
    cycle.refused("codex-review", "waive", "F1@nope", "--undo", says="findings --waived")


@pytest.mark.stress
def test_a_blocker_is_waived_from_another_branch_or_after_its_cycle_is_pruned(published):
    published.init()
    published.write("app.py", CHANGED)
    published.code(send_back(division(), finding("No tests")))
    published.commit()
    published.review("accept", "--reason", "Mine").ok()
    published.git("switch", "main")
    first, second = (each["id"] for each in listed(published))
    published.refused("codex-review", "waive", "F1", "--reason", "Fine", says="no finding F1")
    assert "on feature" in published.review("waive", first, "--reason", "Never empty").ok().out
    published.git("switch", "feature")
    assert [each["key"] for each in published.review("check", "--json").json["blockers"]] == [second]
    published.review("stop").ok()
    published.review("history", "--prune", "--older-than", "0h", "--yes").ok()
    published.review("waive", "F2", "--reason", "Later").ok()
    printed = published.review("check").ok().out
    assert all(reason in printed for reason in ("Never empty", "Later"))
    published.review("waive", first, "--undo").ok()
    assert [each["key"] for each in published.review("check", "--json").json["blockers"]] == [first]


@pytest.mark.slow
def test_taking_a_waiver_back_fails_every_approval_that_rests_on_it(published):
    published.init()
    published.write("app.py", CHANGED)
    published.code(send_back(division()))
    assert published.review("waive", "F1", "--reason", "Never empty").ok().status == "APPROVED"
    published.commit()
    published.git("switch", "-c", "other", "main")
    published.init("The same code elsewhere")
    published.write("app.py", CHANGED + "\n\nLIMIT = 3\n")
    assert published.code(send_back(division())).status == "APPROVED"
    published.commit()
    published.init("Next task")
    (waived,) = listed(published, "--waived")
    published.review("waive", waived["id"], "--undo").ok()
    for branch in ("feature", "other"):
        done = published.review("check", branch)
        assert (done.code, "open blocker" in done.out) == (1, True)
    edit(published, DIVISION, f"{DIVISION} if prices else 0", name="app.py")
    assert published.code(approve(F1="fixed")).status == "APPROVED"
    assert [published.review("check", *args).code for args in ([], ["feature"])] == [0, 1]
    published.git("switch", "--force", "feature")
    (restored,) = listed(published)
    published.review("waive", restored["id"], "--reason", "Here it is never empty").ok()
    published.review("check").ok()


def test_a_finding_on_a_plan_is_listed_until_the_plan_is_given_up(cycle):
    cycle.plan(send_back(finding("No empty case")))
    assert "the plan of the task 'Add a mean'" in cycle.review("findings").ok().out
    cycle.review("stop").ok()
    assert titles(cycle) == []
