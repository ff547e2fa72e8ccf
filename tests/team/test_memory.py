import pytest

from testbed.replies import approve, finding, send_back
from tests.project import CHANGED
from tests.team.steps import DIVISION, division, edit, listed

OLD_HOLE = finding("Old hole", pre_existing=True, file="app.py", line=2, quote="return sum(prices)")
MEDIAN = f"\n\ndef median(prices):\n{DIVISION}\n"


@pytest.fixture
def waived(cycle):
    """A second task, after one that ended with a waiver and a pre-existing finding."""
    cycle.code(send_back(division(severity="important"), OLD_HOLE))
    assert "Show the user F2" in cycle.review("waive", "F1", "--reason", "Never empty").ok().out
    cycle.commit()
    cycle.init("Second task")
    return cycle


@pytest.mark.slow
def test_a_later_review_is_told_and_a_repeat_neither_blocks_nor_is_asked_about(waived):
    waived.write("other.py", "x = 1\n")
    waived.model.play(approve())
    waived.review("once").ok()
    assert "Never empty" not in waived.model.prompt
    waived.write("app.py", "# Prices\n" + CHANGED)
    (known,) = listed(waived, "--waived")
    waived.model.play(send_back(division("In other words", "important", repeats=known["id"])))
    assert waived.review("once", "--fail-on", "minor").ok().status == "APPROVED"
    assert "Never empty" in waived.model.prompt
    done = waived.code(send_back(division(severity="important"), OLD_HOLE))
    assert all(part in waived.model.prompt for part in ("(app.py:7): waived. Never empty", "Old hole"))
    assert (done.status, "Show the user" in done.out) == ("APPROVED", False)
    assert [len(listed(waived, *args)) for args in ([], ["--waived"])] == [1, 1]
    assert waived.review("history", "--json").json["totals"]["waived"] == 1


@pytest.mark.slow
def test_a_repeat_blocks_if_it_is_graver_or_in_other_code_or_the_waived_code_has_changed(waived):
    def status(raised):
        waived.model.play(send_back(raised))
        return waived.review("once", "--base", "HEAD", "--path", "app.py").ok().status

    waived.git("switch", "--create", "graver")
    waived.write("app.py", "# Prices\n" + CHANGED)
    assert status(division(severity="critical")) == "CHANGES_REQUESTED"
    waived.git("switch", "--create", "copied")
    waived.write("app.py", CHANGED + MEDIAN)
    assert status(division(severity="important", line=10)) == "CHANGES_REQUESTED"
    waived.git("switch", "main")
    waived.write("app.py", CHANGED)
    edit(waived, DIVISION, f"{DIVISION} / 100", name="app.py")
    assert waived.code(send_back(division(severity="important"))).status == "CHANGES_REQUESTED"
    assert "Never empty" not in waived.model.prompt


@pytest.mark.stress
def test_what_the_reviewer_is_told_has_a_size_limit(cycle):
    many = [OLD_HOLE | {"title": f"Hole {number} " + "x" * 150} for number in range(80)]
    cycle.code(approve(*many))
    cycle.commit()
    cycle.write("app.py", CHANGED + "\n\nLIMIT = 3\n")
    cycle.model.play(approve())
    cycle.review("once", "--base", "HEAD").ok()
    assert 20 < cycle.model.prompt.count("] Hole ") < 50
    assert "did not fit" in cycle.model.prompt


@pytest.mark.slow
def test_a_waiver_follows_its_code_into_a_renamed_file(waived):
    repeat = division(severity="important", file="stats.py")
    waived.git("mv", "app.py", "stats.py")
    waived.approve_code()
    assert "(stats.py:6): waived. Never empty" in waived.model.prompt
    waived.commit()
    waived.init("Third task")
    waived.write("stats.py", CHANGED + "\n\nLIMIT = 3\n")
    assert waived.code(send_back(repeat)).status == "APPROVED"
    assert [each["title"] for each in listed(waived)] == ["Old hole"]


def test_a_known_finding_in_an_untouched_file_is_not_raised_twice(waived):
    waived.write("other.py", "x = 1\n")
    assert "Show the user" not in waived.code(approve(OLD_HOLE)).ok().out
    assert len(listed(waived)) == 1


def test_a_remembered_waiver_can_be_taken_back_and_given_again(waived):
    waived.write("app.py", CHANGED + "\n\nLIMIT = 3\n")
    assert waived.code(send_back(division(severity="important"))).status == "APPROVED"
    waived.review("waive", "F1", "--undo").ok()
    assert waived.review("check").code == 1
    assert waived.review("waive", "F1", "--reason", "After all").ok().status == "APPROVED"
    waived.review("check").ok()


def test_a_review_of_another_branch_is_neither_run_on_this_one_nor_its_report(waived):
    waived.git("switch", "--create", "theirs")
    waived.write("theirs.py", "x = 1 / 0\n")
    waived.commit()
    waived.git("switch", "main")
    waived.model.play(send_back(finding("Crashes", file="theirs.py", line=1, proof="python3 -c 'import theirs'")))
    waived.review("once", "--head", "theirs").ok()
    for names in ([], ["F1"]):
        assert "F1 is about theirs" in waived.review("repro", *names).text
    report = waived.review("report").ok().out
    assert ("Never empty" in report, "Crashes" in report) == (True, False)


@pytest.mark.slow
def test_after_a_rename_a_waiver_does_not_cover_a_copy(waived):
    waived.git("mv", "app.py", "stats.py")
    waived.approve_code()
    waived.commit()
    waived.init("Third task")
    waived.write("billing.py", CHANGED + "\n\nLIMIT = 3\n")
    assert waived.code(send_back(division(severity="important", file="billing.py"))).status == "CHANGES_REQUESTED"
