"""The hook stays in place beside a hook manager, or `setup` says which pushes get past it."""

import pytest

from testbed.machine import SCRIPTS
from tests.team.steps import accept_and_commit

SETUP = ("codex-review", "setup", "--pre-push", "--yes")
THEIRS = 'pre-push:\n  scripts:\n    "theirs.sh":\n      runner: sh\n      use_stdin: true\n'


@pytest.fixture
def with_lefthook(published):
    (published.bin / "lefthook").symlink_to(SCRIPTS / "lefthook")
    published.write("lefthook.yml", THEIRS)
    published.write(".lefthook/pre-push/theirs.sh", 'cat > "$HOME/seen"\n').chmod(0o755)
    published.commit()
    published.git("push", "--quiet", "origin", "HEAD:main")
    published.run("lefthook", "install").ok()
    return published


def is_refused(project, *refs, **where):
    done = project.run("git", "push", "origin", *refs, **where)
    return done.code == 1 and "NOT APPROVED" in done.text


@pytest.mark.parametrize(
    "local",
    [
        {},
        pytest.param({"lefthook-local.yml": "\ufeffcolors: false\r\nno_tty: true"}, marks=pytest.mark.slow),
        pytest.param({".lefthook-local.toml": "[pre-commit]\nparallel = true\n"}, marks=pytest.mark.slow),
    ],
    ids=["none", "yaml", "toml"],
)
def test_every_ref_is_guarded_after_lefthook_install_also_in_a_new_worktree(with_lefthook, local):
    project = with_lefthook
    for name, text in local.items():
        project.write(name, text)
        project.write(".git/info/exclude", name)
    project.run(*SETUP).ok()
    project.run("lefthook", "install", "--force").ok()
    assert project.git("status", "--porcelain") == ""
    project.git("worktree", "add", "--quiet", "-b", "other", "../other")
    project.run("lefthook", "install", "--force", cwd=project.root / "other").ok()
    project.write("../other/new.py", "unreviewed\n")
    project.commit(cwd=project.root / "other")
    project.write("mine.py", "mine\n")
    accept_and_commit(project)
    assert is_refused(project, "feature", "other")
    assert is_refused(project, "other", cwd=project.root / "other")
    project.git("push", "origin", "feature")
    assert "refs/heads/feature" in (project.home / "seen").read_text()
    project.run(*SETUP, "--remove").ok()
    project.git("push", "origin", "other")
    left = {path.name: path.read_bytes().decode().strip() for path in project.repo.glob("*lefthook-local*")}
    assert left == {name: text.strip() for name, text in local.items()}


@pytest.mark.parametrize("name", ["lefthook-local.yml", "more.yml"])
def test_an_rc_of_the_users_is_left_alone_and_the_gap_is_named(with_lefthook, name):
    with_lefthook.write("lefthook.yml", f"{THEIRS}extends: [more.yml]\n")
    with_lefthook.write(name, "rc: ~/.lefthookrc\n")
    with_lefthook.run("lefthook", "install", "--force").ok()
    assert "Not guarded: any push after the next `lefthook install`" in with_lefthook.run(*SETUP).ok().out
    with_lefthook.run("lefthook", "install", "--force").ok()
    assert "unreviewed commits can be pushed" in with_lefthook.review("doctor").out


def test_a_worktree_without_husky_is_said_to_be_unguarded(published):
    published.write(".husky/_/.gitignore", "*")
    for name in ("h", "pre-push"):
        published.write(f".husky/_/{name}", "")
    published.git("config", "core.hooksPath", ".husky/_")
    assert "Not guarded: a new worktree, until `npx husky`" in published.run(*SETUP).ok().out
    published.commit()
    published.git("worktree", "add", "--quiet", "../other")
    for command in (SETUP, ("codex-review", "doctor"), ("codex-review", "code", "Work")):
        done = published.run(*command, cwd=published.root / "other")
        assert "Husky is not installed in this worktree" in done.text
        assert "needs an approval" not in done.text


def test_jujutsu_is_said_to_be_unguarded(published):
    (published.repo / ".jj").mkdir()
    assert "Not guarded: `jj git push`" in published.run(*SETUP).ok().out
    assert "Not guarded: `jj git push`" in published.review("doctor").out
