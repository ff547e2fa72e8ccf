"""What a first round shows."""

import random

import pytest

from codex_review.errors import ReviewError
from codex_review.prompts.prompt import WORK_BYTES
from tests.project import APP, CHANGED

LARGE = "".join(f"value_{number} = {number}\n" for number in range(70_000))


def test_a_small_edit_is_shown_whatever_the_files_encoding_size_or_attributes(repo, rounds):
    def write(last):
        repo.write("wide.ps1", f"# цена\r\n{last}\r\n".encode("utf-16"))
        repo.write("nul.js", f"'\0'\n{last}\n")
        repo.write("latin.py", f"# café\n{last}\n".encode("latin-1"))
        repo.write("large.py", f"{LARGE}{last}\n")
        repo.write("hidden.py", f"{last}\n")

    repo.write(".gitattributes", "hidden.py binary\n")
    write("before")
    repo.commit()
    write("after")
    uncommitted = rounds.show()
    repo.commit()
    for shown in (uncommitted, rounds.show("HEAD~1")):
        assert (shown.reviewed.added, shown.reviewed.removed, shown.listed_only) == (5, 5, [])
        assert (shown.text.count("\n+after"), len(shown.text) < 2000) == (5, True)
        assert all(line in shown.text for line in (" # цена", " '\\x00'", " # caf\\xe9"))
        assert shown.reviewed.undecodable.first == ["latin.py"]
        assert shown.reviewed.tree == repo.git("rev-parse", "HEAD^{tree}")
        assert shown.work.source("wide.ps1").text == "# цена\r\nafter\r\n"


def test_working_tree_encoding_makes_text_readable(repo, rounds):
    repo.write("price.py", "# 价格\n".encode("gbk"))
    assert rounds.show().reviewed.undecodable.first == ["price.py"]
    repo.write(".gitattributes", "price.py working-tree-encoding=GBK\n")
    shown = rounds.show()
    assert ("+# 价格" in shown.text, shown.reviewed.undecodable.total) == (True, 0)


def test_a_change_of_encoding_alone_is_named(repo, rounds):
    repo.write("app.py", APP.encode("utf-16"))
    assert rounds.show().rows == {"modified: app.py [its text is the same: only its encoding or storage differs]"}


def test_only_the_base_can_declare_a_file_generated(repo, rounds):
    repo.write("api/.gitattributes", "made.py linguist-generated\n")
    repo.commit()
    repo.write(".gitattributes", "* linguist-generated\n")
    for name in ("api/v1/made.py", "mine.py"):
        repo.write(name, f"text of {name}\n")
    repo.commit()
    shown = rounds.show("HEAD~1")
    assert shown.listed_only == ["api/v1/made.py (generated)"]
    assert ("+text of mine.py" in shown.text, "text of api" in shown.text) == (True, False)


def test_source_that_replaces_a_binary_or_is_replaced_by_one_is_shown(repo, rounds):
    noise = random.Random(1).randbytes(2_000_000)
    repo.write("tool", noise)
    repo.write("run", "old script\n")
    repo.commit()
    repo.write("tool", "new script\n")
    repo.write("run", noise[::-1])
    shown = rounds.show()
    assert ("+new script" in shown.text, "-old script" in shown.text) == (True, True)
    assert shown.listed_only == ["run (binary)"]
    assert "modified: run [listed only: binary; the diff shows its earlier text as removed]" in shown.rows
    assert len(rounds.stored()) < 10_000


def test_text_in_lfs_is_shown_and_the_users_lfs_store_is_untouched(repo, rounds):
    repo.git("lfs", "install", "--local")
    repo.git("lfs", "track", "*.sql", "*.dat")
    repo.write("small.sql", "select 1;\n")
    repo.write("large.sql", LARGE)
    repo.commit()
    repo.write("small.sql", "select 2;\n")
    repo.write("large.sql", LARGE + "drop table users;\n")
    repo.write("model.dat", bytes(100))
    before = repo.contents(repo.repo / ".git")
    uncommitted = rounds.show()
    assert repo.contents(repo.repo / ".git") == before
    repo.commit()
    for shown in (uncommitted, rounds.show("HEAD~1")):
        assert "-select 1;\n+select 2;" in shown.text
        assert ("+drop table users;" in shown.text, shown.reviewed.added) == (True, 2)
        assert shown.listed_only == ["model.dat (binary)"]
        assert shown.reviewed.tree == repo.git("rev-parse", "HEAD^{tree}")
    (repo.repo / ".git/lfs").rename(repo.root / "elsewhere")
    repo.write("small.sql", repo.git("show", "HEAD:small.sql") + "\n")
    with pytest.raises(ReviewError, match="git lfs fetch"):
        rounds.show("HEAD~1")


