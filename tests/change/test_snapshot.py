"""A snapshot is what `git add --all` would record."""

import pytest

from tests.project import APP, CHANGED


def paths(changes):
    return [change.path for change in changes]


def assert_it_is_what_git_commits(repo, rounds):
    tree = rounds.snapshot().tree(rounds.objects())
    repo.commit()
    assert tree == repo.git("rev-parse", "HEAD^{tree}")


@pytest.mark.parametrize("flag", ["--skip-worktree", "--assume-unchanged"])
def test_local_edits_that_git_overlooks_are_not_content(repo, rounds, flag):
    repo.git("update-index", flag, "app.py")
    repo.write("app.py", "local password\n")
    repo.write("new.py", APP)
    assert paths(rounds.snapshot().changes) == ["new.py"]
    assert rounds.show().work.source("app.py").text == APP
    assert_it_is_what_git_commits(repo, rounds)


@pytest.mark.parametrize(("ignore_case", "recorded"), [("true", "Src/Api/v2/new.py"), ("false", "src/api/v2/new.py")])
def test_a_new_file_takes_the_indexs_spelling_of_its_folder_on_a_case_blind_disk(repo, rounds, ignore_case, recorded):
    repo.write("Src/Api/old.py", APP)
    repo.commit()
    repo.git("config", "core.ignoreCase", ignore_case)
    repo.write("src/api/v2/new.py", CHANGED)
    assert paths(rounds.snapshot().changes) == [recorded]
    assert "+def mean" in rounds.show().text
    assert_it_is_what_git_commits(repo, rounds)


def test_a_large_file_goes_through_gits_filters(repo, rounds):
    repo.write("kept.txt", "old\r\n" * 300_000)
    repo.commit()
    repo.git("config", "core.autocrlf", "true")
    repo.write("kept.txt", "old\r\n" * 300_000 + "more\r\n")
    repo.write("converted.txt", "a longer line\r\n" * 80_000)
    assert rounds.show().reviewed.added == 80_001
    assert_it_is_what_git_commits(repo, rounds)


def test_new_secret_files_are_no_work_whether_staged_or_not(repo, rounds):
    repo.write(".env", "A=1\n")
    repo.write("identity", "AGE-SECRET-KEY-1" + "Q7" * 29 + "\n")
    repo.git("add", "identity")
    snapshot = rounds.snapshot()
    assert (paths(snapshot.changes), snapshot.work, snapshot.untracked) == ([".env", "identity"], [], {".env"})
    assert snapshot.tree(rounds.objects()) == snapshot.base


def test_a_secret_file_that_is_taken_out_of_git_is_deleted_though_it_stays_on_disk(repo, rounds):
    repo.write(".env", "A=1\n")
    start = repo.commit()
    repo.git("rm", "--cached", ".env")
    before = rounds.snapshot(start)
    repo.git("commit", "-m", "Untrack it")
    assert [change.kind for change in before.work] == ["deleted"]
    assert before.digest() == rounds.snapshot(start).digest()


def test_crlf_with_autocrlf_shows_only_the_real_change(repo, rounds):
    repo.git("config", "core.autocrlf", "true")
    repo.write("app.py", CHANGED.replace("\n", "\r\n"))
    reviewed = rounds.show().reviewed
    assert (reviewed.added, reviewed.removed) == (4, 0)
    assert_it_is_what_git_commits(repo, rounds)


def test_a_sparse_checkout_does_not_look_like_deletions(repo, rounds):
    for name in ("here/a.py", "away/b.py"):
        repo.write(name, APP)
    repo.commit()
    repo.git("sparse-checkout", "set", "--sparse-index", "here")
    repo.write("here/a.py", CHANGED)
    assert rounds.show().rows == {"modified: here/a.py"}
    assert_it_is_what_git_commits(repo, rounds)


def test_an_unfinished_merge_is_taken_as_it_stands_on_disk(repo, rounds):
    for switch, text in ((["-c", "side"], "side\n"), (["main"], "main\n")):
        repo.git("switch", *switch)
        repo.write("app.py", text)
        repo.commit()
    assert repo.run("git", "merge", "side").code == 1
    assert "+<<<<<<< HEAD\n main\n" in rounds.show().text
