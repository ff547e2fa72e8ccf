import json
import shutil

import pytest

from testbed.claude_session import bash, converse
from testbed.replies import Reply, http_error
from tests.project import BWRAP, break_sandbox


def failures(done):
    return {check["name"]: check["fix"] for check in done.json["checks"] if not check["ok"]}


@pytest.mark.slow
def test_a_healthy_installation_passes_with_no_model_request_and_live_makes_one(set_up):
    before = set_up.contents()
    assert "FAIL" not in set_up.review("doctor").ok().out
    assert (set_up.model.requests, set_up.contents()) == ([], before)
    set_up.model.play(Reply(text="ok"), http_error(401))
    assert "codex login: the model answered" in set_up.review("doctor", "--live", cwd=set_up.home).ok().out
    assert len(set_up.model.requests) == 1
    assert "codex login" in failures(set_up.review("doctor", "--live", "--json"))["codex login"]


def test_claude_alone_is_healthy_with_or_without_codexs_sandbox(with_claude):
    with_claude.configure("CODEX_REVIEW_WITH=claude")
    out = with_claude.review("doctor", "--live").out
    assert "ok   claude login: the model answered" in out
    assert "ok   Codex's sandbox: sandbox with a private loopback" in out
    (with_claude.bin / "codex").unlink()
    assert "ok   Codex's sandbox: there is none, so proofs cannot be run" in with_claude.review("doctor").out


def test_each_failure_names_its_fix(with_claude):
    with_claude.configure("CODEX_TIMEOUT=soon")
    break_sandbox(with_claude)
    done = with_claude.review("doctor", "--json")
    inside = failures(with_claude.review("doctor", "--json", env={"SANDBOX_RUNTIME": "1"}))
    assert "Codex's sandbox" not in inside
    fixes = failures(done) | inside
    assert (done.code, done.json["ok"]) == (1, False)
    expected = {
        "configuration": "whole number",
        "Claude Code's sandbox": "dangerouslyDisableSandbox",
        "Codex's sandbox": "user namespaces",
        "plugin": "codex-review setup",
        "settings": "codex-review setup",
    }
    assert fixes.keys() == expected.keys()
    assert all(words in fixes[name] for name, words in expected.items())


def test_missing_programs_are_named(repo):
    for name in ("codex", "git"):
        (repo.bin / name).unlink()
    fixes = failures(repo.review("doctor", "--json", env={"PATH": str(repo.bin)}))
    assert "Install git" in fixes["git"]
    assert "@openai/codex" in fixes["codex"]
    assert "CLAUDE_BIN" in fixes["plugin"]


def test_hooks_that_cannot_run_are_named(set_up):
    hooks, settings = (
        set_up.home / ".claude" / name for name in ("codex-review/plugin/hooks/hooks.json", "settings.json")
    )
    hooks.write_text(hooks.read_text().replace(str(set_up.bin), "/gone"))
    assert "/gone/codex-review, which is gone" in set_up.review("once").err
    hooks.write_text("")
    settings.write_text(json.dumps(json.loads(settings.read_bytes()) | {"disableAllHooks": True}))
    assert failures(set_up.review("doctor", "--json")).keys() == {"plugin", "hooks"}


def test_a_version_or_a_setting_that_keeps_the_hooks_from_running_fails(set_up):
    old = set_up.write("../old-claude", '#!/bin/sh\n[ "$1" = --version ] && echo 2.1.138 || exec claude "$@"\n')
    old.chmod(0o755)
    assert "claude update" in failures(set_up.review("doctor", "--json", env={"CLAUDE_BIN": str(old)}))["hooks"]
    set_up.write(".claude/settings.local.json", '{"disableAllHooks": true}')
    assert "hooks" in failures(set_up.review("doctor", "--json"))


@pytest.mark.slow
def test_so_does_a_policy_whether_or_not_its_file_can_be_seen(set_up):
    etc = set_up.write("../etc/claude-code/managed-settings.json", '{"allowManagedHooksOnly": true}').parent.parent
    shutil.copy("/etc/passwd", etc)
    done = set_up.run(BWRAP, "--dev-bind", "/", "/", "--bind", etc, "/etc", "codex-review", "doctor", "--json")
    assert "administrator" in failures(done)["hooks"]
    turns = bash("codex-review doctor"), Reply(text="Done.")
    assert "ok   hooks" in converse(set_up, *turns).results[0]
    without_hooks = ["--settings", '{"disableAllHooks": true}']
    assert "FAIL hooks: In this Claude session" in converse(set_up, *turns, args=without_hooks).results[0]
