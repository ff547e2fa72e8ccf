"""The real `claude` and the real `codex` together, with the plugin that `setup` installed from the wheel."""

import json

import pytest

from testbed.anthropic_model import all_text
from testbed.claude_session import ENTER_PLAN_MODE, EXIT_PLAN_MODE, bash, converse, write_plan
from testbed.replies import Reply, approve, finding, http_error, send_back

INIT = bash('codex-review init "Add a mean"')
REVIEW_PLAN = bash("codex-review plan --plan-file PLAN_FILE")
REVIEW_CODE = bash("codex-review code --description-file - <<'END'\nAdded `mean`, at $0 cost\nEND")
USER_APPROVED = "User has approved your plan"


def write(path, content):
    return Reply(tool=("Write", {"file_path": str(path), "content": content}))


def tools(conversation):
    return [tool for tool, _ in conversation.asked]


def test_a_whole_cycle_runs_with_the_user_asked_only_about_the_plan_and_the_edits(set_up):
    set_up.configure("AUTO_REVIEW=true")
    set_up.model.play(
        send_back(finding()), approve(F1="fixed"), approve(), send_back(finding("Bug")), approve(F2="fixed")
    )
    phases, new = [], set_up.repo / "mean.py"
    steps = (
        (write_plan("First"), ""),
        (EXIT_PLAN_MODE, "has not been reviewed"),
        (INIT, "Session created"),
        (REVIEW_PLAN, "Status: CHANGES_REQUESTED"),
        (write_plan("Second"), ""),
        (REVIEW_PLAN, "Status: APPROVED"),
        (write_plan("Third"), ""),
        (EXIT_PLAN_MODE, "has changed since it was approved"),
        (REVIEW_PLAN, "Status: APPROVED"),
        (EXIT_PLAN_MODE, USER_APPROVED),
        (lambda _: phases.append(set_up.fields("phase")) or write(new, "wrong\n"), ""),
        (REVIEW_CODE, "Status: CHANGES_REQUESTED"),
        (write(new, "right\n"), ""),
        (REVIEW_CODE, "Status: APPROVED"),
        (bash("codex-review check"), "APPROVED: "),
    )
    seen = converse(set_up, *(turn for turn, _ in steps), mode="plan")
    for (_, expected), result in zip(steps, seen.results, strict=True):
        assert expected in result
    assert "ExitPlanMode is denied until" in str(set_up.claude.requests[0])
    assert "кодекс ревью" in str(set_up.claude.requests[0])
    assert tools(seen) == ["ExitPlanMode", "Write", "Write"]
    assert [line.partition(" says: ")[2][:38] for line in seen.shown if "review" in line] == [
        "Plan review 1/5 by codex: CHANGES_REQU",
        "Plan review 2/5 by codex: APPROVED. Fi",
        "Plan review 3/5 by codex: APPROVED.",
        "Code review 1/5 by codex: CHANGES_REQU",
        "Code review 2/5 by codex: APPROVED. Fi",
    ]
    assert phases == ["implementing"]
    assert (set_up.dir / "current_session.txt").read_text().strip() == seen.session
    assert set_up.record()["closed"]
    assert "Stop hook feedback" not in set_up.claude.prompt


@pytest.mark.slow
def test_code_is_held_to_the_plan_that_the_user_edited_and_the_stop_hook_speaks_once(set_up):
    set_up.configure("AUTO_REVIEW=true")
    set_up.model.play(approve())
    converse(
        set_up,
        *(ENTER_PLAN_MODE, INIT, write_plan("Mine"), REVIEW_PLAN, EXIT_PLAN_MODE),
        *(write(set_up.repo / "mean.py", "x\n"), Reply(text="All done."), Reply(text="Really done.")),
        edit_plan="The user's own version",
    )
    first, second = (str(request) for request in set_up.claude.requests[:2])
    assert ("ExitPlanMode is denied until" in first, "ExitPlanMode is denied until" in second) == (False, True)
    assert all_text(set_up.claude.requests[-1]).count("Stop hook feedback") == 1
    assert "No code review covers" in set_up.claude.prompt
    assert (set_up.dir / "plan.md").read_text() == "The user's own version"
    set_up.approve_code()
    assert "The user's own version" in set_up.model.prompt


