"""A session is sent only what it has not seen."""

import json

import pytest

from tests.project import APP

LINES = "".join(f"line {number}\n" for number in range(40))


def test_only_the_fix_is_sent(repo, rounds):
    for name in ("kept.py", "dropped.py"):
        repo.write(name, f"text of {name}\n")
    repo.write("fixed.py", LINES.encode("utf-16"))
    first = rounds.show()
    repo.write("fixed.py", f"{LINES}the fix\n".encode("utf-16"))
    (repo.repo / "dropped.py").unlink()
    second = rounds.show(after=first)
    assert second.rows == {"added: fixed.py", "as before: kept.py"}
    assert ("+the fix" in second.text, "line 1\n" in second.text, "text of" in second.text) == (True, False, False)
    assert "whole change again" not in second.text
    assert "no longer part of the change: dropped.py" in second.text
    assert second.presentation.unchanged == {"kept.py"}
    assert "There is no new diff" in rounds.show(after=second).text


def test_approved_work_that_became_the_base_is_neither_sent_again_nor_called_dropped(repo, rounds):
    repo.write("one.py", LINES)
    repo.write("two.py", LINES[::-1])
    approved = rounds.show()
    repo.write("one.py", LINES + "more\n")
    second = rounds.show(after=approved, approved=approved)
    assert (second.reviewed.added, "+more" in second.text, "two.py" in second.text) == (1, True, False)


@pytest.mark.parametrize("how", ["explored", "unread", "listed"])
def test_what_format_1_did_not_show_is_shown_now(repo, rounds, how):
    repo.write("new.py", LINES)
    first = rounds.show()
    seen = {"new.py": [None, ["100644", repo.git("hash-object", "new.py")], how]}
    (rounds.directory / "code-1.files.json").write_text(json.dumps(seen))
    assert "+line 39" in rounds.show(after=first).text


def test_after_a_rebase_what_came_in_is_shown_with_this_changes_files_first(repo, rounds):
    repo.write("shared.py", LINES)
    repo.commit()
    repo.git("switch", "-c", "feature")
    repo.write("shared.py", LINES + "mine\n")
    repo.commit()
    first = rounds.show("main")

    repo.git("switch", "main")
    repo.write("app.py", APP.replace("total", "summed"))
    repo.write("dump.sql", "insert into t values (1);\n" * 200_000)
    repo.write("long.py", LINES * 1000)
    repo.commit("Rename total")
    repo.git("rebase", "main", "feature")
    second = rounds.show("main", after=first)
    assert all(text in second.text for text in (" Rename total", "+def summed", "dump.sql", "The rest: `git diff"))
    assert ("no new diff" in second.text, len(second.text) < 65_000) == (False, True)

    repo.git("switch", "main")
    repo.write("shared.py", "their longer first line\n" + LINES)
    repo.write("a.py", "a\n")
    repo.commit()
    repo.git("rebase", "main", "feature")
    third = rounds.show("main", after=second)
    assert third.text.index("+their longer first line") < third.text.index("\n+a\n")
