import json
import re
import shlex

import pytest

from testbed.replies import Reply, answer, approve, finding, http_error, send_back
from tests.project import HANG, as_claude


def test_each_round_names_its_task_and_resumes_one_session(cycle):
    assert "Task: Add a mean\n" in cycle.plan(approve()).err
    stamp = cycle.fields("last_review_timestamp")
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", stamp)
    assert f"Continuing task: Add a mean (previous round {stamp})\n" in cycle.approve_code().err
    assert [request["prompt_cache_key"] for request in cycle.model.requests] == [cycle.fields("session_id")] * 2


def test_the_verdict_files_are_removed_before_a_request_and_written_together_after_it(cycle):
    def verdict_files():
        return {path.name: path.read_text() for path in directory.glob("verdict.*")}

    directory, during = cycle.dir, []
    cycle.plan(approve())
    assert verdict_files() == {"verdict.txt": "APPROVED\n", "verdict.phase": "plan\n"}
    cycle.code(lambda _: during.append(verdict_files()) or send_back(finding(), summary="APPROVED"))
    assert during == [{}]
    assert verdict_files() == {"verdict.txt": "CHANGES_REQUESTED\n", "verdict.phase": "code\n"}


def test_a_verdict_counts_even_if_codex_fails_afterwards(cycle):
    failure = {"code": "insufficient_quota", "message": "spent"}
    done = cycle.code(Reply(answer=answer("CHANGES_REQUESTED", finding("Off by one")), fail=failure)).ok()
    assert "then the run failed" in done.out
    assert cycle.fields("iteration", "reviews_completed") == (1, 1)
    assert "Off by one" in (cycle.dir / "notes/code-review-1.md").read_text()
    assert "Off by one" in (cycle.dir / "last_response.txt").read_text()


def test_a_run_without_a_verdict_moves_no_counter_and_overwrites_nothing(cycle):
    for name in ("codex-code-1", "codex-code-1.2"):
        done = cycle.code(Reply(text="Hm"), Reply(text=f"Prose for {name}"), text="Same")
        assert (done.code, done.status) == (1, "ERROR")
        assert (cycle.dir / f"{name}.reply.md").read_text() == f"Hm\n\nProse for {name}"
    assert cycle.fields("iteration", "reviews_completed", "last_review_status") == (0, 0, "ERROR")
    assert "- Last status: ERROR" in (cycle.dir / "STATUS.md").read_text()
    assert not (cycle.dir / "notes").exists()
    assert cycle.code(approve(), text="Same").status == "APPROVED"
    assert {".log", ".request.md", ".prompt.md"} <= {p.name[14:] for p in cycle.dir.glob("codex-code-1.3.*")}


def test_the_plain_note_name_is_the_newest_and_the_older_note_stays(cycle):
    cycle.code(approve(summary="The first"))
    cycle.state("reset").ok()
    cycle.code(approve(summary="The second"))
    assert "The second" in (cycle.dir / "notes/code-review-1.md").read_text()
    assert "The first" in (cycle.dir / "notes/code-review-1.earlier.md").read_text()


@pytest.mark.slow
def test_set_phase_and_a_failed_round_restart_no_count(cycle):
    cycle.plan(send_back(finding()))
    cycle.state("set", "phase", "implementing").ok()
    cycle.code(http_error(400))
    assert cycle.fields("iteration", "reviews_completed") == (1, 1)
    assert "Iteration: 2/5" in cycle.plan(approve(F1="fixed"), text="Better").out
    assert "Iteration: 1/5" in cycle.code(send_back(finding("Other"))).out
    assert cycle.fields("phase", "iteration", "reviews_completed") == ("code", 1, 1)


def test_a_failed_round_changes_nothing_but_the_record_of_its_failure(cycle):
    cycle.write("README", "x\n")
    before = cycle.record()
    cycle.code(http_error(400), args=["--path", "README", "--max-iter", "9", "--base", "HEAD"], env=as_claude())
    changed = {name for name, value in cycle.record().items() if value != before[name]}
    assert changed <= {"failure", "last_attempt", "last_review_status", "last_review_timestamp", "seconds"}
    done = cycle.approve_code()
    assert ("Iteration: 1/5" in done.out, "Scope: 2 files" in done.out) == (True, True)