@pytest.mark.slow
def test_another_claude_session_is_told_of_the_cycle_and_cannot_use_its_approval(set_up):
    set_up.model.play(approve())
    first = converse(set_up, INIT, write_plan("Plan"), REVIEW_PLAN, mode="plan")
    seen = converse(set_up, write_plan("Plan"), EXIT_PLAN_MODE, mode="plan")
    assert "open codex-review cycle for the task 'Add a mean'" in json.dumps(set_up.claude.requests[-1])
    assert "another Claude session" in seen.results[1]
    assert seen.asked == []
    set_up.state("set", "task_description", "Renamed").ok()
    converse(set_up, args=["--resume", first.session])
    assert "cycle for the task 'Renamed'" in json.dumps(set_up.claude.requests[-1])


@pytest.mark.slow
def test_after_a_spent_quota_the_user_can_stop_and_leave_plan_mode(set_up):
    set_up.configure("AUTO_REVIEW=true")
    set_up.model.play(http_error(429, type="usage_limit_reached"))
    turns = (INIT, write_plan("Plan"), REVIEW_PLAN, EXIT_PLAN_MODE, bash("codex-review stop"), EXIT_PLAN_MODE)
    seen = converse(set_up, *turns, mode="plan")
    assert all("codex-review stop" in result for result in seen.results[2:4])
    assert USER_APPROVED in seen.results[5]
    assert tools(seen) == ["Bash", "ExitPlanMode"]


@pytest.mark.stress
def test_a_plan_made_on_main_follows_the_work_to_a_branch(set_up):
    set_up.model.play(approve(), approve())
    seen = converse(
        set_up,
        *(INIT, write_plan("Plan"), REVIEW_PLAN, EXIT_PLAN_MODE),
        *(bash("git switch -c feature && echo x > mean.py"), REVIEW_CODE, bash("codex-state move main"), REVIEW_CODE),
        mode="plan",
    )
    assert "codex-state move main" in seen.results[5]
    assert "Status: APPROVED" in seen.results[7]
    assert tools(seen) == ["ExitPlanMode", "Bash"]


@pytest.mark.slow
def test_the_gate_follows_a_worktree(set_up):
    tree = set_up.root / "tree"
    set_up.git("worktree", "add", "-b", "side", tree)
    set_up.model.play(approve())
    seen = converse(
        set_up, INIT, write_plan("Plan"), EXIT_PLAN_MODE, REVIEW_PLAN, EXIT_PLAN_MODE, mode="plan", cwd=tree
    )
    assert "has not been reviewed" in seen.results[2]
    assert USER_APPROVED in seen.results[4]
    assert "implementing" in (set_up.store / "side/STATUS.md").read_text()


def test_a_project_that_never_used_the_tool_is_left_alone_even_when_the_command_is_gone(set_up):
    before = set_up.contents()
    for _ in ("installed", "gone"):
        seen = converse(set_up, write_plan("Plan"), EXIT_PLAN_MODE, mode="plan")
        assert USER_APPROVED in seen.results[1]
        assert not set_up.store.exists()
        (set_up.bin / "codex-review").unlink(missing_ok=True)
    assert set_up.contents().keys() == before.keys()


def test_the_forwarding_scripts_reach_the_commands_also_without_the_users_path(set_up):
    scripts = set_up.home / ".claude/codex-review/plugin/skills/codex-review/scripts"
    (set_up.bin / "codex-state").unlink()
    seen = converse(
        set_up,
        bash(f"{scripts}/codex-review.sh init 'Two  words'"),
        bash(f"{scripts}/codex-state.sh get task_description"),
        bash(f"{scripts}/codex-review.sh code"),
    )
    assert seen.results[1] == "Two  words"
    assert seen.results[2].startswith("Exit code 1")