def test_a_submodule_shows_its_commits_and_their_diff(repo, rounds):
    repo.git("clone", ".", "../library")
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "../library", "lib")
    repo.commit()
    repo.write("lib/app.py", CHANGED)
    repo.write("lib/.env", "PASSWORD=hunter2hunter2\n")
    repo.commit("Add the mean", cwd=repo.repo / "lib")
    shown = rounds.show()
    assert all(text in shown.text for text in (" Add the mean\n", "+++ b/lib/app.py", "+def mean(prices):"))
    assert ("hunter2" in shown.text, shown.listed_only) == (False, ["lib/.env (may hold secrets)"])

    repo.write("lib/large.py", LARGE)
    repo.commit("Add a table", cwd=repo.repo / "lib")
    shown = rounds.show()
    assert (" Add a table\n" in shown.text, shown.listed_only) == (True, ["lib (submodule: commits shown, diff not)"])

    repo.commit()
    repo.git("submodule", "deinit", "lib")
    assert " Add a table\n" in rounds.show("HEAD~1").text
    (repo.repo / ".git/modules").rename(repo.root / "elsewhere")
    assert rounds.show("HEAD~1").listed_only == ["lib (submodule whose commits are not here)"]


def test_a_large_change_goes_in_parts_with_every_line(repo, rounds):
    repo.write("a_data.csv", "1,2\n" * 1000)
    repo.write("table.py", LARGE)
    shown = rounds.show()
    assert shown.reviewed.parts == len(shown.parts) == 6
    assert all(len(part.encode()) <= WORK_BYTES for part in shown.parts)
    assert shown.text.count("\n+value_") == 70_000
    assert shown.text.index("+value_69999") < shown.text.index("+1,2")
    assert "(table.py goes on)\n@@ line " in shown.parts[1]
    repo.git("stash", "--include-untracked")
    repo.git("apply", rounds.directory / "code-1.diff")
    assert (repo.repo / "table.py").read_text() == LARGE


@pytest.mark.parametrize("copies", [3, 12])
def test_a_change_over_the_limit_is_refused_before_anything_is_saved(repo, rounds, copies):
    repo.write("dump/rows.sql", LARGE * copies)
    with pytest.raises(ReviewError, match=r"at most 3 MB\. Most is in: dump/rows\.sql .*--path"):
        rounds.show()
    assert rounds.stored() == b""


def test_commit_messages_are_shown_once_and_bounded(repo, rounds):
    repo.write("app.py", CHANGED)
    repo.commit("Add the mean\n\nReports need it. " + "Long. " * 5000)
    first = rounds.show("HEAD~1")
    assert ("Add the mean\n\nReports need it." in first.text, "Start" in first.text) == (True, False)
    assert len(first.text) < 3000
    repo.write("app.py", CHANGED + "# more\n")
    repo.commit("Say more")
    second = rounds.show("HEAD~2", after=first)
    assert ("Say more" in second.text, "Reports need it" in second.text) == (True, False)


def test_a_finding_can_quote_only_reviewed_text(repo, rounds):
    repo.write(".gitignore", "local.py\n")
    repo.write("old/.env", "A=b\n")
    repo.commit()
    for name in ("local.py", "new.py", ".env"):
        repo.write(name, "text\n")
    source = rounds.show().work.source
    assert (source("new.py").text, source("new.py").blob) == ("text\n", repo.git("hash-object", "new.py"))
    assert source("app.py").text == APP
    assert [source(name).text for name in ("local.py", ".env", "old/.env", "old")] == [None] * 4
    assert [source(name) for name in ("none.py", "../home/.gitconfig", "/etc/passwd", "a\0b", "*.py")] == [None] * 5
