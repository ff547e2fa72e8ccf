import os
import re

import pytest

from testbed.replies import approve, finding, send_back
from tests.project import APP, CHANGED

OTHER = ("-c", "user.email=other@example.com")


def listed(project):
    return set(re.search(r"<files-\w+>\n(.*?)\n</files", project.model.prompt, re.DOTALL)[1].split("\n"))


def commit_as_other(project, name):
    project.write(name, f"{name} from someone else\n")
    project.git("add", name)
    project.git(*OTHER, "commit", "-m", name)


def assert_commit_is_approved(project):
    project.review("check").ok()
    project.commit()
    assert project.record()["rounds"][-1]["extent"]["tree"] == project.git("rev-parse", "HEAD^{tree}")
    project.review("check", "HEAD").ok()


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
    before = empty.contents(empty.repo / ".git")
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
    assert empty.contents(empty.repo / ".git") == before
    assert_commit_is_approved(empty)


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
    assert "another repository" in repo.review("check").out
    repo.git("checkout", ".", cwd=repo.repo / "lib")
    repo.git("config", "--unset", "submodule.lib.ignore")
    assert_commit_is_approved(repo)


def test_a_worktree_inside_the_checkout_is_no_part_of_the_change(cycle):
    cycle.git("worktree", "add", "-b", "side", ".claude/worktrees/side")
    assert "Not reviewed" not in cycle.approve_code().out
    cycle.review("check").ok()


def test_crlf_with_autocrlf_shows_only_the_real_change(cycle):
    cycle.git("config", "core.autocrlf", "true")
    cycle.write("app.py", CHANGED.replace("\n", "\r\n"))
    cycle.write("large.txt", "line\r\n" * 200_000)
    assert "2 files, +4 -0" in cycle.approve_code().out
    assert_commit_is_approved(cycle)


def test_a_sparse_checkout_does_not_look_like_deletions(empty):
    empty.start_repository({"here/a.py": APP, "away/b.py": APP})
    empty.git("sparse-checkout", "set", "--sparse-index", "here")
    empty.init()
    empty.write("here/a.py", CHANGED)
    empty.approve_code()
    assert listed(empty) == {"modified: here/a.py"}
    assert_commit_is_approved(empty)


def test_index_bits_and_attributes_cannot_hide_an_edit(empty):
    empty.start_repository({"assumed.py": APP, "skipped.py": APP, ".gitattributes": "*.py -diff\n"})
    empty.git("update-index", "--assume-unchanged", "assumed.py")
    empty.git("update-index", "--skip-worktree", "skipped.py")
    empty.init()
    for name in ("assumed.py", "skipped.py"):
        empty.write(name, f"hidden in {name}\n")
    empty.approve_code()
    assert "+hidden in assumed.py" in empty.model.prompt
    assert "+hidden in skipped.py" in empty.model.prompt


@pytest.mark.parametrize("hash_function", ["sha1", "sha256"])
def test_a_repository_with_no_first_commit_is_reviewed_whole(empty, hash_function):
    empty.git("init", f"--object-format={hash_function}")
    empty.init()
    empty.write("app.py", APP)
    assert "1 file, +2 -0 lines, base no commit" in empty.approve_code().out
    assert_commit_is_approved(empty)


def test_a_fix_committed_before_init_is_in_scope_and_a_second_task_starts_after_the_approval(repo):
    repo.git("switch", "-c", "feature")
    repo.write("first.py", APP)
    repo.commit()
    repo.init()
    repo.approve_code()
    assert listed(repo) == {"added: first.py"}
    repo.write("second.py", APP)
    repo.commit()
    repo.init("Second task")
    repo.approve_code()
    assert listed(repo) == {"added: second.py"}


def test_an_approval_that_skipped_commits_does_not_move_the_next_tasks_start(repo):
    repo.git("switch", "-c", "feature")
    for name in ("skipped.py", "seen.py"):
        repo.write(name, name)
        repo.commit()
    repo.init()
    repo.approve_code("--base", "HEAD~1")
    repo.init("Second task")
    repo.approve_code()
    assert "added: skipped.py" in listed(repo)


@pytest.mark.parametrize("switch", [["main"], ["-c", "feature"]])
def test_unpushed_commits_on_the_default_branch_are_in_scope_and_stay_so_once_pushed(repo, switch):
    repo.git("clone", "--bare", ".", "../origin.git")
    repo.git("remote", "add", "origin", "../origin.git")
    repo.git("push", "-u", "origin", "main")
    repo.write("early.py", APP)
    repo.commit()
    repo.git("switch", *switch)
    repo.init()
    repo.git("push", "origin", "main")
    repo.approve_code()
    assert listed(repo) == {"added: early.py"}


def test_path_leaves_unrelated_edits_out_for_the_whole_cycle(cycle):
    below = cycle.write("api/deep/x.py", "first\n").parent
    cycle.code(send_back(finding()), args=["--path", ".."], cwd=below)
    assert listed(cycle) == {"added: api/deep/x.py"}
    assert ", only api" in cycle.code(approve(F1="fixed")).out
    assert "not vouched for" in cycle.review("check").ok().out
    cycle.git("add", "api")
    cycle.git("commit", "-m", "In scope")
    cycle.review("check", "HEAD").ok()
    cycle.commit()
    for args in ([], ["HEAD"]):
        done = cycle.review("check", *args)
        assert (done.code, "modified: app.py" in done.out) == (1, True)