@pytest.mark.parametrize(
    "mode", ["default", *(pytest.param(mode, marks=pytest.mark.stress) for mode in ("acceptEdits", "plan", "auto"))]
)
@pytest.mark.slow
def test_the_users_decisions_are_asked_for_even_where_everything_else_is_allowed(set_up, mode):
    scripts = set_up.home / ".claude/codex-review/plugin/skills/codex-review/scripts"
    theirs = {
        "codex-review waive F1 --reason x": "Waive this finding",
        f"{set_up.bin}/codex-review accept --reason x": "Accept, without a review",
        "cd . && codex-review code --max-iter=9 - <<'END'\nx\nEND": "Raise the limit",
        f"{scripts}/codex-review.sh code x --reviewer claude": "Change the reviewer",
        f"{scripts}/codex-state.sh set iteration 0": "Set iteration",
        "codex-review stop": "",
    }
    mention = "codex-review code - <<'END'\nAdded --max-iter 9 and `codex-review accept`\nEND"
    seen = converse(set_up, *map(bash, [mention, *theirs]), mode=mode, args=["--allowedTools", "Bash"])
    assert [arguments["command"] for _, arguments in seen.asked] == list(theirs)
    for reason, expected in zip(seen.reasons, theirs.values(), strict=True):
        assert expected in reason


@pytest.mark.stress
def test_after_an_escalation_every_way_round_the_limit_asks_the_user(set_up):
    set_up.configure("CODEX_MAX_ITERATIONS=1")
    set_up.write("mean.py", "x\n")
    set_up.model.play(send_back(finding()), send_back(F1="open"))
    more = bash("codex-review code Again --max-iter 2")
    seen = converse(set_up, INIT, REVIEW_CODE, bash("codex-review code Again"), more, INIT)
    assert "Status: ESCALATE" in seen.results[2]
    assert [reason[:15] for reason in seen.reasons] == ["Raise the limit", "Start the count"]
    assert len(seen.shown) == 2
    assert converse(set_up, INIT).reasons[0].startswith("Replace another Claude session's open cycle")


@pytest.mark.stress
def test_a_rejected_plan_is_still_denied_on_a_new_branch(set_up):
    set_up.model.play(send_back(finding()))
    turns = (INIT, write_plan("Plan"), REVIEW_PLAN, bash("git switch -c other"), EXIT_PLAN_MODE)
    seen = converse(set_up, *turns, mode="plan")
    assert "codex-state move main" in seen.results[4]
    assert "ExitPlanMode" not in tools(seen)


def test_other_commands_start_no_hook(set_up):
    log, command = set_up.root / "calls", set_up.bin / "codex-review"
    command.unlink()
    set_up.write(command, f'#!/bin/sh\necho "$@" >> {log}\n').chmod(0o755)
    others = ["git status && ls | wc -l", "cat .codex-review/main/STATUS.md", "cat <<'END'\ncodex-review stop\nEND"]
    converse(set_up, *map(bash, [*others, "codex-review status"]))
    calls = log.read_text().splitlines()
    assert sorted(calls[:3]) == ["hook outcome", "hook planning", "hook session"]  # Before the first command.
    assert calls[3:] == ["hook decision", "status", "hook outcome", "hook stop"]


@pytest.mark.slow
def test_reading_is_pre_approved_and_nothing_that_deletes_or_picks_a_program_is(set_up):
    allowed = [
        "codex-review status",
        "codex-review repro",
        "codex-review findings",
        "codex-state set phase implementing",
    ]
    asked = [
        *("codex-review history --prune --older-than 0d --yes", "codex-state reset --full"),
        *("codex-state set session_id x", "CODEX_BIN=/bin/false codex-review code x", "codex-review report > ../x"),
    ]
    reference = set_up.home / ".claude/codex-review/plugin/skills/codex-review/reference.md"
    seen = converse(set_up, Reply(tool=("Read", {"file_path": str(reference)})), *map(bash, allowed + asked))
    assert [arguments.get("command") for _, arguments in seen.asked] == asked


def test_the_slash_commands_expand(set_up):
    converse(set_up, prompt="/codex-review:status")
    assert "Run `codex-review status`" in set_up.claude.prompt
    converse(set_up, prompt="/codex-review:code mind the units")
    assert "adds here: mind the units" in set_up.claude.prompt
