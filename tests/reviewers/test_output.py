"""What the reviewer's commands print is masked."""

import json
import os
import shutil
import subprocess

import pytest

from codex_review.sandbox.output.install import install_filter
from codex_review.sandbox.workspace import Workspace
from codex_review.secrets.values import MASK
from testbed.replies import Reply, approve, run
from tests.project import BWRAP, CHANGED, break_sandbox, until
from tests.reviewers.either import as_script, model_of
from tests.secrets.made_up import GITHUB, KEY, KEY_LINES, MIXED_FILES, PASSWORD, noise

# Nothing but the hidden .env says that this is a credential.
NAMELESS = noise(24, "nameless")
PREFIXES = ["", "{n}:", "{n}-", "{path}:{n}:", "{path}-{n}-", "{path}:", "HEAD:{path}:{n}:", "{n:6}\t", "{n} | "]
PREFIXES += ["^1a2b3c4d (Ann Lee 2027-01-02 03:04:05 +0000 {n}) "]


@pytest.fixture
def filtered(tmp_path):
    """The start of a command line that runs shell text under the filter."""
    workspace = Workspace(tmp_path, tmp_path / "lab", tmp_path, tmp_path / "log", print, print)
    workspace.known_secrets = lambda: frozenset([NAMELESS])
    return [install_filter(workspace, [], []), "sh", "-c"]


def printed(filtered, script, text=""):
    return subprocess.run([*filtered, script], input=text, capture_output=True, text=True, timeout=60, env={})


@pytest.mark.parametrize("prefix", PREFIXES)
def test_whatever_the_diff_masks_is_masked_behind_any_prefix(filtered, prefix):
    files = MIXED_FILES | {
        "key.py": (f'KEY = """\n{KEY}"""\n', KEY_LINES[-1]),
        "pod.yml": (f"- name: DB_PASSWORD\n  value: {PASSWORD}\n", PASSWORD),
    }
    lines = [
        prefix.format(path=path, n=number) + line
        for path, (text, _) in files.items()
        for number, line in enumerate(text.splitlines(), 1)
    ]
    output = printed(filtered, "cat", "\n".join(lines)).stdout
    assert [path for path, (_, secret) in files.items() if secret in output] == []
    assert len(output.split("\n")) == len(lines)


def test_code_and_bytes_pass_as_they_are_with_the_exit_code(filtered):
    text = "src/auth.py:12:    password = ask_password(user)\n13-    token = tokens[i]\r\nno line end"
    done = subprocess.run([*filtered, "cat; printf '\\377' >&2; exit 3"], input=text.encode(), capture_output=True)
    assert (done.returncode, done.stdout) == (3, text.encode() + b"\xff")


def test_a_known_value_is_masked_though_no_file_of_the_filter_holds_it(filtered, tmp_path):
    assert printed(filtered, "cat", f"got ({NAMELESS})").stdout == f"got ({MASK})"
    assert not any(NAMELESS[:8] in path.read_text() for path in tmp_path.rglob("filter*"))


def test_a_credential_that_is_printed_slowly_is_masked(filtered):
    script = f"printf {GITHUB[:9]}; sleep .3; echo {GITHUB[9:]}; echo '- name: PASSWORD'; sleep .3; cat"
    assert printed(filtered, script, f"  value: {PASSWORD}").stdout == f"{MASK}\n- name: PASSWORD\n  value: {MASK}"


