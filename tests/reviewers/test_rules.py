"""What the programs' messages and the user's settings mean. No program is started."""

import json
import os

import pytest

from codex_review.git.command import safe_directories
from codex_review.reviewers.claude import failures as claude_failures
from codex_review.reviewers.codex import failures, skills
from codex_review.sandbox.hidden import find_access
from codex_review.sandbox.settings.codex import UserSettings
from codex_review.sandbox.workspace import Workspace

FILES = ("a.dump", "src/b.dump", "src/app.py", "src/data/c.csv", "data/d.csv", "../diary/today", "../e.dump")


@pytest.mark.parametrize(
    ("said", "cause"),
    [
        ("Your workspace is out of credits. Add credits to continue.", "quota is spent"),
        ("You hit your spend cap set by the owner of your workspace.", "quota is spent"),
        ("To use Codex with your ChatGPT plan, upgrade to Plus", "quota is spent"),
        ("You’ve hit your usage limit. Upgrade to Pro or try again at 5:28 AM.", "usage limit is reached"),
        ("This content was flagged for possible cybersecurity risk.", "refused the content"),
        ("Invalid prompt: we've limited access to this content for safety reasons.", "refused the content"),
    ],
)
def test_an_error_that_a_retry_repeats_offers_the_other_reviewer(said, cause):
    error = failures.classify(said, "")
    assert cause in error.cause
    assert "--reviewer claude" in error.fix


@pytest.mark.parametrize(
    ("said", "cause"),
    [
        ("Credit balance is too low", "quota is spent"),
        ("Claude Code is unable to respond to this request, which appears to violate our Usage Policy", "refused"),
    ],
)
def test_and_so_does_claudes(said, cause):
    error = claude_failures.classify(said, 400)
    assert cause in error.cause
    assert "--reviewer codex" in error.fix


@pytest.mark.parametrize(
    ("said", "advice"),
    [
        ("The 'gpt-7' model requires a newer version of Codex.", "npm install -g @openai/codex@latest"),
        ("The 'o3' model is not supported when using Codex with a ChatGPT account.", "`model` in Codex's config.toml"),
        ("Error loading config.toml: unknown configuration field `a.b` for -c/--config", "upgrade codex-review"),
        ("Error running remote compact task: unexpected status 502 Bad Gateway", "start a new session"),
        ("Error running remote compact task: You've hit your usage limit.", "--reviewer claude"),
    ],
)
def test_errors_that_have_advice_of_their_own(said, advice):
    assert advice in failures.classify(said, "").fix


def test_every_skill_that_codex_would_find_is_turned_off(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {"HOME": str(tmp_path)})
    folders = ("shop/.codex/skills/deep/er", "shop/linked", ".agents/skills/mine", ".codex/skills/.system/theirs")
    for folder in folders:
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "SKILL.md").touch()
    (tmp_path / "shop/.codex/skills/link").symlink_to(tmp_path / "shop/linked")
    (tmp_path / "shop/.codex/skills/loop").symlink_to(tmp_path / "shop/.codex/skills")
    off = {each["path"] for each in skills.turned_off(tmp_path / "shop")["skills.config"] if not each["enabled"]}
    assert off == {str(tmp_path / folder / "SKILL.md") for folder in folders}


def workspace_in(home):
    return Workspace(home / "shop", home / "lab", home / "shop/.codex-review", home / "log", print, print)


@pytest.fixture
def hidden_by(tmp_path, monkeypatch):
    """Which of FILES are hidden, given the text of one file in the home directory."""
    root = tmp_path / "shop"
    for name in FILES:
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("text")
    monkeypatch.setattr(os, "environ", {"HOME": str(tmp_path), "PATH": os.environ["PATH"]})
    opened = [tmp_path]

    def find(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
        hidden = find_access(workspace_in(tmp_path), UserSettings(), [], opened).hidden
        return {name for name in FILES if any((root / name).resolve().is_relative_to(each) for each in hidden)}

    return find


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("Read(*.dump)", {"a.dump", "src/b.dump"}),
        ("Read(src/*.dump)", {"src/b.dump"}),
        ("Read(./src/**/*.csv)", {"src/data/c.csv"}),
        ("Read(data/**)", {"data/d.csv", "src/data/c.csv"}),
        ("Read(~/diary/**)", {"../diary/today"}),
        ("Read(~/**/*.dump)", {"a.dump", "src/b.dump", "../e.dump"}),
        ("Read(~/**)", {"../diary/today", "../e.dump"}),
        ("Edit(src/**)", set()),
        ("Read(missing/file)", set()),
    ],
)
def test_what_claudes_settings_deny(hidden_by, rule, expected):
    assert hidden_by(".claude/settings.json", json.dumps({"permissions": {"deny": [rule]}})) == expected


def test_a_rule_with_very_many_matches_hides_their_folder_but_never_the_cycles_files(hidden_by, tmp_path):
    saved = tmp_path / "shop/.codex-review/round.csv"
    saved.parent.mkdir()
    for path in (saved, *(tmp_path / f"shop/data/{number}.csv" for number in range(500))):
        path.touch()
    hidden_by(".claude/settings.json", json.dumps({"permissions": {"deny": ["Read(*.csv)"]}}))
    hidden = find_access(workspace_in(tmp_path), UserSettings(), []).hidden
    assert [path.name for path in hidden if path.is_relative_to(tmp_path / "shop")] == ["data", "c.csv"]


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ('"~/diary" = "deny"', {"../diary/today"}),
        ('"~/diary" = "read"', set()),
        ('":workspace_roots" = { "." = "write", "**/*.dump" = "deny" }', {"a.dump", "src/b.dump"}),
        ('"~/shop" = { "data" = "none" }', {"data/d.csv"}),
        ('":tmpdir" = "deny"', set()),
    ],
)
def test_what_codexs_settings_deny(hidden_by, entry, expected):
    assert hidden_by(".codex/config.toml", f"[permissions.mine.filesystem]\n{entry}") == expected


@pytest.mark.parametrize(
    ("variables", "folders"),
    [
        ({"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "Safe.Directory", "GIT_CONFIG_VALUE_0": "*"}, ["*"]),
        ({"GIT_CONFIG_PARAMETERS": "'core.pager'='x' 'safe.directory'='/my shop'"}, ["/my shop"]),
        ({"GIT_CONFIG_COUNT": "many", "GIT_CONFIG_PARAMETERS": "'open"}, []),
    ],
)
def test_of_gits_settings_in_the_environment_only_safe_directory_is_kept(monkeypatch, variables, folders):
    monkeypatch.setattr(os, "environ", variables)
    assert [value for name, value in safe_directories().items() if "VALUE" in name] == folders
