"""The project's own check command."""

import shutil

from testbed.replies import approve, finding, http_error, send_back
from tests.project import CHANGED

# Each run prints another number.
CHECK = "echo run $RANDOM$RANDOM; python3 -c 'import app; assert app.total([2]) == 2'"
BROKEN = CHANGED.replace("sum(prices)", "sum(prices) + 1")


def runs(done):
    check = done.json["round"]["check"]
    return check["change"], check["base"]


def test_it_runs_once_for_each_content_and_the_approval_records_it(cycle):
    cycle.env["CODEX_CHECK"] = CHECK
    cycle.write("app.py", BROKEN)
    assert cycle.code(http_error(400)).status == "ERROR"
    told = cycle.model.prompt
    change, base = runs(cycle.code(send_back(finding()), args=["--json"]))
    assert (change["outcome"], base["outcome"]) == ("failed", "passed")
    assert change["output"] in told
    assert "On the base it passed" in told
    cycle.write("app.py", f"{BROKEN}# More.\n")
    later = runs(cycle.code(send_back(F1="open"), args=["--json"]))
    assert (later[0] == change, later[1] == base) == (False, True)

    cycle.write("app.py", CHANGED)
    assert f"Check: `{CHECK}` passed\n" in cycle.code(approve(F1="fixed")).out
    assert f"`{CHECK}` passed" in cycle.review("check").ok().out
    assert cycle.review("check", "--json").json["approval"]["check"]["base"] is None
    assert "with the check" in cycle.review("report").out
    cycle.commit()
    cycle.review("share").ok()
    assert '"outcome":"passed"' in cycle.git("notes", "--ref", "codex-review", "show")


def test_a_failure_is_tried_again_once_something_is_installed_and_is_never_hidden(cycle):
    cycle.configure('CODEX_CHECK="test -e node_modules/tool"')
    cycle.write(".gitignore", "node_modules\n")
    assert "Check: `test -e node_modules/tool` failed; fails on the base too" in cycle.approve_code().out
    assert "Approved although the check" in cycle.review("report").out
    cycle.write("node_modules/tool", "")
    cycle.model.play(approve())
    assert "Check: `test -e node_modules/tool` passed" in cycle.review("once").out


def test_a_tracked_command_is_the_bases(repo):
    repo.configure("CODEX_CHECK=false")
    repo.git("add", "--force", ".codex-review/config.env")
    repo.git("commit", "--quiet", "-m", "Check")
    repo.init()
    repo.configure("CODEX_CHECK=true")
    done = repo.approve_code()
    assert "Check: `false` failed" in done.out
    assert "counts as the base has it" in done.out


def test_a_plan_has_none_and_one_that_hangs_is_not_said_to_pass(cycle):
    cycle.configure("CODEX_CHECK='sleep 600'\nCODEX_CHECK_TIMEOUT=1")
    assert "Check:" not in cycle.plan(approve()).out
    assert "was not run in full: it timed out after 1 s (CODEX_CHECK_TIMEOUT)" in cycle.approve_code().out


def test_a_new_package_or_variable_gets_no_stored_outcome_or_answer(cycle):
    cycle.configure("CODEX_CHECK='. node_modules/@s/t/index; test -n \"$DB\"'")
    cycle.write(".gitignore", "node_modules\n")
    cycle.write("node_modules/@s/t/index", "")
    assert "` failed" in cycle.code(send_back(finding()), text="Same").out
    cycle.env["DB"] = "test"
    assert "` passed" in cycle.code(send_back(F1="open"), text="Same").out
    shutil.rmtree(cycle.repo / "node_modules/@s/t")
    cycle.write("node_modules/@s/t/index", "exit 1")
    assert "` failed" in cycle.code(send_back(F1="open"), text="Same").out


def test_a_pass_without_a_changed_file_says_so(repo):
    repo.write(".env", "MODE=good\n")
    repo.commit()
    repo.init()
    repo.write(".env", "MODE=bad\n")
    repo.write("app.py", CHANGED)
    assert "passed, but the copy lacks the new version of .env" in repo.approve_code(env={"CODEX_CHECK": "true"}).out
