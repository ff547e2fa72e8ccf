import pytest

from testbed.replies import approve, finding, run, send_back
from tests.project import break_sandbox


@pytest.fixture
def large(cycle):
    for name in ("big1.py", "big2.py"):
        cycle.write(name, f"value = '{name}'\n" * 9_000)
    return cycle


def test_approving_what_did_not_fit_takes_a_successful_command(large):
    for replies in ([approve()], [run("exit 1"), approve()]):
        done = large.code(*replies)
        assert (done.status, "without running one successful command" in done.out) == ("ERROR", True)
    assert "added: big2.py [not shown]" in large.model.prompt
    assert len(large.model.prompt.encode()) < 310_000
    assert "big2.py" in (large.dir / "codex-code-1.diff").read_text()
    assert "Not shown; left to the reviewer: big2.py" in large.code(run("head big2.py"), approve()).ok().out
    assert "Not shown; left to the reviewer: big2.py" in large.review("check").ok().out


def test_a_waiver_cannot_approve_what_nobody_read_and_the_next_round_shows_it(large):
    large.code(send_back(finding()))
    assert "did not read" in large.review("waive", "F1", "--reason", "Fine").ok().out
    assert large.review("check").code == 1
    assert "Not shown" not in large.approve_code().out
    assert "+value = 'big2.py'" in large.model.prompt


def test_a_sandbox_that_cannot_start_is_named_as_the_cause(large):
    break_sandbox(large)
    done = large.code(run("head big2.py"), approve())
    assert (done.status, "sandbox cannot start" in done.out) == ("ERROR", True)


def test_an_edit_during_the_round_is_reported_and_fails_check(cycle):
    done = cycle.code(lambda _: cycle.write("late.py", "x") and approve())
    assert "Edited while the round ran, and not reviewed: late.py" in done.out
    assert "codex-state reset" in done.out
    assert "added: late.py" in cycle.review("check").out


def test_places_and_proofs_are_marked_only_when_they_are_real(cycle):
    proof = """python3 -B -c "import app; print('it\\'s', app.mean([]))" """.strip()
    cycle.code(
        run(proof),
        send_back(
            finding("Real", file=str(cycle.repo / "app.py"), line=6, quote="/ len(prices)", proof=proof),
            finding("Drifted", file="./app.py", line=2, quote="def mean(prices):", proof="pytest -q"),
            finding("Invented quote", file="app.py", line=1, quote="eval(x)", proof="python3"),
            finding("Invented line", file="app.py", line=99),
            finding("Invented file", file="../home/.gitconfig", line=1),
        ),
    )
    found = cycle.record()["findings"]
    assert [(f["place"], f["line"]) for f in found[:2]] == [("confirmed", 6), ("corrected", 5)]
    assert [f["place"] for f in found[2:]] == ["not found"] * 3
    assert [bool(f["ran"]) for f in found] == [True, False, False, False, False]
    assert found[0]["ran"]["output"].endswith("ZeroDivisionError: division by zero\n")
    assert "Real (app.py:6) [ran (exit 1)]" in cycle.review("wait").out
