import json

from testbed.replies import approve, finding, send_back
from tests.project import HANG, PLAN, as_claude


def test_the_gate_is_on_when_configured_or_else_while_a_cycle_is_open(repo):
    before = repo.contents()
    assert repo.gate() is None
    denial = repo.gate(env={"AUTO_REVIEW": "true"})
    assert f'codex-review init "TASK"\n  codex-review plan --plan-file {repo.plan_file}\n' in denial
    assert "codex-review stop" in denial
    assert repo.contents() == before
    repo.init()
    assert "codex-review init" not in repo.gate()
    repo.configure("\ufeffexport AUTO_REVIEW=False\r\n")
    assert repo.gate(env={"AUTO_REVIEW": "true"}) is None


def test_after_the_cycle_closes_the_gate_stays_on_for_the_session_that_closed_it(cycle):
    cycle.approve_code(env=as_claude())
    assert cycle.gate(session="claude-2") is None
    denial = cycle.gate()
    assert "about code" in denial
    assert "codex-review init" in denial
    assert not list(cycle.dir.glob("verdict.*"))
    assert cycle.gate() is not None
    assert cycle.record()["closed"]
    cycle.review("check").ok()


def test_only_an_approval_of_this_very_plan_passes(cycle):
    cycle.plan(send_back(finding()), env=as_claude())
    assert "requested changes" in cycle.gate()
    (cycle.dir / "verdict.txt").write_text("APPROVED")
    assert "requested changes" in cycle.gate()
    cycle.plan(approve(F1="fixed"), text=PLAN + "More", env=as_claude())
    assert cycle.gate(PLAN + "More") is None
    assert cycle.gate("\ufeff" + PLAN.replace("\n", "\r\n") + "More") is None
    assert "has changed" in cycle.gate(PLAN + "More!")
    (cycle.dir / "verdict.txt").unlink()
    assert "has not been reviewed" in cycle.gate(PLAN + "More")


def test_with_no_plan_in_the_event_the_reviewed_file_is_read_again(cycle):
    cycle.plan(approve())
    assert cycle.gate(plan=None) is None
    cycle.plan_file.write_text("Edited")
    assert f"--plan-file {cycle.plan_file}" in cycle.gate(plan=None)


def test_a_verdict_from_outside_claude_is_adopted_and_one_from_another_session_is_removed(cycle):
    cycle.plan(approve())
    assert not (cycle.dir / "current_session.txt").exists()
    assert cycle.gate(session="first") is None
    assert (cycle.dir / "current_session.txt").read_text() == "first\n"
    assert "another Claude session" in cycle.gate(session="second")
    cycle.state("set", "phase", "plan").ok()
    assert not list(cycle.dir.glob("verdict.*"))
    assert cycle.gate(session="first") is not None


def test_a_verdict_with_no_phase_is_removed(cycle):
    cycle.plan(approve())
    (cycle.dir / "verdict.phase").unlink()
    assert "names no phase" in cycle.gate()
    assert not (cycle.dir / "verdict.txt").exists()


def test_during_a_round_the_gate_says_to_wait(cycle):
    cycle.plan(approve())
    cycle.start_round(HANG)
    assert "codex-review wait" in cycle.gate()


def test_a_failure_denies_where_the_gate_is_on_and_blocks_nothing_elsewhere(repo):
    repo.write("../broken/msgspec.py", "raise ImportError('a broken install')")
    broken = {"PYTHONPATH": str(repo.root / "broken")}
    repo.configure("not a setting")
    assert repo.gate(env=broken) is None
    assert repo.review("hook", "gate", stdin=b"{not json").text == ""
    repo.configure("")
    repo.init()
    repo.plan(approve())
    assert "a broken install" in repo.gate(env=broken)
    (repo.dir / "cycle.json").write_text("{")
    assert "damaged" in repo.gate()
    assert "deny" in json.dumps(repo.review("hook", "gate", stdin=b"{not json").ok().json)


def test_stop_silences_the_hooks_for_that_session_until_the_next_init(repo):
    repo.configure("AUTO_REVIEW=true")
    repo.init(env=as_claude())
    repo.review("stop").ok()
    assert repo.gate() is None
    assert repo.hook("planning", permission_mode="plan") is None
    assert repo.gate(session="claude-2") is not None
    repo.review("stop", env=as_claude("claude-2")).ok()
    assert repo.gate(session="claude-2") is None
    repo.init()
    assert repo.gate() is not None


def test_neither_a_nested_repository_nor_a_legacy_encoding_turns_the_gate_off(repo):
    repo.configure("# ревью\nAUTO_REVIEW=true\n".encode("cp1251"))
    repo.git("init", "vendor")
    denial = repo.gate(cwd=str(repo.repo / "vendor"), env={"CLAUDE_PROJECT_DIR": str(repo.repo)})
    assert f"Run in {repo.repo}," in denial
