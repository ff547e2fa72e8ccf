"""One set of expectations, held against both real programs."""

import json
import re
import shutil

import pytest

from testbed.anthropic_model import all_text
from testbed.replies import Reply, approve, finding, http_error, run, send_back
from tests.project import CHANGED, HANG, until


class Reviewed:
    def __init__(self, project, name):
        self.project, self.name = project, name
        self.model = project.claude if name == "claude" else project.model
        project.configure(f"CODEX_REVIEW_WITH={name}")
        project.init()
        project.write("app.py", CHANGED)

    def round(self, *replies, then=None):
        self.model.play(*replies, then=then)
        return self.project.review("code", f"Description {len(self.model.requests)}")


@pytest.fixture(params=["codex", "claude"])
def by(request, repo):
    return Reviewed(repo, request.param)


def test_it_reads_but_cannot_write(by):
    project = by.project
    project.write("../home/.claude/settings.json", '{"permissions": {"allow": ["Bash"]}}')
    proof = f"touch {project.repo}/by-proof.py; ! grep mean app.py"
    done = by.round(run("touch new.py"), run("echo x > app.py"), run("git diff"), send_back(finding(proof=proof)))
    assert f"Reviewer: {by.name} " in done.ok().out
    assert "reproduced" in done.out
    assert "did not reproduce" not in done.out
    assert project.record()["rounds"][0]["model"] == by.model.requests[-1]["model"]
    assert "def mean" in by.model.command_outputs()[2]
    assert project.git("status", "--porcelain") == "M app.py"
    assert (project.repo / "app.py").read_text() == CHANGED


@pytest.mark.slow
def test_it_resumes_its_session_and_rebuilds_a_lost_one(by):
    by.round(send_back(finding(), summary="Remember this")).ok()
    by.round(send_back(F1="open")).ok()
    assert "Remember this" in json.dumps(by.model.requests[-1])
    assert json.dumps(by.model.requests[-1]).count("You are the reviewer") == 1
    shutil.rmtree(by.project.home / (".claude/projects" if by.name == "claude" else ".codex/sessions"))
    done = by.round(approve(F1="fixed"))
    assert (done.status, "new session" in done.out, len(by.model.requests)) == ("APPROVED", True, 3)


@pytest.mark.slow
def test_its_failures_are_named_and_cost_nothing(by):
    for reply, words in (
        (http_error(401), "not logged in"),
        (http_error(429), "rate limit"),
        (http_error(500), "overloaded"),
        (Reply(text="APPROVED"), "no usable answer"),
    ):
        done = by.round(then=reply)
        assert (done.status, words in done.out) == ("ERROR", True), done.text
    assert "Iteration: 1/5" in by.round(approve()).ok().out


def test_it_is_killed_cleanly(by):
    by.model.play(HANG)
    running = by.project.start("codex-review", "code", "Work")
    until(lambda: by.model.requests)
    running.terminate()
    assert by.project.finish(running).status == "ERROR"
    until(lambda: not by.project.processes(), seconds=5)
    assert by.round(approve()).status == "APPROVED"


@pytest.mark.slow
def test_the_ledger_carries_over_when_the_user_changes_reviewer_and_only_then(cycle):
    claude = cycle.claude
    cycle.code(send_back(finding("Divides by zero")))
    assert cycle.code(http_error(429, type="usage_limit_reached")).status == "ERROR"
    assert claude.requests == []
    claude.play(send_back(F1="open"), approve(F1="fixed"))
    assert "Iteration: 2/5" in cycle.code(args=["--reviewer", "claude"]).ok().out
    assert all(text in claude.prompt for text in ("Add a mean", "F1 [critical] Divides by zero", "+def mean"))
    assert "Reviewer: claude" in cycle.code(text="Fixed").ok().out
    assert "By claude" in cycle.review("check").ok().out


def test_claude_reviews_where_codex_is_not_installed(repo):
    (repo.bin / "codex").unlink()
    repo.claude.play(approve())
    repo.init("Task", "--reviewer", "claude")
    assert repo.plan().status == "APPROVED"


def test_a_reviewer_that_failed_is_not_kept_for_the_cycle(cycle):
    assert "Claude Code is not installed" in cycle.code(args=["--reviewer", "claude"]).out
    assert "Reviewer: codex" in cycle.approve_code().out


def test_claude_can_read_the_saved_diff_from_a_worktree(repo):
    def read_the_diff(body):
        return Reply(tool=("Read", {"file_path": re.search(r"diff is saved in (\S+)", all_text(body))[1]}))

    tree = repo.root / "tree"
    repo.git("worktree", "add", "-b", "feat", tree)
    (tree / "app.py").write_text(CHANGED)
    repo.claude.play(read_the_diff, approve())
    repo.review("once", "--reviewer", "claude", cwd=tree).ok()
    assert "+def mean" in repo.claude.command_outputs()[0]
