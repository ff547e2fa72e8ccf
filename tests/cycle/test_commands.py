import re

import pytest

from testbed.replies import approve, finding, run, send_back


def test_both_spellings_of_the_state_command_are_one(repo):
    repo.review("state", "set", "phase", "implementing").ok()
    assert repo.state("get", "phase").out == repo.review("state", "get", "phase").out == "implementing\n"
    assert repo.state("show").out == repo.review("state", "show").out


def test_a_round_prints_the_frame_on_stdout_and_progress_on_stderr(cycle):
    done = cycle.code(send_back(finding("Divides by zero"), summary="One defect.")).ok()
    assert re.fullmatch(
        rf"=== CODEX REVIEW ===\nPhase: code\nIteration: 1/5\nSession: {cycle.fields('session_id')}\n\n"
        r".*One defect\.\n\n## Blocking\n- F1 \[critical\] Divides by zero\n.*## Non-blocking\n.*## Pre-existing\n.*"
        r"\nNext: [^\n]*codex-review code[^\n]*\n=== END REVIEW ===\nStatus: CHANGES_REQUESTED\n",
        done.out,
        re.DOTALL,
    )
    assert done.err.splitlines() == ["Task: Add a mean", "Asking codex: code review 1/5"]


@pytest.mark.parametrize(
    "args",
    [["code", "x", "--nope"], ["code", "x", "--max-iter", "0"], ["plan", "--task-label", "x"], ["code", "a", "b"]],
)
def test_a_usage_mistake_in_a_round_exits_1_in_the_frame(repo, args):
    done = repo.refused("codex-review", *args, says="--help")
    assert done.out.startswith("=== CODEX REVIEW ===\n")
    assert done.status == "ERROR"


@pytest.mark.parametrize("argv", [["codex-review"], ["codex-review", "nope"], ["codex-state"], ["codex-state", "get"]])
def test_other_usage_mistakes_exit_1(repo, argv):
    repo.refused(*argv, says="--help")


def test_under_the_reviewer_variable_nothing_writes_and_hooks_are_idle(cycle):
    reviewer = {"CODEX_REVIEWER": "1"}
    cycle.plan_file.write_text("A plan")
    for args in (
        *(["init", "x"], ["code", "x"], ["plan", "--plan-file", cycle.plan_file], ["once"], ["stop"]),
        *(["waive", "F1", "--reason", "x"], ["setup", "--yes"], ["history", "--prune", "--older-than", "0d"]),
        *(["state", "set", "phase", "x"], ["state", "reset"], ["state", "reset", "--full"], ["state", "move", "x"]),
    ):
        cycle.refused("codex-review", *args, says="CODEX_REVIEWER", env=reviewer)
    assert cycle.state("get", "phase", env=reviewer).out == "initialized\n"
    assert cycle.gate(env=reviewer) is None


def test_the_reviewer_runs_under_the_reviewer_variable(cycle):
    cycle.code(run("echo marker=$CODEX_REVIEWER"), approve()).ok()
    assert "marker=1" in cycle.model.command_outputs()[0]


def test_outside_git_there_is_a_clear_error(empty):
    for argv in (["codex-review", "init", "x"], ["codex-review", "code", "x"], ["codex-state", "show"]):
        empty.refused(*argv, says=["not inside a git working tree", "git init"])