@pytest.mark.slow
def test_a_session_whose_cycle_was_replaced_is_told_so(cycle):
    cycle.init("Mine", env=as_claude("first"))
    cycle.init("Theirs", env=as_claude("second"))
    cycle.refused("codex-review", "code", "x", env=as_claude("first"), says=["'Mine', was replaced", "'Theirs'"])
    cycle.approve_code(env=as_claude("third"))


def test_a_round_past_the_limit_is_not_sent_and_offers_three_whole_commands(cycle):
    cycle.code(send_back(finding(), summary="Still wrong."), args=["--max-iter", "1"])
    done = cycle.refused("codex-review", "code", "It's $fixed", code=2, says="Code round 1: CHANGES_REQUESTED (F1)")
    assert done.status == "ESCALATE"
    one_more, no_limit, stop = re.findall(r"^  [^:]+: (codex-review .*)", done.out, re.MULTILINE)
    assert shlex.split(no_limit) == ["codex-review", "code", "It's $fixed", "--max-iter", "999"]
    assert stop == "codex-review stop"
    cycle.model.play(send_back(F1="open"))
    assert "Iteration: 2/2" in cycle.run("sh", "-c", one_more).ok().out


@pytest.mark.slow
def test_init_and_reset_take_the_limit_from_the_configuration(repo):
    repo.configure("CODEX_MAX_ITERATIONS=7")
    repo.init("Task", "--max-iter", "2")
    assert "Iteration: 1/2" in repo.plan(approve()).out
    repo.state("reset").ok()
    assert repo.fields("max_iterations") == 7
    repo.state("set", "max_iterations", "3").ok()
    repo.init()
    assert repo.fields("max_iterations") == 7


@pytest.mark.slow
def test_a_code_approval_closes_the_cycle_until_reset(cycle):
    cycle.approve_code()
    cycle.state("set", "phase", "implementing").ok()
    assert not (cycle.dir / "STATUS.md").exists()
    for args in (["code", "more"], ["plan", "--plan-file", "app.py"]):
        cycle.refused("codex-review", *args, says=["codex-review init", "codex-state reset"])
    cycle.state("reset").ok()
    assert (cycle.dir / "STATUS.md").exists()
    cycle.approve_code()


def test_a_second_writer_is_told_who_holds_the_branch_while_readers_go_on(cycle):
    running = cycle.start_round(HANG)
    for argv in (["codex-review", "code", "x"], ["codex-review", "init", "x"], ["codex-state", "reset"]):
        done = cycle.run(*argv)
        assert done.code == 1
        assert f"`codex-review code` (pid {running.pid}" in done.text
    assert cycle.state("get", "phase").out == "initialized\n"
    assert "A round is running" in cycle.review("status").ok().out
    assert len(cycle.model.requests) == 1


def test_stop_prints_the_summary_and_archives_without_approving(cycle):
    cycle.code(send_back(finding("Divides by zero")))
    done = cycle.review("stop").ok()
    assert "Code round 1: CHANGES_REQUESTED" in done.out
    assert "Divides by zero" in done.out
    assert json.loads((cycle.archives()[0] / "summary.json").read_bytes())["final_verdict"] == "STOPPED"
    assert not cycle.dir.exists()
    assert cycle.review("check").code == 1


def test_findings_are_sorted_into_the_three_sections(cycle):
    old = finding("Old hole", pre_existing=True)
    done = cycle.code(send_back(finding("Slow", "important"), finding("Name", "minor"), finding("Crash"), old))
    assert re.findall(r"- (F\d)", done.section("Blocking")) == ["F3", "F1"]
    assert done.section("Non-blocking").startswith("- F2 [minor] Name")
    assert done.section("Pre-existing").startswith("- F4 [critical] Old hole")
    done = cycle.code(approve(F1="fixed", F3="withdrawn"))
    assert (done.status, done.section("Blocking")) == ("APPROVED", "None.")
    assert "Old hole" in done.section("Pre-existing")
    assert "now, a separate task, or never" in done.out


def test_the_verdict_follows_the_blocking_section_and_not_the_reviewers_word(cycle):
    assert cycle.code(send_back(finding(pre_existing=True))).status == "APPROVED"
