"""What brings up Claude Code's dialog, and what the dialog says."""

import json

import pytest

from codex_review.hosts.claude.hooks import decision
from codex_review.hosts.claude.hooks.event import Event
from tests.project import as_claude


@pytest.fixture
def asked(code_rejected, monkeypatch):
    """The dialog's text for a command, or "". It runs in this process, so that a table of commands is cheap."""
    monkeypatch.setattr("os.environ", dict(code_rejected.env))

    def ask(command, session="claude-1", cwd=code_rejected.repo):
        reply = decision.handle(Event({"session_id": session, "cwd": str(cwd), "tool_input": {"command": command}}))
        return reply["hookSpecificOutput"]["permissionDecisionReason"] if reply else ""

    return ask


def test_ordinary_commands_ask_nothing(asked):
    for command in (
        *("codex-review code x", "codex-review code x --max-iter 2", "codex-review init x --max-iter 5"),
        *(
            "codex-review code x --reviewer Codex",
            "codex-review once --deep --effort high",
            "codex-review waive --help",
        ),
        *("codex-state reset", "codex-state reset --full", "codex-state set phase implementing", "codex-review repro"),
    ):
        assert asked(command) == "", command


def test_the_limit_and_the_vendor_are_the_users(asked):
    for command, says in {
        "codex-review code x --max-iter 3": "from 2 to 3",
        "codex-review plan --plan-file p --max-iter=$N": "from 2 to $N",
        "codex-review code x --model gpt-5-mini": "Have the model gpt-5-mini review",
        "codex-review once --effort=low": "effort from high to low",
        "CODEX_READ_PATHS=~ codex-review code x": "Let the reviewer read ~",
        "codex-review init x --max-iter 6": "from 5 to 6",
        "CODEX_MAX_ITERATIONS=99 codex-review init x": "from 5 to 99",
        "codex-state set iteration 0": "Set iteration to 0",
        "codex-review state set max_iterations 9": "Set max_iterations to 9",
        "codex-review once --reviewer claude": "from codex to claude",
        "codex-review code x --deep --reviewer=codex,claude": "from codex to codex,claude",
        "export CODEX_REVIEW_WITH=claude; codex-review code x": "from codex to claude",
        'cr() { codex-review "$@"; }; cr accept': "not spelt out",
        "sh scripts/codex-review.sh stop": "Give up",
    }.items():
        assert says in asked(command), command


def test_what_the_user_configured_is_not_asked_again(code_rejected, asked):
    code_rejected.configure("CODEX_REVIEW_WITH=claude\nCODEX_MAX_ITERATIONS=9")
    assert asked("codex-review init x --reviewer claude --max-iter 9") == ""
    assert "from claude to codex" in asked("codex-review code x --reviewer codex")


def test_a_count_at_its_limit_is_not_restarted_unasked(code_rejected, asked):
    code_rejected.state("set", "iteration", "2").ok()
    for command in ("codex-review init x", "codex-state reset", "codex-state reset --full"):
        assert "its limit of 2 rounds, with 1 open blocker" in asked(command)
        assert "its limit" in asked(f"cd project && {command}", cwd=code_rejected.root)
    assert "its limit" in asked("git switch -c other && codex-review init x")
    code_rejected.git("switch", "-c", "other")
    assert "its limit" in asked("codex-review init x")
    assert asked("codex-review init x", session="claude-2") == ""


def test_another_sessions_open_cycle_is_not_replaced_unasked(asked):
    for command in ("codex-review init x", "codex-state reset --full"):
        assert "Replace another Claude session's open cycle, for the task 'Add a mean'" in asked(command, "claude-2")
    assert "Take over" in asked("codex-state reset", "claude-2")
    assert asked("git switch -c mine && codex-review init x", "claude-2") == ""


def test_the_dialog_shows_what_is_waived_or_accepted(code_rejected, asked):
    for command in ("codex-review waive f1 --reason F2", "codex-review waive --reason 'Never empty' F1"):
        assert "F1 [critical] mean([]) divides by zero (app.py:6) [unconfirmed" in asked(command)
    assert "There is no finding F9" in asked("codex-review waive F9 --reason x")
    code_rejected.write("new\x1b[2J.py", "x")
    assert asked("codex-review accept --reason x").splitlines()[1:] == [
        "Added: new\\x1b[2J.py",
        "Changed: app.py",
    ]


def test_the_dialog_says_where_the_rest_of_the_line_decides_its_subject(asked):
    for command in (
        "for i in F1; do codex-review waive $i --reason x; done",
        "echo F1 | xargs codex-review waive --undo",
        "codex-review init x && codex-review code y && codex-review waive F1 --reason x",
        "./review.sh && codex-review waive F9 --reason x",
    ):
        assert "depends on the rest of the command line" in asked(command), command
    assert "divides by zero" in asked("git add -A && codex-review waive F1 --reason x")
    assert "whatever the commands before it" in asked("ruff format . && codex-review accept --reason x")
    assert "whatever" not in asked("cd . && codex-review accept --reason x | tail")


def test_neither_stop_nor_a_failure_in_the_hook_lets_a_decision_through(code_rejected):
    call = {"tool_input": {"command": "codex-review waive F1 --reason x"}}
    code_rejected.review("stop", env=as_claude()).ok()
    assert "divides by zero" in json.dumps(code_rejected.hook("decision", **call))
    code_rejected.write("../broken/msgspec.py", "raise ImportError('a broken install')")
    reply = code_rejected.hook("decision", env={"PYTHONPATH": str(code_rejected.root / "broken")}, **call)
    assert reply["hookSpecificOutput"]["permissionDecision"] == "ask"
