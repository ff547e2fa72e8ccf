import json

import pytest

from testbed.openai_model import user_texts
from testbed.replies import Reply, approve, finding, http_error, send_back

UNKNOWN = "11111111-2222-3333-4444-555555555555"


def test_init_makes_no_model_request_yet_the_session_knows_the_whole_task(repo):
    settings = (repo.home / ".codex/config.toml").read_text()
    task = repo.write("../task.md", "Line one\nLine two with `details`\n")
    done = repo.init("--description-file", task, "--task-label", "Short")
    assert repo.model.requests == []
    assert f"Session created: {repo.fields('session_id')}\n" in done.out
    assert repo.fields("phase", "task_description", "iteration") == ("initialized", "Short", 0)
    assert "Line two" not in (repo.dir / "state.json").read_text()
    assert "- Task: Short\n" in (repo.dir / "STATUS.md").read_text()
    assert repo.git("status", "--porcelain") == ""
    repo.plan(approve()).ok()
    assert sum("Line two with `details`" in text for text in user_texts(repo.model.requests[0])) == 1
    assert (repo.home / ".codex/config.toml").read_text() == settings


@pytest.mark.slow
def test_init_archives_the_previous_cycle_and_names_its_open_blockers(cycle):
    cycle.plan(approve())
    cycle.code(send_back(finding("Divides by zero")))
    session = cycle.fields("session_id")
    assert "F1 [critical] Divides by zero" in cycle.init("Second task").out
    (archive,) = cycle.archives()
    summary = json.loads((archive / "summary.json").read_bytes())
    assert summary.pop("archived_at").endswith("Z")
    assert summary == {
        "branch": "main",
        "task_description": "Add a mean",
        "session_id": session,
        "plan_iterations": 1,
        "code_iterations": 1,
        "total_iterations": 2,
        "final_verdict": "CHANGES_REQUESTED",
    }
    assert (archive / "notes/code-review-1.md").exists()
    assert cycle.fields("session_id") != session
    assert not (cycle.dir / "verdict.txt").exists()


def test_when_the_session_cannot_be_opened_the_previous_cycle_stays(cycle):
    cycle.configure("CODEX_REVIEWER_PROMPT=Explore")
    cycle.model.play(http_error(401))
    before = cycle.contents()
    done = cycle.review("init", "Second task")
    assert (done.code, "codex login" in done.err) == (1, True)
    assert cycle.contents() == before


def test_a_reviewer_prompt_is_carried_out_at_init(repo):
    repo.configure('CODEX_REVIEWER_PROMPT="Read the billing code first"')
    repo.model.play(Reply(text="Ready."))
    repo.init()
    assert "Read the billing code first" in repo.model.prompt
    assert repo.plan(approve()).status == "APPROVED"
    assert len({request["prompt_cache_key"] for request in repo.model.requests}) == 1


def test_init_takes_an_ordinary_turn_where_codex_has_no_app_server(repo):
    wrapper = repo.write("../codex", '#!/bin/sh\ncase "$*" in *app-server) exit 2;; esac\nexec codex "$@"\n')
    wrapper.chmod(0o755)
    repo.model.play(Reply(text="Ready."))
    repo.init(env={"CODEX_BIN": str(wrapper)})
    assert "Add a mean" in repo.model.prompt
    assert repo.plan(approve()).status == "APPROVED"


def test_a_label_is_stored_exactly_and_counted_in_characters(repo):
    label = "я" * 190 + "  $x `y` '"
    repo.init("A\nlong task", "--task-label", label)
    assert repo.fields("task_description") == label


def test_a_bad_label_is_refused_with_the_rule_it_broke(repo):
    rules = {"": "empty", "x" * 201: "200", 'a"b': "double quote", "a\\b": "backslash", "a\tb": "control"}
    for label, says in (rules | {" a": "space", "a ": "space", "a\nb": "one line"}).items():
        repo.refused("codex-review", "init", "Task", "--task-label", label, says=says)


def test_a_one_line_description_is_the_label_and_any_other_asks_for_one(repo):
    for text in ("Two\nlines", 'Say "hi"', "x" * 201, "Two ends\n\n"):
        repo.refused("codex-review", "init", "--description-file", repo.write("../task", text), says="--task-label")
    repo.init("--description-file", repo.write("../task", "\ufeffOne line\r\n"))
    assert repo.fields("task_description") == "One line"


@pytest.mark.slow
def test_a_configured_session_outranks_the_state_and_needs_no_init(cycle):
    attached = cycle.fields("session_id")
    cycle.plan(approve())
    cycle.state("reset", "--full").ok()
    cycle.configure(f"CODEX_SESSION_ID={attached}")
    done = cycle.code(send_back(finding())).ok()
    assert f"Session: {attached}" in done.out
    assert "1,050 tokens" in done.out
    assert f"Session attached: {attached}" in cycle.init("Another task").out
    cycle.state("set", "session_id", UNKNOWN).ok()
    assert cycle.state("get", "session_id").out.strip() == cycle.state("show").json["session_id"] == attached
    cycle.code(approve(F1="withdrawn")).ok()
    assert "Another task" in cycle.model.prompt
    assert {request["prompt_cache_key"] for request in cycle.model.requests} == {attached}


def test_the_session_of_a_codex_that_is_the_author_is_not_attached(repo):
    assert repo.state("get", "session_id", env={"CODEX_SESSION_ID": UNKNOWN}).out.strip() == UNKNOWN
    assert repo.state("get", "session_id", env={"CODEX_SESSION_ID": UNKNOWN, "CODEX_THREAD_ID": UNKNOWN}).out == "\n"


def test_with_no_session_a_round_exits_3_and_names_the_ways_to_get_one(repo):
    done = repo.refused("codex-review", "code", "x", code=3, says=["codex-review init", "CODEX_SESSION_ID"])
    assert done.status == "NO_SESSION"
    assert "move" not in done.out
    repo.init()
    repo.git("switch", "-c", "feature")
    repo.refused("codex-review", "plan", "--plan-file", "app.py", code=3, says="codex-state move main")


def test_a_supplied_session_that_codex_does_not_know_never_becomes_a_new_one(cycle):
    for session in ("sess_abc", UNKNOWN):
        cycle.state("set", "session_id", session).ok()
        done = cycle.code(approve())
        assert (done.code, done.status) == (1, "ERROR")
        assert f"does not know the session {session}" in done.out
        assert cycle.state("get", "session_id").out.strip() == session
    assert cycle.model.requests == []
