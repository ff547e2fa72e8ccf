"""What is reviewed, through the installed command."""

import os
import re

import pytest

from testbed.replies import approve, finding, send_back
from tests.project import APP


def listed(project):
    return set(re.search(r"<files-\w+>\n(.*?)\n</files", project.model.prompt, re.DOTALL)[1].split("\n"))


def users_git(project):
    ours = project.repo / ".git/codex-review"
    return {
        path: data for path, data in project.contents(project.repo / ".git").items() if not path.is_relative_to(ours)
    }


def assert_commit_is_approved(project):
    project.review("check").ok()
    project.commit()
    assert project.record()["rounds"][-1]["change"]["tree"] == project.git("rev-parse", "HEAD^{tree}")
    project.review("check", "HEAD").ok()


@pytest.mark.slow
def test_every_kind_of_change_is_in_scope_and_the_users_git_is_untouched(empty):
    names = ("staged", "unstaged", "committed", "old name", "deleted", "mode", "type", "folder/x", "uncached", "file")
    empty.start_repository({name: f"{name} line\n" * 5 for name in names} | {".gitignore": "ignored\n"})
    empty.init()
    empty.write("committed", "since init\n")
    empty.commit()
    empty.write("staged", "staged text\n")
    empty.git("add", "staged")
    empty.git("mv", "old name", "new name")
    empty.git("rm", "-r", "folder", "file")
    empty.git("rm", "--cached", "uncached")
    for name in ("unstaged", "untracked", "ignored", "folder", "file/now", "intended"):
        empty.write(name, f"new text of {name}\n")
    empty.git("add", "--intent-to-add", "intended")
    for name in ("deleted", "type"):
        (empty.repo / name).unlink()
    (empty.repo / "mode").chmod(0o755)
    (empty.repo / "type").symlink_to("staged")
    (empty.repo / "link").symlink_to("/nowhere")
    before = users_git(empty)
    done = empty.approve_code()
    assert listed(empty) == {
        *(f"added: {name}" for name in ("new name", "untracked", "link", "folder", "file/now", "intended")),
        *(f"deleted: {name}" for name in ("old name", "deleted", "folder/x", "file")),
        *(f"modified: {name}" for name in ("staged", "unstaged", "committed", "mode", "type")),
    }
    for text in ("+staged text", "+since init", "+new text of untracked", "rename to new name", "new mode 100755"):
        assert text in empty.model.prompt
    assert "+/nowhere" in empty.model.prompt
    assert "Scope: 15 files, +9 -35 lines, base " in done.out
    empty.review("check").ok()
    assert users_git(empty) == before
    assert_commit_is_approved(empty)


@pytest.mark.slow
def test_odd_names_and_a_file_that_is_not_utf_8_are_shown(cycle):
    names = ["a b.py", "q\"uote'.py", "new\nline.py", "файл.py", "-rf", ":(glob)*", os.fsdecode(b"caf\xe9.py")]
    for number, name in enumerate(names):
        cycle.write(name, f"text {number} caf".encode() + b"\xe9\n")
    cycle.code(send_back(finding(file="new\nline.py", line=1, quote="text 2")))
    assert {"added: new\\nline.py", "added: файл.py", "added: a b.py"} < listed(cycle)
    assert all(f"+text {number} caf\\xe9" in cycle.model.prompt for number in range(len(names)))
    assert cycle.record()["findings"][0]["place"] == "confirmed"
    assert cycle.code(approve(F1="withdrawn")).status == "APPROVED"
    assert "файл.py" in cycle.review("report", "--format", "html").ok().out
    assert_commit_is_approved(cycle)


@pytest.mark.slow
def test_a_submodule_counts_by_its_commit_and_its_uncommitted_work_is_not_vouched_for(repo):
    repo.git("clone", ".", "../library")
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "../library", "lib")
    repo.commit()
    repo.git("config", "submodule.lib.ignore", "all")
    repo.init()
    moved = repo.commit(cwd=repo.repo / "lib")
    repo.write("lib/app.py", "uncommitted")
    assert "Not reviewed (work inside another repository): lib" in repo.approve_code().out
    assert f"+Subproject commit {moved}" in repo.model.prompt
    assert f"> {moved[:7]} Work" in repo.model.prompt
    assert "+uncommitted" not in repo.model.prompt
    assert "another repository" in repo.review("check").out
    repo.git("checkout", ".", cwd=repo.repo / "lib")
    repo.git("config", "--unset", "submodule.lib.ignore")
    assert_commit_is_approved(repo)


def test_a_worktree_inside_the_checkout_is_no_part_of_the_change(cycle):
    cycle.git("worktree", "add", "-b", "side", ".claude/worktrees/side")
    assert "Not reviewed" not in cycle.approve_code().out
    cycle.review("check").ok()