def test_lock_files_binaries_generated_and_large_files_are_listed_only_yet_count(repo):
    repo.write(".gitattributes", "made.py linguist-generated\n")
    repo.commit()
    repo.init()
    files = {"uv.lock": "CONTENT", "a.png": "\0CONTENT", "made.py": "CONTENT", "data.csv": "CONTENT\n" * 200_000}
    for name, content in files.items():
        repo.write(name, content)
    done = repo.approve_code()
    assert "CONTENT" not in repo.model.prompt
    assert "Listed only: a.png (binary), data.csv (over 1 MiB), made.py (generated), uv.lock (lock file)" in done.out
    assert_commit_is_approved(repo)
    repo.write("uv.lock", "other")
    assert "modified: uv.lock" in repo.review("check").out


@pytest.mark.parametrize("catch_up", [["rebase", "main"], ["merge", "--no-edit", "main"]])
def test_other_peoples_commits_on_the_default_branch_stay_out_of_scope(repo, catch_up):
    repo.git("switch", "-c", "feature")
    repo.write("first.py", "approved earlier\n")
    repo.commit()
    repo.init()
    repo.approve_code()
    repo.init("Second task")
    repo.write("mine.py", APP)
    repo.commit()
    repo.code(send_back(finding()))
    repo.git("switch", "main")
    commit_as_other(repo, "theirs.py")
    repo.git("switch", "feature")
    repo.git(*catch_up)
    assert "1 file" in repo.code(approve(F1="withdrawn")).out
    assert listed(repo) == {"as before: mine.py"}
    repo.review("check", "HEAD").ok()


def test_the_users_own_commits_that_arrive_through_the_default_branch_are_reviewed(repo):
    repo.git("switch", "-c", "feature")
    repo.init()
    repo.git("switch", "main")
    repo.write("slipped_in.py", APP)
    repo.commit()
    repo.git("switch", "feature")
    repo.git("merge", "main")
    repo.approve_code()
    assert listed(repo) == {"added: slipped_in.py"}


def test_an_unfinished_merge_is_reviewed_as_it_stands_on_disk(repo):
    for switch, text in ((["-c", "side"], "side\n"), (["main"], "main\n")):
        repo.git("switch", *switch)
        repo.write("app.py", text)
        repo.commit()
    repo.init()
    assert repo.run("git", "merge", "side").code == 1
    repo.approve_code()
    assert "+<<<<<<< HEAD\n main\n" in repo.model.prompt


def test_the_users_git_settings_and_inherited_variables_change_nothing(cycle):
    cycle.write("new.py", "untracked\n")
    cycle.code(approve(), text="Same")
    plain = (cycle.dir / "codex-code-1.diff").read_text()
    cycle.init()
    settings = "diff.external=false color.ui=always diff.noprefix=true status.showUntrackedFiles=no diff.context=0"
    for setting in [*settings.split(), "core.splitIndex=true", "diff.mnemonicPrefix=true", "diff.algorithm=patience"]:
        cycle.git("config", "--global", *setting.split("="))
    env = dict.fromkeys(("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_OBJECT_DIRECTORY"), "/nowhere")
    before = cycle.contents(cycle.repo / ".git")
    cycle.approve_code(env=env | {"GIT_DIFF_OPTS": "-u0", "GIT_EXTERNAL_DIFF": "false", "GIT_LITERAL_PATHSPECS": "1"})
    assert (cycle.dir / "codex-code-1.diff").read_text() == plain
    assert cycle.contents(cycle.repo / ".git") == before


def test_an_empty_change_is_refused_with_recent_commits_and_base(repo):
    repo.write("app.py", CHANGED)
    repo.commit("Add the mean")
    repo.init()
    repo.refused("codex-review", "code", "x", says=["nothing to review", "Add the mean", "--base"])
    repo.refused("codex-review", "code", "x", "--base", "--output=x", says="no commit named")
    repo.refused("codex-review", "code", "x", "--path", "../x", says="not inside this repository")
    assert f"base {repo.git('rev-parse', 'HEAD~1')[:12]}" in repo.approve_code("--base", "HEAD~1").out


def test_an_untracked_description_is_left_out_only_while_it_is_what_was_sent(cycle):
    cycle.model.play(approve())
    cycle.review("code", "--description-file", cycle.write("notes.md", "Added mean")).ok()
    assert listed(cycle) == {"modified: app.py"}
    cycle.review("check").ok()
    cycle.write("notes.md", "import os")
    assert "added: notes.md" in cycle.review("check").out


def test_a_new_cycle_does_not_hide_code_that_was_sent_back_and_then_committed(cycle):
    cycle.code(send_back(finding()))
    cycle.commit()
    cycle.init("Try again")
    cycle.init("And again")
    cycle.approve_code()
    assert listed(cycle) == {"modified: app.py"}
