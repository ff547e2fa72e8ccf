import pytest

from testbed.replies import approve, finding, send_back
from tests.project import BWRAP, CHANGED


@pytest.mark.slow
def test_an_approval_survives_a_commit_an_archive_and_a_merge_but_no_edit(cycle):
    start = cycle.git("rev-parse", "HEAD")
    cycle.approve_code()
    assert cycle.review("check").ok().out.startswith(f"APPROVED: {start[:12]}..working tree\n")
    assert cycle.review("check", "HEAD").code == 1
    cycle.git("switch", "-c", "elsewhere")
    cycle.review("check").ok()
    commit = cycle.commit()
    cycle.git("switch", "main")
    cycle.init("Next task")
    assert cycle.review("check").code == 1
    cycle.git("merge", "elsewhere")
    assert cycle.review("check", "main", "--json").ok().json["range"] == f"{start[:12]}..{commit[:12]}"
    cycle.write("app.py", CHANGED + " ")
    done = cycle.review("check")
    assert (done.code, "  modified: app.py\n" in done.out) == (1, True)
    cycle.review("check", "HEAD").ok()
    cycle.refused("codex-review", "check", "nope", says="no commit named")


def test_an_untracked_env_does_not_fail_it_but_an_unreviewed_one_in_a_commit_does(cycle):
    cycle.write(".env", "A=1")
    cycle.approve_code()
    cycle.git("commit", "-am", "Without the secret")
    cycle.write(".env", "A=2")
    cycle.review("check").ok()
    cycle.review("check", "HEAD").ok()
    cycle.commit()
    assert "added: .env" in cycle.review("check", "HEAD").out
    cycle.write(".env", "A=1")
    assert "a new file of secrets: .env" in cycle.review("check", cycle.commit()).out


def test_setting_state_and_writing_verdict_files_cannot_make_it_pass(cycle):
    cycle.code(send_back(finding()))
    for field, value in (("last_review_status", "APPROVED"), ("phase", "code")):
        cycle.state("set", field, value).ok()
    (cycle.dir / "verdict.txt").write_text("APPROVED\n")
    done = cycle.review("check")
    assert (done.code, "no code approval" in done.out) == (1, True)


def test_git_add_all_and_unstaging_a_secret_keep_the_approval(cycle):
    cycle.write("docs/plan.md", "The plan")
    cycle.model.play(approve())
    cycle.review("plan", "--plan-file", "docs/plan.md").ok()
    cycle.write(".env", "A=1")
    cycle.git("add", ".env")
    cycle.approve_code()
    cycle.git("add", "--all")
    cycle.git("restore", "--staged", ".env")
    cycle.git("commit", "-m", "Work")
    cycle.review("check", "HEAD").ok()


def test_the_devices_that_claude_codes_sandbox_mounts_are_no_change(cycle):
    cycle.approve_code()
    covered = cycle.write(".bashrc", "")
    cycle.run(BWRAP, "--dev-bind", "/", "/", "--dev-bind", "/dev/null", covered, "codex-review", "check").ok()
