import shutil

import pytest

from testbed.replies import approve, finding, send_back
from tests.project import CHANGED

LONG = "".join(f"step {number}\n" for number in range(100))


def test_a_later_round_carries_the_delta_and_the_open_findings(cycle):
    cycle.write("long.py", LONG)
    cycle.write("dropped.py", "x\n")
    cycle.code(send_back(finding("Divides by zero")))
    cycle.write("long.py", LONG.replace("step 50\n", "step fifty\n"))
    (cycle.repo / "dropped.py").unlink()
    cycle.code(send_back(F1="open"))
    prompt = cycle.model.prompt
    assert "-step 50\n+step fifty\n" in prompt
    assert "step 10" not in prompt
    assert "def mean" not in prompt
    assert "no longer part of the change: dropped.py" in prompt
    assert "F1 [critical] Divides by zero" in prompt
    assert "+step 10" in (cycle.dir / "codex-code-2.diff").read_text()
    for kept in (cycle.dir / "objects", cycle.repo / ".git/codex-review/objects"):
        shutil.rmtree(kept)
    cycle.write("long.py", LONG)
    cycle.code(approve(F1="fixed")).ok()
    assert "+step 10" in cycle.model.prompt


def test_a_later_plan_round_carries_what_changed(cycle):
    cycle.plan(send_back(finding()), text=LONG)
    cycle.plan(approve(F1="fixed"), text=LONG + "one more\n")
    assert "+one more" in cycle.model.prompt
    assert "step 10" not in cycle.model.prompt
    assert (cycle.dir / "plan.md").read_text() == LONG + "one more\n"


@pytest.mark.slow
def test_a_blocker_that_the_reviewer_ignores_stays_open(cycle):
    cycle.code(send_back(finding()))
    assert cycle.code(approve(), approve()).status == "ERROR"
    assert "no ruling on F1" in cycle.model.prompt
    assert "F1" in cycle.code(approve(F1="open")).section("Blocking")
    assert "upheld twice, so ask the user" in cycle.code(send_back(F1="open")).out


def test_an_open_finding_blocks_only_its_own_phase(cycle):
    cycle.plan(send_back(finding()))
    assert "Still open in the other phase: F1" in cycle.approve_code().out
    assert "F1 [critical]" in cycle.model.prompt
    assert "Open on the plan: F1" in cycle.review("check").ok().out


@pytest.mark.slow
def test_a_waived_finding_does_not_block_again_and_shows_in_every_later_report(cycle):
    cycle.plan(send_back(finding("No rollback")))
    assert cycle.review("waive", "f1", "--reason", "A prototype").status == "APPROVED"
    assert cycle.gate() is None
    done = cycle.code(send_back(finding("Still no rollback", repeats="F1")))
    assert "No rollback: waived. A prototype" in cycle.model.prompt
    assert done.status == "APPROVED"
    assert "Waived: A prototype" in done.section("Non-blocking")
    for args in (["check"], ["report"], ["report", "--format", "html"], ["report", "--format", "sarif"]):
        assert "A prototype" in cycle.review(*args).ok().out


def test_waiving_the_last_blocker_approves_unchanged_content_with_no_request(cycle):
    cycle.code(send_back(finding("One"), finding("Two")))
    cycle.refused("codex-review", "waive", "F9", "--reason", "x", says="F1, F2")
    cycle.refused("codex-review", "waive", "F1", "--reason", " ", says="blank")
    assert cycle.review("waive", "F1", "--reason", "Known").status == "CHANGES_REQUESTED"
    cycle.refused("codex-review", "waive", "F1", "--reason", "x", says="already waived")
    assert cycle.review("waive", "F2", "--reason", "Accepted").status == "APPROVED"
    assert "Waived: F2 [critical] Two: Accepted" in cycle.review("check").ok().out
    assert (len(cycle.model.requests), cycle.fields("iteration")) == (1, 1)


def test_a_waiver_does_not_approve_content_that_has_changed(cycle):
    cycle.code(send_back(finding()))
    cycle.write("app.py", CHANGED + "evil()\n")
    assert "has changed since it was reviewed" in cycle.review("waive", "F1", "--reason", "Fine").ok().out
    assert (cycle.review("check").code, cycle.state("get", "verdict").out) == (1, "\n")


@pytest.mark.slow
def test_from_the_third_review_an_important_finding_on_unchanged_code_does_not_block(cycle):
    def important(title, file="app.py", **fields):
        return finding(title, "important", file=file, **fields)

    cycle.code(send_back(important("First")))
    assert "Second" in cycle.code(send_back(important("Second"), F1="fixed")).section("Blocking")
    cycle.write("new.py", "x\n")
    raised = [important("Caused", caused_by_last_change=True), important("Fresh", "new.py"), important("Nowhere", None)]
    done = cycle.code(send_back(important("Late"), finding("Grave", file="app.py"), *raised, F2="fixed"))
    assert done.section("Non-blocking").startswith("- F3 [important] Late (app.py) [raised late on unchanged code]")
    assert all(title in done.section("Blocking") for title in ("Grave", "Caused", "Fresh", "Nowhere"))


@pytest.mark.slow
def test_a_repeated_request_gets_the_stored_answer_and_a_loop_still_ends(cycle):
    cycle.code(send_back(finding()), text="Same", args=["--max-iter", "2"])
    done = cycle.code(text="Same")
    assert (done.status, cycle.fields("iteration"), len(cycle.model.requests)) == ("CHANGES_REQUESTED", 2, 1)
    assert "stored answer" in done.out
    assert cycle.code(text="Same").status == "ESCALATE"
    cycle.state("reset").ok()
    cycle.code(send_back(F1="open"), text="Same").ok()
    cycle.write("app.py", "other content\n")
    cycle.code(send_back(F1="open"), text="Same").ok()
    cycle.configure("CODEX_CODE_GUIDE=Other configuration")
    cycle.code(send_back(F1="open"), text="Same").ok()
    assert len(cycle.model.requests) == 4


def test_a_stored_approval_is_free_even_at_the_limit(cycle):
    cycle.plan(approve(), args=["--max-iter", "1"])
    (cycle.dir / "verdict.txt").unlink()
    assert (cycle.plan().status, cycle.fields("iteration"), len(cycle.model.requests)) == ("APPROVED", 1, 1)
    assert cycle.gate() is None


def test_an_open_finding_follows_its_line(cycle):
    cycle.code(send_back(finding(file="app.py", line=6)))
    cycle.write("app.py", "\n\n" + CHANGED)
    assert "(app.py:8)" in cycle.code(send_back(F1="open")).out


def test_an_open_finding_on_the_plan_blocks_in_every_view(cycle):
    cycle.plan(send_back(finding("No rollback")))
    assert [each["title"] for each in cycle.review("status", "--json").json["blocking"]] == ["No rollback"]
    assert cycle.review("findings", "--json").json["findings"][0]["blocking"]
    markdown = cycle.review("report").out
    assert ("Blocking" in markdown, "non-blocking" in markdown.lower()) == (True, False)


def test_the_reviewer_counts_rounds_through_resets(cycle):
    for number in (1, 2, 3):
        cycle.code(send_back(finding()) if number == 1 else send_back(F1="open")).ok()
        assert f"round {number}" in cycle.model.prompt.lower()
        cycle.state("reset").ok()
