"""What becomes of a finding's proof in a cycle, through the installed command."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from codex_review.model.proof import Run
from codex_review.views.proofs import last_line
from testbed.installing import CHECKOUT
from testbed.replies import approve, finding, run, send_back
from tests.project import APP, CHANGED, HANG, break_sandbox, until

BROKEN = CHANGED.replace("sum(prices)", "sum(prices) + 1")
TOTAL = "python3 -c 'import app; print(\"total\", app.total([2])); exit(app.total([2]) != 2)'"
EMPTY_MEAN = "python3 -c 'import app; app.mean([])'"
GUARD = {"file": "app.py", "old": "/ len(prices)", "new": "/ (len(prices) or 1)"}
WRONG_TOTAL = finding("Wrong total", file="app.py", proof=TOTAL)


@pytest.fixture
def broken(cycle):
    cycle.write("app.py", BROKEN)
    return cycle


def line_of(done, name):
    return next(line for line in done.out.splitlines() if line.startswith(f"- {name} "))


def last_request(project):
    return json.dumps(project.model.requests[-1])


def labs(project):
    return list(project.home.glob(".cache/codex-review/labs/*"))


@pytest.mark.slow
def test_each_proof_gets_its_mark_with_no_further_request(broken):
    findings = [
        WRONG_TOTAL,
        finding("Empty mean", proof=EMPTY_MEAN, edits=[GUARD]),
        finding("No tool", proof="no-such-tool", edits=[GUARD]),
        finding("Said to be old", pre_existing=True, proof=f"{TOTAL} # again"),
        finding("Really old", pre_existing=True, proof="python3 -c 'import app; app.total(None)'"),
        finding("Harmless", severity="minor", proof="true"),
    ]
    done = broken.code(run(f"lab both {TOTAL}"), send_back(*findings))
    assert len(broken.model.requests) == 2
    assert "`lab base|change|both COMMAND`" in last_request(broken)
    assert re.search(r"total 2\W+n=== base: exit 0.*total 3\W+n=== change: exit 1", last_request(broken))
    assert "[reproduced; passes on the base]" in line_of(done, "F1")
    assert "[reproduced; passes with the suggested fix]" in line_of(done, "F2")
    assert "[unconfirmed: the proof never passed]" in line_of(done, "F3")
    assert "[not pre-existing: its proof passes on the base]" in line_of(done, "F4")
    kept = broken.record()["findings"]
    assert [each["pre_existing"] for each in kept[3:5]] == [False, True]
    assert "[did not reproduce]" in line_of(done, "F6")
    assert (kept[0]["proof"], kept[0]["reproduction"]["change"]["output"]) == (TOTAL, "total 3")
    assert 'File "app.py"' in kept[1]["reproduction"]["change"]["output"]
    assert (labs(broken), broken.processes()) == ([], [])


def test_a_blocker_whose_proof_passes_is_corrected_withdrawn_or_marked(broken):
    titles = ("Corrected", "Withdrawn", "Insisted on")
    corrected, withdrawn, insisted = (finding(each, file="app.py", proof=f"echo fine {len(each)}") for each in titles)
    first = send_back(corrected, withdrawn, insisted, finding("Forgotten", file="app.py"))
    done = broken.code(first, send_back(corrected | {"proof": TOTAL}, insisted))
    assert len(broken.model.requests) == 2
    assert "fine 11" in last_request(broken)
    assert done.status == "CHANGES_REQUESTED"
    assert "Corrected (app.py) [reproduced; passes on the base]" in done.out
    assert "Insisted on (app.py) [did not reproduce]" in done.out
    assert "Withdrawn by the reviewer, since its proof passed: Withdrawn" in done.out
    assert [each["title"] for each in broken.record()["findings"]] == ["Corrected", "Insisted on", "Forgotten"]
    assert broken.review("repro").out.splitlines() == [
        "F1 Corrected: its proof still fails",
        "> total 3",
        "F2 Insisted on: its proof passes, as it did before",
        "> fine 11",
        "F3 Forgotten: it has no proof that can be run, so check it against the code",
        "Next: Fix F1, then run `codex-review repro` again. If you disagree, say why in the next round.",
    ]


def test_withdrawing_the_only_blocker_approves(cycle):
    assert cycle.code(send_back(WRONG_TOTAL | {"repeats": "F9"}), approve()).status == "APPROVED"
    assert cycle.record()["findings"] == []


def test_open_proofs_run_for_the_author_and_before_each_round(broken):
    broken.code(send_back(WRONG_TOTAL, finding("Empty mean", proof=EMPTY_MEAN, edits=[GUARD])))
    broken.write("app.py", CHANGED)
    record = broken.record()
    assert broken.review("repro", "f1").ok().out.startswith("F1 Wrong total: its proof passes now\n> total 2\nNext: ")
    both = broken.review("repro", "--json")
    assert (both.code, both.json["passed"]) == (4, False)
    assert [each["rerun"]["outcome"] for each in both.json["findings"]] == ["passed", "failed"]
    assert broken.review("repro", "F7").code == 1
    assert (broken.record(), len(broken.model.requests), labs(broken)) == (record, 1, [])

    reason = "An empty list is documented as an error."
    done = broken.code(approve(F1="fixed", F2=("fixed", " ")), approve(F1="fixed", F2=("fixed", reason)))
    assert re.search("F1 .*it passes now.*F2 .*it still fails.*ZeroDivisionError.*no reason", last_request(broken))
    assert done.status == "APPROVED"
    assert re.search(f"F2 is ruled fixed, but its proof still fails. Reason: {reason}.*ZeroDivisionError", done.out)


def test_a_narrowed_round_runs_the_whole_change(cycle):
    cycle.write("rates.py", "RATE = 1\n")
    cycle.write("app.py", "import rates\n" + APP)
    done = cycle.code(send_back(WRONG_TOTAL), send_back(WRONG_TOTAL), args=["--path", "app.py"])
    assert "[did not reproduce]" in line_of(done, "F1")


def test_claude_has_the_lab_and_its_proofs_are_run(broken):
    broken.claude.play(run(f"lab both {TOTAL}"), send_back(WRONG_TOTAL))
    done = broken.code(args=["--reviewer", "claude"])
    assert "[reproduced; passes on the base]" in line_of(done, "F1")
    assert re.search(r"total 2\W+n=== base: exit 0.*total 3", json.dumps(broken.claude.requests[-1]))


def test_without_a_sandbox_only_yolo_runs_a_proof(broken):
    break_sandbox(broken)
    ran = broken.root / "ran"
    defect = WRONG_TOTAL | {"proof": f"touch {ran}; {TOTAL}"}
    broken.claude.play(send_back(defect))
    assert "[proof not run: bwrap: No permissions" in line_of(broken.code(args=["--reviewer", "claude"]), "F1")
    refused = broken.review("repro")
    assert (refused.code, ran.exists()) == (1, False)
    assert "No permissions" in refused.text

    yolo = {"CODEX_YOLO": "true"}
    assert (broken.review("repro", env=yolo).code, ran.exists()) == (4, True)
    done = broken.code(run(f"lab base {TOTAL}"), send_back(F1="open"), args=["--reviewer", "codex"], env=yolo)
    assert "total 2" in last_request(broken)
    assert "[its proof still fails]" in line_of(done, "F1")


@pytest.mark.slow
def test_a_killed_rounds_lab_goes_with_the_next_command_in_any_repository(broken):
    process = broken.start_round(run("lab both chmod a-w ."), HANG)
    process.kill()
    broken.finish(process)
    assert list(labs(broken)[0].rglob("app.py"))
    other = broken.root / "other"
    broken.git("clone", "--quiet", ".", other)
    broken.init(cwd=other)
    assert labs(broken) == []
    broken.approve_code()
    until(lambda: not broken.processes())


@pytest.mark.slow
def test_a_proof_that_hangs_can_be_interrupted_or_else_times_out(broken):
    process = broken.start_round(send_back(finding(proof="sleep 600")))
    until(lambda: broken.named("sleep"))
    process.terminate()
    assert "interrupted" in broken.finish(process).text
    until(lambda: not broken.processes())
    assert (broken.fields("iteration"), labs(broken)) == (0, [])
    done = broken.code(send_back(finding(proof="sleep 600")), env={"CODEX_PROOF_TIMEOUT": "1"})
    assert "[proof not run: it timed out after 1 s" in line_of(done, "F1")


def test_the_demo_shows_a_proof_fail_and_pass_and_says_that_its_model_is_scripted():
    done = subprocess.run([sys.executable, "-m", "testbed.demo"], cwd=CHECKOUT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "SCRIPTED" in done.stdout
    assert re.findall(r"Status: (\w+)", done.stdout) == ["CHANGES_REQUESTED", "APPROVED"] * 2
    assert re.search(
        r"(?s)suggested fix].*its proof still fails.*Applied the fix.*its proof passes now.*APPROVED", done.stdout
    )


@pytest.mark.slow
def test_a_proof_whose_own_program_is_missing_has_reproduced_nothing(broken):
    scripts = ["sh mine.sh", "python3 scratch/t.py", "cd scratch && true", "python3 -m unittest test_mine"]
    scripts += [". ./mine.sh", "make check", f"{sys.executable} -m pytest tests/test_mine.py"]
    (broken.repo / "app.py").rename(broken.repo / "renamed.py")
    lost = finding("Lost", proof="python3 -c 'import app'")
    done = broken.code(send_back(lost, *(finding(script, proof=script) for script in scripts)))
    assert "[reproduced; passes on the base]" in line_of(done, "F1")
    assert all("[unconfirmed: " in line_of(done, f"F{number}") for number in range(2, 9))


def test_an_unconfirmed_blocker_blocks_and_repro_doubts_its_proof_until_that_passes(broken):
    done = broken.code(send_back(finding("Empty mean", proof=EMPTY_MEAN)))
    assert (done.status, len(broken.model.requests)) == ("CHANGES_REQUESTED", 1)
    assert "Unconfirmed: the reviewer gave no edits" in done.out
    again = broken.review("repro")
    assert (again.code, "the proof itself may be at fault" in again.out) == (4, True)
    assert again.out.splitlines()[-1].startswith("Next: No proof settles F1")
    broken.write("app.py", BROKEN.replace(GUARD["old"], GUARD["new"]))
    assert broken.review("repro", "--json").ok().json["findings"][0]["confirmed"]


def test_a_result_has_one_line_of_a_proof_and_says_where_the_rest_is(broken):
    proof = f"echo setting up\n{TOTAL}"
    done = broken.code(send_back(finding(proof=proof), extra={"ran": ["all of the tests"]}))
    assert "  Output: total 3\n" in done.out
    assert not any(words in done.out for words in ("setting up", "import app", "all of the tests"))
    assert Path(re.search("Proof: (.*)", done.out)[1]).read_text() == f"{proof}\n"
    note = (broken.dir / "notes/code-review-1.md").read_text()
    assert all(words in note for words in ("setting up", "import app", "all of the tests"))
    waived = broken.review("waive", "F1", "--reason", "Meant").ok()
    assert (waived.status, len(waived.out.splitlines())) == ("APPROVED", 4)
    assert "Waived: Meant" in broken.review("wait").out


def test_a_ruling_can_leave_a_minor_rest(broken):
    broken.code(send_back(WRONG_TOTAL))
    done = broken.code(approve(F1=("minor", " ")), approve(F1=("minor", "Only the docstring is wrong.")))
    assert (done.status, "still fails" in done.out) == ("APPROVED", False)
    assert done.section("Non-blocking").splitlines() == [
        "- F1 [minor] Wrong total (app.py) [was critical]",
        "  What is left: Only the docstring is wrong.",
    ]
    assert "[minor] Wrong total" in broken.review("findings").ok().out
    assert "still fails" not in broken.review("report").ok().out.partition("<details>")[0]
    broken.review("check").ok()


def test_no_rest_is_minor_where_every_finding_blocks(broken):
    broken.configure("CODEX_SEVERITY_CALIBRATION=false")
    broken.code(send_back(WRONG_TOTAL))
    assert broken.code(approve(F1="minor")).status == "CHANGES_REQUESTED"


def test_a_proof_that_has_passed_once_stays_confirmed(broken):
    broken.code(send_back(finding(proof="test -e fixed")))
    fixed = broken.write("fixed", "")
    assert "[reproduced] [its proof passes now]" in broken.code(send_back(F1="open")).out
    fixed.unlink()
    assert "[reproduced] [its proof still fails]" in broken.code(send_back(F1="open")).out


def test_a_single_review_judges_a_demoted_finding_afresh(repo):
    for text, reply in (
        (BROKEN, send_back(WRONG_TOTAL)),
        (CHANGED, approve(F1="minor")),
        (BROKEN, send_back(WRONG_TOTAL)),
    ):
        repo.write("app.py", text)
        repo.model.play(reply)
        assert repo.review("once").status == reply.answer["verdict"]
    assert "Wrong total" not in repo.model.prompt


@pytest.mark.parametrize(
    ("output", "line"),
    [
        ("starting\nFAIL: expected 3, got 4", "FAIL: expected 3, got 4"),
        ("starting\n[]\n", "[]"),
        ("--- FAIL: TestX (0.00s)\n    x_test.go:5: saw 4\nFAIL\nFAIL\tshop\t0.1s\nFAIL", "x_test.go:5: saw 4"),
        (
            "AssertionError: 1 != 2\n\n" + "-" * 70 + "\nRan 1 test in 0.0s\n\nFAILED (failures=1)",
            "AssertionError: 1 != 2",
        ),
        ("1 !== 2\n\n    at t.js:1:8 {\n  actual: 1,\n  operator: 'strictEqual'\n}\n\nNode.js v20.1.0", "1 !== 2"),
    ],
)
def test_the_line_that_is_shown(output, line):
    assert last_line(Run("failed", 1, output)) == line
