import json

import pytest

from codex_review.hosts.claude.install import rules
from testbed.terminal import Terminal

OWN = {
    "model": "opus",
    "env": {"NAME": "значение"},
    "permissions": {"allow": ["Bash(codex-state show)"], "deny": ["X"]},
}


def settings_of(project):
    return project.home / ".claude/settings.json"


def test_setup_keeps_other_settings_is_safe_to_repeat_and_can_be_undone(with_claude):
    project, dotfile = with_claude, with_claude.write("../dotfiles/settings.json", json.dumps(OWN))
    dotfile.chmod(0o600)
    settings_of(project).parent.mkdir()
    settings_of(project).symlink_to(dotfile)
    assert "Bash(codex-review stop*)" in project.review("setup", "--yes").ok().out
    after = json.loads(dotfile.read_bytes())
    assert (after["env"], after["permissions"]["deny"]) == (OWN["env"], ["X"])
    assert after["sandbox"] == {"excludedCommands": ["codex-review *", "codex-state *"]}
    assert after["enabledPlugins"] == {"codex-review@codex-review": True}
    hooks = (project.home / ".claude/codex-review/plugin/hooks/hooks.json").read_text()
    assert hooks.count(f'"command": "{project.bin}/codex-review"') == hooks.count('"args"') == 13
    project.review("setup", "--yes").ok()
    assert json.loads(dotfile.read_bytes()) == after
    for _ in range(2):
        project.review("setup", "--remove", "--yes").ok()
    assert json.loads(dotfile.read_bytes()) == OWN
    assert (settings_of(project).is_symlink(), dotfile.stat().st_mode & 0o777) == (True, 0o600)
    assert "codex-review" not in project.run("claude", "plugin", "list", "--json").ok().out
    assert not (project.home / ".claude/codex-review").exists()


def test_setup_shows_the_settings_and_asks_first(with_claude):
    done = with_claude.review("setup")
    assert (done.code, "--yes" in done.err, "Bash(codex-review code *)" in done.out) == (1, True, True)
    for key, code in (("n\n", 1), ("y\n", 0)):
        assert not (with_claude.home / ".claude").exists()
        assert Terminal(with_claude, "codex-review", "setup").type(key).finish() == code
    assert settings_of(with_claude).exists()


@pytest.mark.parametrize("content", ['{"model": "opus",}', "[]", '{"permissions": {"allow": "Bash"}}'])
def test_a_settings_file_that_cannot_be_parsed_is_refused(with_claude, content):
    with_claude.write(settings_of(with_claude), content)
    before = with_claude.contents(with_claude.home)
    with_claude.refused("codex-review", "setup", "--yes", says="settings.json cannot be parsed")
    assert with_claude.contents(with_claude.home) == before


def test_an_old_plugin_is_named_by_a_round_and_renewed_by_setup(set_up):
    manifest = set_up.home / ".claude/codex-review/plugin/.claude-plugin/plugin.json"
    current = json.loads(manifest.read_bytes())
    manifest.write_text(json.dumps(current | {"version": "0.1.0"}))
    set_up.run("claude", "plugin", "update", "codex-review@codex-review").ok()
    assert "plugin (0.1.0) is older" in set_up.review("code", "Work").err
    assert "older" in set_up.review("doctor").out
    set_up.review("setup", "--yes").ok()
    assert set_up.run("claude", "plugin", "list", "--json").json[0]["version"] == current["version"]
    assert "older" not in set_up.review("code", "Work").err


def test_setup_replaces_the_rules_that_an_earlier_version_added(with_claude):
    old = [f"Bash(codex-review {name}*)" for name in ("waive", "stop")]
    with_claude.write(settings_of(with_claude), json.dumps({"permissions": {"ask": [*old, "Bash(rm *)"]}}))
    with_claude.write(
        with_claude.home / ".claude/codex-review.added-settings.json", json.dumps({"permissions.ask": old})
    )
    assert "Bash(codex-review waive*)" in with_claude.review("setup", "--yes").ok().out
    asked = json.loads(settings_of(with_claude).read_bytes())["permissions"]["ask"]
    assert sorted(asked) == sorted(["Bash(rm *)", *rules.wanted()["permissions.ask"]])
    with_claude.review("setup", "--remove", "--yes").ok()
    assert json.loads(settings_of(with_claude).read_bytes()) == {"permissions": {"ask": ["Bash(rm *)"]}}


def test_on_windows_powershell_gets_every_rule_that_bash_gets():
    assert "PowerShell" not in str(rules.wanted(windows=False))
    for place in ("permissions.allow", "permissions.ask"):
        entries = rules.wanted(windows=True)[place]
        for_bash = [entry.replace("Bash(", "PowerShell(") for entry in entries if entry.startswith("Bash(")]
        assert for_bash == [entry for entry in entries if entry.startswith("PowerShell(")] != []