def test_it_passes_lines_on_while_the_command_runs_and_waits_for_no_server(filtered, tmp_path):
    script = f"echo first; read _; (until [ -e {tmp_path}/end ]; do sleep .05; done; rm {tmp_path}/end) & echo last"
    with subprocess.Popen([*filtered, script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"first\n"
        assert process.communicate(b"\n", timeout=60)[0] == b"last\n"
    (tmp_path / "end").touch()
    until(lambda: not (tmp_path / "end").exists())


def test_a_filter_that_fails_passes_nothing(filtered, tmp_path):
    next(tmp_path.rglob("filter.json")).write_text("damaged")
    done = printed(filtered, f"echo {GITHUB}")
    assert (done.returncode, done.stdout) == (1, "")


@pytest.mark.parametrize(
    "command",
    [
        *(
            "log -p --graph | cat",
            "-c diff.noprefix=true log -p --color",
            "-c diff.mnemonicPrefix=true diff HEAD~ --word-diff",
        ),
        *("grep Ann HEAD~", "grep -n -C1 Lee HEAD~", "blame HEAD~ -- 'private/a b.csv'"),
        *("show HEAD~:app.py HEAD~:.env", "cat-file -p @~:./private/café.csv"),
        *("-C web show HEAD~:../.env", "-C web show HEAD~:.env", "log -L1,1:.env HEAD~", "show @~:$(echo .env)"),
    ],
)
def test_a_hidden_file_stays_hidden_in_gits_history(repo, command):
    names = ("private/a b.csv", "private/café.csv", ".env")
    for name in names:
        repo.write(name, "Ann\nAnn Lee\n")
    repo.write("web/index.html", "")
    repo.write(".gitattributes", "*.csv diff=python\n")
    repo.commit()
    repo.git("rm", "--quiet", *names)
    repo.commit()
    workspace = Workspace(repo.repo, repo.root / "lab", repo.repo, repo.root / "log", print, print)
    done = repo.run(install_filter(workspace, [], ["private/**"]), "sh", "-c", f"git {command}")
    assert "Ann" in repo.run("sh", "-c", f"git {command}").out
    assert "Ann" not in done.text
    assert "Binary file" in done.out or "hidden from you" in done.out


def test_git_is_as_ever_in_a_worktree_and_in_another_repository(repo):
    repo.git("worktree", "add", "--quiet", "../tree")
    repo.write("../tree/app.py", CHANGED)
    workspace = Workspace(repo.root / "tree", repo.root / "lab", repo.repo, repo.root / "log", print, print)
    script = "cd ../tree; git log --all -p; git diff; git grep total main; cd $TMPDIR; git init -q; echo A >.env; "
    script += "git add .env; git diff --cached; rm -rf .git"
    assert repo.run(install_filter(workspace, [], []), "sh", "-c", script).out == repo.run("sh", "-c", script).ok().out


def test_a_file_that_the_command_or_its_output_names_is_masked_as_in_the_diff(filtered, tmp_path):
    (tmp_path / "pod.yml").write_text(f"- name: DB_PASSWORD\n  value: {PASSWORD}\n")
    (tmp_path / "old.py").write_text("auth = oauth2_scheme\n")
    for script in ("tail -n1 pod.yml | cat -A", "grep -rn --color=always --include=*.yml value"):
        output = printed(filtered, f"cd {tmp_path}; {script}").stdout
        assert (PASSWORD in output, MASK in output) == (False, True)
    assert printed(filtered, f"cd {tmp_path}; nl old.py").stdout.endswith("\tauth = oauth2_scheme\n")


def test_only_the_ends_of_a_flood_are_passed_on(filtered):
    output = printed(filtered, f"seq 2000000; echo {GITHUB}").stdout
    assert (output[:4], output.endswith(f"\n2000000\n{MASK}\n"), "bytes left out]" in output) == ("1\n2\n", True, True)


@pytest.fixture
def leaky(repo):
    repo.write("client.py", f'TOKEN = "{GITHUB}"\nACCOUNT = "{NAMELESS}"\nRETRIES = 3\n')
    repo.commit()
    repo.write(".env", f"STRIPE={NAMELESS}\n")
    repo.write("app.py", CHANGED)
    return repo


def assert_masked(model):
    for output in model.command_outputs():
        assert (output.count(MASK), "RETRIES = 3" in output) == (2, True), output
    assert not any(secret in json.dumps(model.requests) for secret in (GITHUB, NAMELESS))


READS = [Reply(tool=("Read", {"file_path": "client.py"}))]
READS += [Reply(tool=("Grep", {"pattern": "=", "path": "client.py", "output_mode": "content"}))]


@pytest.mark.parametrize("name", ["codex", "claude"])
def test_no_command_or_tool_sends_a_credential(leaky, name):
    scripts = ["rg -n = client.py", "git show HEAD >&2; exit 1", "lab change cat client.py"]
    replies = [run("cat client.py"), *(as_script(name, script) for script in scripts)]
    model = model_of(leaky, name)
    model.play(*replies, *(READS if name == "claude" else ()), approve())
    leaky.review("once", "--reviewer", name).ok()
    assert_masked(model)


def test_nor_does_any_shell_that_codex_takes(leaky):
    shells = ["sh", "zsh", "dash", "/usr/bin/fish"]
    leaky.model.play(*(run("cat client.py", shell=shell) for shell in shells), approve())
    leaky.review("once").ok()
    assert_masked(leaky.model)


def test_nor_does_a_user_whose_shell_is_sh(leaky):
    etc = leaky.write("../etc/passwd", f"user:x:{os.getuid()}:0::/:/bin/sh\n").parent
    leaky.model.play(run("cat client.py"), approve())
    leaky.run(BWRAP, "--dev-bind", "/", "/", "--bind", etc, "/etc", "codex-review", "once").ok()
    assert_masked(leaky.model)


def test_nor_does_claude_with_no_sandbox(leaky):
    break_sandbox(leaky)
    leaky.claude.play(*READS, approve())
    leaky.review("once", "--reviewer", "claude").ok()
    assert_masked(leaky.claude)


def test_what_claude_reads_is_withheld_if_the_hook_fails(leaky):
    def damage(_):
        next(leaky.home.glob(".cache/**/filter.json")).write_text("damaged")
        return READS[0]

    leaky.claude.play(damage, approve())
    leaky.review("once", "--reviewer", "claude").ok()
    assert "could not be masked" in leaky.claude.command_outputs()[0]


def test_where_a_policy_turns_hooks_off_claude_reads_only_through_its_shell(leaky):
    etc = leaky.write("../etc/claude-code/managed-settings.json", '{"allowManagedHooksOnly": true}').parent.parent
    shutil.copy("/etc/passwd", etc)
    leaky.claude.play(then=lambda body: approve() if MASK in json.dumps(body["messages"]) else run("cat client.py"))
    command = (BWRAP, "--dev-bind", "/", "/", "--bind", etc, "/etc", "codex-review", "once", "--reviewer", "claude")
    leaky.run(*command).ok()
    assert_masked(leaky.claude)
    assert {"Read", "Grep"}.isdisjoint(tool["name"] for tool in leaky.claude.requests[-1]["tools"])
