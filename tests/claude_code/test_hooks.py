import json

import pytest

from testbed.replies import approve, finding, send_back
from tests.project import APP, CHANGED, HANG, as_claude

HOOKS = ("gate", "plan-approved", "planning", "session", "stop", "decision", "outcome")


@pytest.fixture
def implementing(plan_approved):
    plan_approved.configure("AUTO_REVIEW=true")
    plan_approved.hook("plan-approved")
    return plan_approved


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


def test_a_session_is_not_told_of_a_closed_cycle(code_rejected):
    code_rejected.review("waive", "F1", "--reason", "Never empty").ok()
    assert code_rejected.hook("session") is None


@pytest.mark.slow
def test_a_session_whose_cycle_was_replaced_is_told_so_and_leaves_the_other_task_alone(implementing):
    project = implementing
    project.init("Other task", env=as_claude("claude-2"))
    project.plan(approve(), env=as_claude("claude-2")).ok()
    project.write("app.py", CHANGED)
    told = "was replaced. The branch"
    project.refused("codex-review", "code", "Mine", says=told, env=as_claude())
    before = project.contents()
    assert told in project.gate()
    assert told in str(project.hook("session", source="resume"))
    assert told in str(project.hook("plan-approved"))
    assert project.hook("stop") is None
    assert project.contents() == before
    assert project.gate(session="claude-2") is None
    assert project.hook("stop", session="claude-2")["decision"] == "block"


def test_the_stop_hook_keeps_its_reminder_for_the_end_of_background_work(implementing):
    implementing.write("app.py", CHANGED)
    assert implementing.hook("stop", background_tasks=[{"status": "completed"}, {"status": "running"}]) is None
    assert implementing.hook("stop", background_tasks=[{"status": "completed"}])["decision"] == "block"


def test_the_stop_hook_says_nothing_about_content_that_was_just_sent_back(implementing):
    implementing.write("app.py", CHANGED)
    implementing.code(send_back(finding()), env=as_claude()).ok()
    assert implementing.hook("stop") is None
    implementing.commit()
    assert implementing.hook("stop") is None
    implementing.write("app.py", "fixed\n")
    assert implementing.hook("stop")["decision"] == "block"


def test_after_a_rebase_the_stop_hook_speaks_only_of_a_resolved_conflict(implementing):
    project = implementing

    def rebase_after(name, content):
        project.git("switch", "main")
        project.write(name, content)
        project.commit()
        return project.run("git", "rebase", "main", "feature").code

    project.git("switch", "-c", "feature")
    project.state("move", "main").ok()
    project.write("app.py", CHANGED)
    project.approve_code(env=as_claude())
    project.commit()
    assert (rebase_after("other.py", "x"), project.hook("stop")) == (0, None)
    assert (rebase_after("app.py", APP + "# theirs\n"), project.hook("stop")) == (1, None)
    project.write("app.py", CHANGED + "# theirs\n")
    project.git("add", "--all")
    project.git("rebase", "--continue", env={"GIT_EDITOR": "true"})
    assert project.hook("stop")["reason"].startswith("No code review covers the present work. Run: codex-review code")


def test_in_a_clone_that_lacks_the_history_the_hooks_guess_nothing(plan_approved):
    project = plan_approved
    project.configure("AUTO_REVIEW=true")
    project.git("clone", ".", "../origin")
    project.commit("Theirs", cwd=project.root / "origin")
    project.git("remote", "add", "origin", f"file://{project.root}/origin")
    project.git("fetch", "--depth", "1", "origin")
    assert "fetch" in project.review("check").text
    assert "now implementing" in str(project.hook("plan-approved"))
    assert project.hook("stop") is None


@pytest.mark.slow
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


def test_the_stop_hook_does_not_take_earlier_edits_for_the_implementation(plan_approved):
    cycle = plan_approved
    cycle.configure("AUTO_REVIEW=true")
    cycle.write("app.py", CHANGED)
    cycle.hook("plan-approved")
    assert cycle.hook("stop") is None


def test_with_the_gate_off_the_users_edit_of_the_plan_still_counts(plan_approved):
    cycle = plan_approved
    cycle.configure("AUTO_REVIEW=false")
    assert cycle.hook("plan-approved", tool_response={"plan": "Edited"}) is None
    assert cycle.hook("plan-approved", session="claude-2", tool_response={"plan": "Other work"}) is None
    assert ((cycle.dir / "plan.md").read_text(), cycle.fields("phase")) == ("Edited", "implementing")


def test_after_clearing_the_context_claude_is_told_to_implement_the_accepted_plan(plan_approved):
    def told(source):
        return plan_approved.hook("session", "claude-2", source=source)["hookSpecificOutput"]["additionalContext"]

    assert "ExitPlanMode" in told("startup")
    assert "ExitPlanMode" not in told("clear")
    assert "set phase implementing`, implement the plan" in told("clear")