@pytest.mark.parametrize("hash_function", ["sha1", "sha256"])
def test_a_repository_with_no_first_commit_is_reviewed_whole(empty, hash_function):
    empty.git("init", f"--object-format={hash_function}")
    empty.init()
    empty.write("app.py", APP)
    assert "1 file, +2 -0 lines, base no commit" in empty.approve_code().out
    assert_commit_is_approved(empty)


@pytest.mark.slow
def test_the_users_git_settings_and_inherited_variables_change_nothing(cycle):
    cycle.write("new.py", "untracked\n")
    cycle.code(approve(), text="Same")
    plain = (cycle.dir / "codex-code-1.diff").read_text()
    cycle.init()
    settings = "diff.external=false color.ui=always diff.noprefix=true status.showUntrackedFiles=no diff.context=0"
    for setting in [*settings.split(), "core.splitIndex=true", "diff.mnemonicPrefix=true", "diff.algorithm=patience"]:
        cycle.git("config", "--global", *setting.split("="))
    env = dict.fromkeys(("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_OBJECT_DIRECTORY"), "/nowhere")
    before = users_git(cycle)
    cycle.approve_code(env=env | {"GIT_DIFF_OPTS": "-u0", "GIT_EXTERNAL_DIFF": "false", "GIT_LITERAL_PATHSPECS": "1"})
    assert (cycle.dir / "codex-code-1.diff").read_text() == plain
    assert users_git(cycle) == before


def test_an_untracked_description_is_left_out_only_while_it_is_what_was_sent(cycle):
    cycle.model.play(approve())
    cycle.review("code", "--description-file", cycle.write("notes.md", "Added mean")).ok()
    assert listed(cycle) == {"modified: app.py"}
    cycle.review("check").ok()
    cycle.write("notes.md", "import os")
    assert "added: notes.md" in cycle.review("check").out


def test_listed_files_count_as_content_and_undecodable_text_is_named_with_its_remedy(repo):
    repo.write(".gitattributes", "made.py linguist-generated\n")
    repo.commit()
    repo.init()
    for name, content in {"uv.lock": "CONTENT", "a.png": "\0CONTENT", "made.py": "CONTENT"}.items():
        repo.write(name, content)
    repo.write("price.py", "cost = '价格'\n".encode("gbk"))
    done = repo.approve_code()
    assert ("CONTENT" in repo.model.prompt, "+cost = " in repo.model.prompt) == (False, True)
    assert "Listed only: a.png (binary), made.py (generated), uv.lock (lock file)" in done.out
    assert re.search(r"working-tree-encoding.*: price\.py\n", done.out)
    assert_commit_is_approved(repo)
    repo.write("uv.lock", "other")
    assert "uv.lock" in repo.review("check").out


def test_a_local_password_in_a_file_that_git_overlooks_is_not_sent_and_the_commit_passes(cycle):
    cycle.git("update-index", "--skip-worktree", "app.py")
    cycle.write("new.py", APP)
    cycle.approve_code()
    assert (listed(cycle), "mean(prices)" in cycle.model.prompt) == ({"added: new.py"}, False)
    assert_commit_is_approved(cycle)


@pytest.mark.slow
def test_after_a_rebase_the_reviewer_is_shown_what_came_in(cycle):
    cycle.git("switch", "-c", "feature")
    cycle.commit("Add the mean")
    cycle.init()
    cycle.code(send_back(finding()))
    assert "Add the mean" in cycle.model.prompt
    cycle.git("switch", "main")
    cycle.write("theirs.py", "from app import total\n")
    cycle.commit("Use the total")
    cycle.git("rebase", "main", "feature")
    assert cycle.code(approve(F1="withdrawn")).status == "APPROVED"
    assert listed(cycle) == {"as before: app.py"}
    assert all(text in cycle.model.prompt for text in ("Use the total", "+from app import total"))
    assert "no new diff" not in cycle.model.prompt


def test_an_edit_during_the_round_is_reported_and_fails_check(cycle):
    done = cycle.code(lambda _: cycle.write("late.py", "x") and approve())
    assert "Edited while the round ran, and not reviewed: late.py" in done.out
    assert "codex-state reset" in done.out
    assert "added: late.py" in cycle.review("check").out


def test_a_place_is_confirmed_only_when_it_is_real(cycle):
    cycle.code(
        send_back(
            finding("Real", file=str(cycle.repo / "app.py"), line=6, quote="/ len(prices)"),
            finding("Drifted", file="./app.py", line=2, quote="def mean(prices):"),
            finding("Invented quote", file="app.py", line=1, quote="eval(x)"),
            finding("Invented line", file="app.py", line=99),
            finding("Invented file", file="../home/.gitconfig", line=1),
        ),
    )
    found = cycle.record()["findings"]
    assert [(f["place"], f["line"]) for f in found[:2]] == [("confirmed", 6), ("corrected", 5)]
    assert [f["place"] for f in found[2:]] == ["not found"] * 3
