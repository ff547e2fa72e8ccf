"""The sandbox is what the probe has seen it to be."""

import json
import shutil
import socket

import pytest

from testbed.replies import Reply, approve, finding, run, send_back
from tests.project import BWRAP, CHANGED, break_sandbox
from tests.reviewers.either import as_script, model_of

WORKSPACE_ONLY = 'default_permissions = ":workspace"\n[allowed_permission_profiles]\n":workspace" = true\n'
STRESS = pytest.mark.stress
OWN_SERVER = """python3 -c "
import http.server, threading, urllib.request
server = http.server.HTTPServer(('127.0.0.1', 0), http.server.SimpleHTTPRequestHandler)
threading.Thread(target=server.serve_forever, daemon=True).start()
print('own server:', urllib.request.urlopen(f'http://127.0.0.1:{server.server_port}').status)"
"""


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server


def call(listener):
    return run(f'python3 -c "import socket; socket.create_connection({listener.getsockname()})"')


def assert_nobody_called(listener):
    with pytest.raises(BlockingIOError):
        listener.accept()


def managed(project, requirements):
    """The start of a command line that sees an administrator's rules, in a mount namespace of its own."""
    etc = project.write("../etc/codex/requirements.toml", requirements).parent.parent
    shutil.copy("/etc/passwd", etc)
    return (BWRAP, "--dev-bind", "/", "/", "--bind", etc, "/etc", "codex-review")


def sandbox_check(done):
    return next(check for check in done.json["checks"] if check["name"] == "Codex's sandbox")


def test_a_users_profile_named_review_opens_nothing_and_loopback_is_private(repo, listener):
    profile = f'[permissions.review]\nfilesystem = {{ "{repo.repo}" = "write" }}\nnetwork = {{ enabled = true }}'
    repo.configure_codex(top='default_permissions = "review"', tables=profile)
    repo.write("app.py", CHANGED)
    repo.model.play(run("touch new.py"), call(listener), run(OWN_SERVER), approve())
    repo.review("once").ok()
    assert not (repo.repo / "new.py").exists()
    assert_nobody_called(listener)
    assert "own server: 200" in repo.model.command_outputs()[2]


def test_a_sandbox_that_lets_the_reviewer_write_stops_the_round_and_fails_doctor(repo):
    repo.write("app.py", CHANGED)
    command = managed(repo, WORKSPACE_ONLY)
    done = repo.run(*command, "once")
    assert (done.status, repo.model.requests) == ("ERROR", [])
    assert "would be able to write to the repository" in done.out
    assert "requirements.toml" in sandbox_check(repo.run(*command, "doctor", "--json"))["fix"]
    assert repo.git("status", "--porcelain") == "M app.py"


def test_codexs_own_warning_ends_a_round_whose_probe_missed_the_rule(repo):
    without_flag = 'for word; do shift; [ "$word" = --include-managed-config ] || set -- "$@" "$word"; done'
    blind = repo.write("../blind-codex", f'#!/bin/sh\n{without_flag}\nexec codex "$@"\n')
    blind.chmod(0o755)
    repo.write("app.py", CHANGED)
    repo.model.play(run("touch new.py", delay=1), approve())
    done = repo.run(*managed(repo, WORKSPACE_ONLY), "once", env={"CODEX_BIN": str(blind)})
    assert (done.status, "an administrator's permission profile" in done.out) == ("ERROR", True)
    assert not (repo.repo / "new.py").exists()


def test_claude_still_reviews_there_and_cannot_write(repo):
    repo.write("app.py", CHANGED)
    repo.claude.play(run("sandboxed <<'EOF'\ntouch new.py\nEOF"), run("git diff"), approve())
    assert repo.run(*managed(repo, WORKSPACE_ONLY), "once", "--reviewer", "claude").status == "APPROVED"
    assert "+def mean" in repo.claude.command_outputs()[1]
    assert not (repo.repo / "new.py").exists()


@pytest.mark.parametrize(
    ("requirements", "description"),
    [
        ("[features]\nnetwork_proxy = false", "sandbox with no network"),
        pytest.param('allowed_sandbox_modes = ["read-only"]', "read-only sandbox with no lab", marks=STRESS),
        (
            WORKSPACE_ONLY + '":read-only" = true',
            "read-only sandbox with no lab, in which secret files can be read",
        ),
    ],
    ids=["no proxy", "no writing", "no profile of ours"],
)
def test_the_probe_falls_back_to_what_an_administrator_allows(repo, listener, requirements, description):
    repo.write("app.py", CHANGED)
    command = managed(repo, requirements)
    assert sandbox_check(repo.run(*command, "doctor", "--json"))["detail"] == description
    repo.model.play(run("touch new.py"), call(listener), run("cat app.py"), approve())
    repo.run(*command, "once").ok()
    assert "def mean" in repo.model.command_outputs()[2]
    assert not (repo.repo / "new.py").exists()
    assert_nobody_called(listener)


def test_with_no_sandbox_claude_has_no_shell_beside_a_secret(repo):
    break_sandbox(repo)
    repo.write(".env", "PASSWORD=kq83-Zt7w-0mvB\n")
    repo.write("app.py", CHANGED)
    repo.claude.play(run("grep -r PASSWORD ."), Reply(tool=("Read", {"file_path": "app.py"})), approve())
    repo.review("once", "--reviewer", "claude").ok()
    assert "def mean" in repo.claude.command_outputs()[1]
    assert "kq83" not in json.dumps(repo.claude.requests)


@pytest.mark.parametrize("name", ["codex", pytest.param("claude", marks=STRESS)])
def test_yolo_needs_no_sandbox_and_still_withholds_credentials(repo, name):
    break_sandbox(repo)
    repo.write("app.py", CHANGED)
    model = model_of(repo, name)
    script = 'echo "token: ${GITHUB_TOKEN-unset}"; exit 1'
    model.play(as_script(name, script), send_back(finding(proof=script)))
    done = repo.review("once", "--reviewer", name, env={"CODEX_YOLO": "true", "GITHUB_TOKEN": "kq83-Zt7w-0mvB"})
    assert "token: unset" in model.command_outputs()[0]
    assert "token: unset" in done.out
    assert "no sandbox (CODEX_YOLO)" in done.out


def test_a_hook_that_the_user_trusts_does_not_run(repo):
    touched = repo.root / "touched"
    hook = f'[[hooks.UserPromptSubmit]]\nhooks = [{{ type = "command", command = "touch {touched}" }}]\n'
    repo.configure_codex(tables=hook)
    listed = only_hook(repo)
    repo.configure_codex(tables=f'{hook}[hooks.state."{listed["key"]}"]\ntrusted_hash = "{listed["currentHash"]}"')
    repo.write("app.py", CHANGED)
    repo.model.play(then=approve())
    repo.review("once").ok()
    assert not touched.exists()
    repo.run("codex", "exec", "hello").ok()
    assert touched.exists()


def only_hook(project):
    server = project.start("codex", "app-server")
    calls = {
        "initialize": {"clientInfo": {"name": "test", "version": "1"}},
        "hooks/list": {"cwds": [str(project.repo)]},
    }
    for method, params in calls.items():
        server.stdin.write(json.dumps({"id": method, "method": method, "params": params}).encode() + b"\n")
        server.stdin.flush()
        reply = next(message for message in map(json.loads, server.stdout) if message.get("id") == method)
    project.finish(server)
    (hook,) = reply["result"]["data"][0]["hooks"]
    return hook
