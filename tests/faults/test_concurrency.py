import threading

import pytest

from testbed.replies import approve, finding, send_back
from tests.project import as_claude, until


def held_until(release, reply):
    return lambda _: release.wait(120) and reply


def test_of_20_callers_on_one_branch_one_runs(cycle):
    release = threading.Event()
    cycle.model.play(then=held_until(release, send_back(finding())))
    callers = [cycle.start("codex-review", "code", f"Caller {number}") for number in range(20)]
    until(lambda: sum(caller.poll() is not None for caller in callers) == 19)
    release.set()
    results = [cycle.finish(caller) for caller in callers]
    assert sorted(done.code for done in results) == [0] + [1] * 19
    assert sum("is busy" in done.out for done in results) == 19
    assert (len(cycle.model.requests), cycle.fields("iteration")) == (1, 1)


@pytest.mark.slow
def test_8_worktrees_all_run_at_once(repo):
    trees = [repo.root / f"tree{number}" for number in range(8)]
    for tree in trees:
        repo.git("worktree", "add", tree)
        (tree / "app.py").write_text(tree.name)
    together = threading.Barrier(8, timeout=100)
    repo.model.play(then=lambda _: together.wait() >= 0 and approve())
    script = "codex-review init Task && codex-review code Work && codex-review init Next && codex-review check"
    for process in [repo.start("sh", "-c", script, cwd=tree) for tree in trees]:
        repo.finish(process).ok()
    assert (len(repo.archives()), len(repo.model.requests)) == (8, 8)


@pytest.mark.slow
def test_wait_prints_the_running_rounds_result_or_else_the_last_one(cycle):
    cycle.refused("codex-review", "wait", says="No round is running")
    release = threading.Event()
    running = cycle.start_round(held_until(release, send_back(finding())))
    waiting = cycle.start("codex-review", "wait")
    assert b"Waiting for" in waiting.stderr.readline()
    release.set()
    assert cycle.finish(running).ok().out == cycle.finish(waiting).ok().out == cycle.review("wait").ok().out
    failed = cycle.code()
    assert (cycle.review("wait").code, cycle.review("wait").out) == (1, failed.out)


def test_wait_gives_a_round_that_is_just_starting_a_moment(cycle):
    cycle.plan(approve())
    cycle.model.play(send_back(finding("In the code")))
    done = cycle.run("sh", "-c", "codex-review code x > /dev/null & codex-review wait")
    assert (done.status, "In the code" in done.out) == ("CHANGES_REQUESTED", True)


def test_wait_does_not_answer_for_a_refused_call_with_an_earlier_result(cycle):
    cycle.plan(approve())
    refused = cycle.start("codex-review", "code", "-")
    waiting = cycle.start("codex-review", "wait")
    assert b"Waiting for" in waiting.stderr.readline()
    assert "is blank" in cycle.finish(refused).out
    done = cycle.finish(waiting)
    assert (done.status, "ended without a result" in done.out) == ("ERROR", True)


def test_after_a_single_review_wait_prints_that_and_says_that_nothing_is_running(cycle):
    cycle.plan(approve())
    cycle.model.play(send_back(finding("Found once")))
    assert "Check F1 against the code" in cycle.review("once").out.rpartition("Next: ")[2]
    done = cycle.review("wait")
    assert (done.status, "No round is running" in done.err) == ("CHANGES_REQUESTED", True)


@pytest.mark.slow
def test_wait_does_not_present_an_approval_that_no_longer_stands(cycle):
    cycle.approve_code()
    cycle.write("late.py", "x")
    assert "no longer covers" in cycle.review("wait").out
    assert "## Review: OUTDATED" in cycle.review("report").out
    cycle.state("reset").ok()
    assert cycle.review("wait").status == "ERROR"


def test_wait_status_and_report_know_of_a_single_review(cycle):
    cycle.plan(approve())
    release = threading.Event()
    cycle.model.play(held_until(release, send_back(finding("Found once"))))
    cycle.start("codex-review", "once")
    until(lambda: not cycle.model.script)
    assert "A round is running" in cycle.review("status").out
    waiting = cycle.start("codex-review", "wait")
    assert b"Waiting for" in waiting.stderr.readline()
    release.set()
    assert "Found once" in cycle.finish(waiting).ok().out
    assert "Found once" in cycle.review("report").out
    assert "Found once" not in cycle.review("report", "main").out


def test_wait_still_shows_an_approval_by_waiver_after_the_gate_removed_the_verdict(cycle):
    cycle.code(send_back(finding()), env=as_claude())
    cycle.review("waive", "F1", "--reason", "Fine").ok()
    assert "about code" in cycle.gate()
    assert cycle.review("wait").status == "APPROVED"
