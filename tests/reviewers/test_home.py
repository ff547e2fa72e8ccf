"""The user's other folders are closed, and what the project's tools need in them is not."""

import json
import os

import pytest

from codex_review.errors import ReviewError
from codex_review.sandbox import home
from codex_review.sandbox.access import access_without
from codex_review.sandbox.hidden import find_access
from codex_review.sandbox.settings.codex import UserSettings
from codex_review.sandbox.workspace import Workspace
from testbed.replies import approve, finding, run, send_back
from tests.project import CHANGED
from tests.reviewers.either import as_script, model_of

CLOSED = [
    *("Documents/taxes.txt", "Documents/notes/a", "todo.txt", "code/other/main.py", "go/src/other/main.go"),
    *(
        "dotfiles/diary",
        "code/ui/.env",
        ".ssh/id_ed25519",
        "../disk/photos/a",
        "code/planted/a",
        "code/rails/.env",
        "code/rails/app/a.rb",
        "code/rails/lib/master.key",
        "code/rails/.git/HEAD",
        "dotfiles/ssh/key",
    ),
]
OPEN = [
    *(".cargo/registry/a", "Library/Caches/a", "miniconda3/lib/a", "miniconda3/bin/python", "Documents/bin/tool"),
    *("go/pkg/mod/a", "dotfiles/gitconfig", "dotfiles/more", "code/ui/index.js", "code/lib/src/a.py"),
    *(
        "tools/node/lib/a",
        "tools/node/bin/node",
        "code/rails/lib/a.rb",
        "pyproject.toml",
        "code/node_modules/a",
        "dotfiles/ignore",
    ),
]


@pytest.fixture
def at_home(repo):
    """The repository is one of several projects in the home folder."""
    (repo.home / "code").mkdir()
    repo.repo = repo.repo.rename(repo.home / "code/shop")
    repo.write("app.py", CHANGED)
    return repo


def hidden_among(project, names, monkeypatch):
    monkeypatch.setattr(os, "environ", project.env)
    workspace = Workspace(project.repo, project.root / "lab", project.store, project.root / "log", print, print)
    hidden = find_access(workspace, UserSettings(), []).hidden
    return [name for name in names if any(map((project.home / name).resolve().is_relative_to, hidden))]


def test_what_is_closed_and_what_tools_need(at_home, monkeypatch):
    own = at_home.home
    for name in CLOSED + OPEN:
        at_home.write(own / name, "")
    at_home.write(own / "dotfiles/gitconfig", "[include]\npath = ~/dotfiles/more\n")
    at_home.write(own / "dotfiles/more", "[user]\nname = Ann\n")
    at_home.write(".gitignore", "/node_modules\n.venv\n")
    at_home.write(".venv/pyvenv.cfg", "")
    at_home.write(".venv/lib/python3.11/site-packages/lib.pth", f"{own}/code/lib/src\n")
    (own / ".gitconfig").unlink()
    links = {
        ".gitconfig": "dotfiles/gitconfig",
        ".local/bin/node": "tools/node/bin/node",
        ".config/git/ignore": "dotfiles/ignore",
        ".ssh/key": "dotfiles/ssh/key",
        "Pictures": "../disk/photos",
        "code/shop/node_modules/@shop/ui": "code/ui",
        "code/shop/vendor/in-the-change": "code/planted",
    }
    for link, target in links.items():
        (own / link).parent.mkdir(parents=True, exist_ok=True)
        (own / link).symlink_to(own / target)
    at_home.env["PATH"] += "".join(
        f":{own}/{name}/bin" for name in ("miniconda3", "Documents", "go", ".local", "code/rails")
    )
    assert hidden_among(at_home, CLOSED + OPEN, monkeypatch) == CLOSED


def test_windows_profiles_are_found_wherever_wsl_mounts_them(tmp_path):
    mounts = tmp_path / "mounts"
    mounts.write_text("C:\\134 /win/c 9p rw,aname=drvfs;path=C:\\ 0 0\nD: /my\\040d drvfs rw 0 0\nsda / ext4 rw 0 0\n")
    assert [str(path) for path in home.windows_profiles(mounts)][:2] == ["/win/c/Users", "/my d/Users"]


