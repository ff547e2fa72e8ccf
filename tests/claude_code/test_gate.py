import json

import pytest

from testbed.replies import approve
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


@pytest.mark.slow
def test_only_an_approval_of_this_very_plan_passes(plan_rejected):
    cycle = plan_rejected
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


def test_a_verdict_with_no_phase_is_removed(plan_approved):
    (plan_approved.dir / "verdict.phase").unlink()
    assert "names no phase" in plan_approved.gate()
    assert not (plan_approved.dir / "verdict.txt").exists()


def test_during_a_round_the_gate_says_to_wait(cycle):
    cycle.start_round(HANG)
    assert "codex-review wait" in cycle.gate()


def broken_install(project):
    project.write("../broken/msgspec.py", "raise ImportError('a broken install')")
    return {"PYTHONPATH": str(project.root / "broken")}


def test_a_failure_blocks_nothing_where_the_gate_is_off(repo):
    repo.configure("not a setting")
    assert repo.gate(env=broken_install(repo)) is None
    assert repo.review("hook", "gate", stdin=b"{not json").text == ""


def test_a_failure_denies_where_the_gate_is_on(plan_approved):
    assert "a broken install" in plan_approved.gate(env=broken_install(plan_approved))
    (plan_approved.dir / "cycle.json").write_text("{")
    assert "damaged" in plan_approved.gate()
    assert "deny" in json.dumps(plan_approved.review("hook", "gate", stdin=b"{not json").ok().json)


@pytest.mark.parametrize(
    ("leaving", "remedy"),
    [
        ("git switch -c other", "codex-state move main"),
        ("codex-state reset --full", "codex-review init"),
        ("git clean -fdx", "codex-review init"),
    ],
)
def test_a_rejected_plan_does_not_pass_once_its_cycle_is_out_of_sight(plan_rejected, leaving, remedy):
    plan_rejected.run(*leaving.split()).ok()
    assert remedy in plan_rejected.gate()
    assert "requested changes" in plan_rejected.gate(PLAN + "Reworded")
    assert "requested changes" in plan_rejected.gate(session="claude-2")
    assert plan_rejected.gate("Other work", session="claude-2") is None
    plan_rejected.review("stop", env=as_claude()).ok()
    assert plan_rejected.gate() is None


def test_a_fixed_plan_frees_the_session_but_not_the_text_that_was_rejected(plan_rejected):
    plan_rejected.plan(approve(F1="fixed"), text="Better", env=as_claude()).ok()
    plan_rejected.git("switch", "-c", "other")
    assert plan_rejected.gate("Better") is None
    assert "requested changes" in plan_rejected.gate(PLAN)


def test_stop_silences_the_hooks_for_that_session_until_the_next_init(plan_rejected):
    repo = plan_rejected
    repo.configure("AUTO_REVIEW=true")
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
