import json

import pytest

from testbed.replies import approve, finding, http_error, send_back
from tests.project import CHANGED, HANG, as_claude

HOOKS = ("gate", "plan-approved", "planning", "session", "stop")


@pytest.fixture
def implementing(repo):
    repo.configure("AUTO_REVIEW=true")
    repo.init()
    repo.plan(approve(), env=as_claude())
    repo.hook("plan-approved")
    return repo


def test_idle_hooks_print_nothing_write_nothing_and_load_no_library(repo):
    repo.configure("CODEX_MODEL=x")
    before = repo.contents(repo.root)
    for name in HOOKS:
        for cwd in (repo.repo, repo.home):
            event = json.dumps({"cwd": str(cwd), "session_id": "s", "permission_mode": "plan"}).encode()
            done = repo.review("hook", name, stdin=event, env={"PYTHONPROFILEIMPORTTIME": "1"}).ok()
            loaded = {line.rpartition("|")[2].strip() for line in done.err.splitlines()}
            assert done.out == ""
            assert "json" in loaded
            assert not loaded & {"click", "msgspec", "dotenv", "filelock", "psutil", "subprocess"}
    assert repo.contents(repo.root) == before


@pytest.mark.parametrize("mode", ["", "AUTO_REVIEW=false"])
def test_a_session_is_told_of_an_open_cycle_in_two_lines(cycle, mode):
    cycle.configure(mode)
    first, second = cycle.hook("session", source="compact")["hookSpecificOutput"]["additionalContext"].split("\n")
    assert "'Add a mean'" in first
    assert "Next: " in second
    cycle.approve_code()
    assert cycle.hook("session") is None


def test_the_stop_hook_speaks_once_for_each_content(implementing):
    assert implementing.hook("stop") is None
    implementing.write("app.py", CHANGED)
    assert implementing.hook("stop", stop_hook_active=True) is None
    assert implementing.hook("stop", permission_mode="plan") is None
    assert implementing.hook("stop")["decision"] == "block"
    assert implementing.hook("stop") is None
    implementing.write("app.py", CHANGED + "# more\n")
    implementing.configure("")
    assert implementing.hook("stop") is None
    implementing.configure("AUTO_REVIEW=true")
    assert implementing.hook("stop") is not None


def test_the_stop_hook_lets_go_while_a_round_runs_after_an_error_and_at_the_limit(implementing):
    implementing.write("app.py", CHANGED)
    running = implementing.start_round(HANG)
    assert implementing.hook("stop") is None
    running.terminate()
    implementing.finish(running)
    implementing.code(http_error(400))
    assert implementing.hook("stop") is None
    implementing.code(send_back(finding()), args=["--max-iter", "1"])
    implementing.write("app.py", "fixed\n")
    assert implementing.code().status == "ESCALATE"
    assert implementing.hook("stop") is None


def test_the_stop_hook_notices_an_edit_after_the_approval_but_not_a_commit(implementing):
    implementing.write("app.py", CHANGED)
    implementing.approve_code(env=as_claude())
    implementing.commit()
    assert implementing.hook("stop") is None
    implementing.write("app.py", "tidied\n")
    assert implementing.hook("stop", session="claude-2") is None
    assert "codex-state reset" in implementing.hook("stop")["reason"]


def test_the_stop_hook_follows_an_approved_plan_to_a_new_branch(implementing):
    implementing.git("switch", "-c", "older-work")
    implementing.write("old.py", "x")
    implementing.commit(env={"GIT_COMMITTER_DATE": "2020-01-01T00:00:00Z"})
    assert implementing.hook("stop") is None
    implementing.git("switch", "-c", "feature", "main")
    implementing.write("app.py", CHANGED)
    assert implementing.hook("stop", session="claude-2") is None
    assert "codex-state move main" in implementing.hook("stop")["reason"]
    assert "codex-state move main" in implementing.init(env=as_claude()).out


def test_the_stop_hook_does_not_take_earlier_edits_for_the_implementation(cycle):
    cycle.configure("AUTO_REVIEW=true")
    cycle.plan(approve())
    cycle.hook("plan-approved")
    assert cycle.hook("stop") is None


def test_with_the_gate_off_the_users_edit_of_the_plan_still_counts(cycle):
    cycle.configure("AUTO_REVIEW=false")
    cycle.plan(approve(), env=as_claude())
    assert cycle.hook("plan-approved", tool_response={"plan": "Edited"}) is None
    assert cycle.hook("plan-approved", session="claude-2", tool_response={"plan": "Other work"}) is None
    assert ((cycle.dir / "plan.md").read_text(), cycle.fields("phase")) == ("Edited", "implementing")