@pytest.mark.parametrize("name", ["codex", pytest.param("claude", marks=pytest.mark.slow)])
def test_neither_the_reviewer_nor_a_proof_reads_them_unless_the_user_opens_one(at_home, name):
    for path in ("Documents/taxes.txt", "code/other/main.py", "code/api/.env", "code/a\tb", "code/c\nd/e"):
        at_home.write(at_home.home / path, "PRIVATE=matter\n")
    at_home.write(at_home.home / "code/api/schema.py", "the second repository\n")
    at_home.configure(f"CODEX_READ_PATHS={at_home.home}")
    script = "cat ~/Documents/* ~/code/other/* ~/code/a?b ~/code/c?d/e ~/code/api/.env ~/code/api/schema.py; exit 1"
    model = model_of(at_home, name)
    model.play(as_script(name, script), send_back(finding(proof=script)))
    done = at_home.review("once", "--reviewer", name, env={"CODEX_READ_PATHS": "~/code/api"}).ok()
    for text in (model.command_outputs()[0], done.out):
        assert ("the second repository" in text, "PRIVATE" in text) == (True, False)


def test_a_path_that_cannot_be_opened_is_named(at_home):
    done = at_home.review("once", env={"CODEX_READ_PATHS": "../api"})
    assert (done.status, "CODEX_READ_PATHS names ../api" in done.out, at_home.model.requests) == ("ERROR", True, [])


def test_the_lab_works_where_the_user_denies_all_of_home(at_home):
    filesystem = {"denyRead": ["~/"], "allowRead": [".", "~/.tools"]}
    at_home.write(".claude/settings.local.json", json.dumps({"sandbox": {"filesystem": filesystem}}))
    at_home.write(at_home.home / ".tools/a", "allowed again\n")
    at_home.write(at_home.home / ".other/a", "PRIVATE\n")
    at_home.model.play(run("lab both 'wc -l app.py'; git log --oneline; cat ~/.tools/a ~/.other/a"), approve())
    at_home.review("once").ok()
    (output,) = at_home.model.command_outputs()
    assert all(text in output for text in ("2 app.py", "6 app.py", " Start", "allowed again")), output
    assert "PRIVATE" not in output


def test_a_lab_that_fails_is_named_in_the_result(at_home):
    def spoil(_):
        (next(at_home.home.glob(".cache/codex-review/labs/*/main/work")) / "lock").mkdir()
        return run("lab base true")

    at_home.model.play(spoil, send_back(finding()))
    assert "A copy in the reviewer's lab could not be made" in at_home.review("once").text


def test_a_deny_rule_of_the_folder_that_claude_was_started_in_hides_its_files(repo):
    repo.write("web/.claude/settings.json", json.dumps({"permissions": {"deny": ["Read(./customers/**)"]}}))
    repo.write("web/customers/all.csv", "PRIVATE\n")
    repo.commit()
    repo.write("web/customers/all.csv", "PRIVATE too\n")
    repo.model.play(run("cat web/customers/all.csv; git log -p"), run("git show @:web/customers/all.csv"), approve())
    repo.review("once").ok()
    assert "PRIVATE" not in json.dumps(repo.model.requests)


@pytest.mark.slow
def test_a_crowded_home_is_closed_too(at_home):
    for number in range(1500):
        at_home.write(at_home.home / (f"note {number}.txt" if number % 2 else f"code/project-{number}/a"), "PRIVATE\n")
    at_home.model.play(run("cat ~/note*99.txt ~/code/*98/a; lab both 'wc -l app.py'; git log --oneline"), approve())
    at_home.review("once").ok()
    (output,) = at_home.model.command_outputs()
    assert ("6 app.py" in output, " Start" in output, "PRIVATE" in output) == (True, True, False), output


def test_on_other_systems_the_crowded_folder_is_named(tmp_path):
    with pytest.raises(ReviewError, match=r"Downloads holds 500 files.*CODEX_READ_PATHS"):
        access_without(
            {tmp_path / f"Downloads/{number}" for number in range(500)}, set(), tmp_path / "shop", linux=False
        )


def test_a_hidden_file_that_the_change_deletes_is_in_no_copy_and_no_diff(repo):
    repo.write(".claude/settings.json", json.dumps({"permissions": {"deny": ["Read(./customers/**)"]}}))
    repo.write("customers/all.csv", "PRIVATE\n")
    repo.write("secrets.yaml", "password: sunshine\nowner: PRIVATE\n")
    repo.commit()
    repo.git("rm", "--quiet", "-r", "customers", "secrets.yaml")
    commands = ("git diff HEAD | cat", "git show @:customers/all.csv", "lab base cat app.py customers/all.csv")
    repo.model.play(*map(run, commands), approve())
    repo.review("once").ok()
    assert "def total" in repo.model.command_outputs()[2]
    assert "PRIVATE" not in json.dumps(repo.model.requests)
