"""Isolation leaves the user's own way to their model, their git and their sessions as it was."""

import json
import shutil

from testbed.anthropic_model import AnthropicModel
from testbed.machine import CODEX
from testbed.replies import Reply, approve, run
from tests.project import CHANGED


def test_claude_goes_through_the_gateway_of_the_users_settings(repo):
    elsewhere, gateway = repo.claude, AnthropicModel()
    asked = repo.root / "asked for a key"
    settings = {
        "apiKeyHelper": f"touch '{asked}'; echo dummy",
        "env": {"ANTHROPIC_BASE_URL": gateway.url, "GATEWAY_TOKEN": "kq83-Zt7w-0mvB"},
        "model": "claude-of-the-company",
    }
    repo.write("../home/.claude/settings.json", "\ufeff" + json.dumps(settings))
    repo.write(".claude/settings.json", json.dumps({"env": {"ANTHROPIC_BASE_URL": elsewhere.url}}))
    gateway.play(run("sandboxed <<'EOF'\nenv\nEOF"), approve())
    try:
        repo.review("once", "--reviewer", "claude", env={"ANTHROPIC_API_KEY": None}).ok()
    finally:
        gateway.close()
    assert (elsewhere.requests, asked.exists()) == ([], True)
    assert gateway.requests[0]["model"] == "claude-of-the-company"
    assert "CODEX_REVIEWER=1" in gateway.command_outputs()[0]
    assert "kq83" not in json.dumps(gateway.requests)


def test_settings_that_cannot_be_read_send_no_code_past_the_gateway(repo):
    model = repo.claude
    repo.write("../home/.claude/settings.json", '{"env": {"ANTHROPIC_BASE_URL": "http://127.0.0.1:1"},}')
    repo.write("app.py", CHANGED)
    done = repo.review("once", "--reviewer", "claude")
    assert (done.status, model.requests) == ("ERROR", [])
    assert "settings.json cannot be read" in done.out


def test_safe_directory_from_the_environment_reaches_our_git_and_the_reviewers(repo):
    repo.write("app.py", CHANGED)
    (repo.bin / "git").unlink()
    other_owner = f'#!/bin/sh\nGIT_TEST_ASSUME_DIFFERENT_OWNER=1 exec {shutil.which("git")} "$@"\n'
    repo.write(repo.bin / "git", other_owner).chmod(0o755)
    assert "safe.directory" in repo.review("once").text
    settings = {"GIT_CONFIG_COUNT": "2", "GIT_CONFIG_KEY_0": "diff.noprefix", "GIT_CONFIG_VALUE_0": "true"}
    settings |= {"GIT_CONFIG_KEY_1": "safe.directory", "GIT_CONFIG_VALUE_1": str(repo.repo)}
    repo.model.play(run("git diff"), approve())
    repo.review("once", env=settings).ok()
    assert "+++ b/app.py" in repo.model.command_outputs()[0]


def test_resume_last_still_finds_the_users_own_session(repo):
    def own(*args):
        repo.model.play(Reply(text="ok"))
        repo.run("codex", "exec", *args).ok()
        return repo.model.requests[-1]["prompt_cache_key"]

    repo.init()
    mine = own("resume", "--last", "hello")
    assert mine != repo.fields("session_id")
    repo.init()
    repo.plan(approve()).ok()
    assert own("resume", "--last", "go on") == mine


def test_no_program_is_started_from_the_repository(repo):
    touched = repo.root / "touched"
    for name in ("git", "codex", "tools/git", "tools/codex"):
        repo.write(name, f"#!/bin/sh\ntouch {touched}\n").chmod(0o755)
    repo.write(".git/info/exclude", "git\ncodex\n")
    repo.write("app.py", CHANGED)
    repo.model.play(approve())
    path = f".::{repo.repo}/tools:{repo.env['PATH']}"
    assert repo.review("once", env={"PATH": path}).status == "APPROVED"
    assert not touched.exists()


def test_npms_launcher_is_passed_by(repo):
    package = repo.root / "node_modules/@openai/codex"
    launcher = repo.write(package / "bin/codex.js", "#!/bin/sh\nexit 1\n")
    launcher.chmod(0o755)
    binary = package / "node_modules/@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex"
    binary.parent.mkdir(parents=True)
    binary.symlink_to(CODEX)
    (repo.bin / "codex").unlink()
    (repo.bin / "codex").symlink_to(launcher)
    assert "ok   codex: version 0." in repo.review("doctor").out
