import json
import random
import shutil
import signal
import time

import pytest

from testbed.kills import killed_at_each_write
from testbed.replies import Reply, answer, approve, finding, send_back
from tests.project import HANG, until


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_the_reviewer_and_its_command(cycle, number):
    running = cycle.start_round(Reply(command="trap '' TERM; sleep 200"))
    until(lambda: cycle.named("sleep"))
    running.send_signal(number)
    done = cycle.finish(running)
    assert (done.code, done.status, "interrupted" in done.out) == (1, "ERROR", True)
    until(lambda: not cycle.processes(), seconds=5)
    assert "Iteration: 1/5" in cycle.approve_code().out


def test_a_final_answer_that_had_arrived_is_kept_on_an_interrupt(cycle):
    running = cycle.start_round(Reply(answer=answer("CHANGES_REQUESTED", finding("Arrived")), hang=True))
    until(lambda: "message: " in (cycle.dir / "codex-code-1.log").read_text())
    running.terminate()
    assert "Arrived" in cycle.finish(running).section("Blocking")


@pytest.mark.slow
def test_the_next_writer_ends_the_orphan_of_a_killed_round(cycle):
    cycle.plan(approve())
    running = cycle.start_round(HANG)
    running.kill()
    cycle.finish(running)
    assert cycle.processes()
    assert "killed before it had a verdict" in cycle.review("wait").out
    cycle.state("set", "phase", "implementing").ok()
    until(lambda: not cycle.processes(), seconds=5)
    assert (cycle.fields("last_review_status"), cycle.state("get", "verdict").out) == ("ERROR", "\n")
    cycle.approve_code()


def test_a_process_that_only_shares_the_orphans_id_is_left_alone(cycle):
    bystander = cycle.start("sleep", "200")
    (run,) = (cycle.store / ".run").iterdir()
    (run / "holder.json").write_text(json.dumps({"command": "code", "reviewers": [[bystander.pid, 1.0]]}))
    cycle.state("reset").ok()
    assert bystander.poll() is None


def test_killing_the_npm_launcher_does_not_leave_codex_behind(cycle):
    launcher = cycle.write("../launcher", '#!/bin/sh\nexec 3<&0\ncodex "$@" <&3 &\nwait\n')
    launcher.chmod(0o755)
    running = cycle.start_round(HANG, env={"CODEX_BIN": str(launcher)})
    cycle.named("launcher")[0].kill()
    assert cycle.finish(running).status == "ERROR"
    until(lambda: not cycle.processes(), seconds=5)
    cycle.approve_code()


# The task, its iteration, and its blockers. Archiving a cycle does not close one.
OLD = ("Old", 1, ["One"])
COMMANDS = {
    "init": (["init", "New"], ("New", 0, ["One"])),
    "round": (["code", "Again"], ("Old", 2, ["One", "Two"])),
    "reset": (["state", "reset", "--full"], ("", 0, ["One"])),
}


def summary(project):
    status = project.review("status", "--json").ok().json
    cycle = status["cycle"] or {"task": "", "iteration": 0}
    return cycle["task"], cycle["iteration"], [each["title"] for each in status["blocking"]]


def kill_at_seeded_points(project, command, seed, points):
    """Each point is a fraction of how long the command takes here, weighted to its end, where it writes."""
    argv, new = COMMANDS[command]
    old, chance, duration, found = OLD, random.Random(seed), None, None
    for point in range(points + 1):
        if found != old:
            # Or else the earlier blockers would be carried into the new cycle.
            for directory in (project.store, project.repo / ".git/codex-review"):
                shutil.rmtree(directory, ignore_errors=True)
            project.write("app.py", f"x = {point}\n")
            project.init("Old")
            project.code(send_back(finding("One"))).ok()
        archived = len(project.archives())
        project.model.play(then=send_back(finding("Two"), F1="open"))
        started, process = time.monotonic(), project.start("codex-review", *argv)
        if duration:
            time.sleep(duration * chance.triangular(0.2, 1.05, 0.9))
            process.kill()
        project.finish(process)
        duration = duration or time.monotonic() - started
        found = summary(project)
        assert found in (old, new)
        assert len(project.archives()) == archived + (found == new and command != "round")
        project.state("set", "phase", "repaired").ok()
        assert project.fields("task_description", "iteration") == found[:2]
        until(lambda: not project.processes(), seconds=5)


@pytest.mark.parametrize("command", COMMANDS)
def test_sigkill_at_each_write_leaves_the_old_record_until_one_write_makes_the_new(cycle, command):
    argv, new = COMMANDS[command]
    cycle.state("set", "task_description", "Old").ok()
    cycle.code(send_back(finding("One"))).ok()
    cycle.model.play(then=send_back(finding("Two"), F1="open"))
    found = []
    for _ in killed_at_each_write(cycle, *argv):
        found.append(summary(cycle))
        cycle.state("set", "phase", "repaired").ok()
        assert cycle.fields("task_description", "iteration") == found[-1][:2]
        assert len(cycle.archives()) == (found[-1] == new and command != "round")
    commit_point = found.index(new)
    assert 0 < commit_point < len(found) - 1
    assert found == [OLD] * commit_point + [new] * (len(found) - commit_point)


@pytest.mark.stress
@pytest.mark.parametrize(("command", "points"), [("init", 70), ("round", 80), ("reset", 50)])
def test_sigkill_at_200_points_leaves_the_old_record_or_the_new_one(repo, command, points):
    kill_at_seeded_points(repo, command, seed=2, points=points)


def test_a_kill_between_the_two_renames_of_init_leaves_the_new_cycle(cycle):
    (run,) = (cycle.store / ".run").iterdir()
    cycle.dir.rename(run / "staged")
    assert cycle.state("get", "task_description").out == "Add a mean\n"
    cycle.approve_code()
    assert (cycle.dir / "cycle.json").exists()


def test_any_writer_on_the_branch_ends_the_orphan_of_a_killed_single_review(cycle):
    cycle.model.play(HANG)
    running = cycle.start("codex-review", "once")
    until(lambda: cycle.model.requests)
    running.kill()
    cycle.finish(running)
    cycle.state("reset").ok()
    until(lambda: not cycle.processes(), seconds=5)
