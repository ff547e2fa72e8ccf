"""What the release at 3908106 wrote still opens, goes on and passes."""

import shutil

import pytest

from testbed.replies import approve
from tests.stored.comparing import covered, each, prints_as_before, survives_each_kill
from tests.stored.restore import names, restore

NAMES = names("format2")


def restored(project, name):
    return restore(project, name, "format2")


@each(NAMES, quick=["shared_after_rebase", "carried_and_decided"])
def test_it_opens_whole_before_and_after_its_first_write(empty, name):
    printed = restored(empty, name)
    before = empty.contents()
    for command in printed:
        prints_as_before(empty, printed, command)
    assert empty.contents() == before
    empty.init("Another task")
    empty.git("clean", "-fdx")
    now, then = empty.review("check", "--json").json, printed["check --json"]
    assert now["covered"] == then["covered"]
    for part, key in (("approvals", "task"), ("blockers", "key")):
        assert [item[key] for item in now[part]] == [item[key] for item in then[part]]


def test_a_note_counts_in_another_clone_and_can_be_built_on(empty):
    restored(empty, "shared_after_rebase")
    shutil.rmtree(empty.repo / ".git/codex-review")
    empty.git("clean", "-fdx")
    assert not covered(empty)
    said = empty.review("check", "--shared").ok().out
    assert all(part in said for part in ("Add a mean", "The list is never empty", "Only prose", "older base"))
    empty.write("more.py", "more = 1\n")
    empty.review("accept", "--reason", "More").ok()
    empty.commit()
    empty.review("share").ok()
    shutil.rmtree(empty.repo / ".git/codex-review")
    assert "The list is never empty" in empty.review("check", "--shared").ok().out


def test_a_carried_blocker_is_ruled_on_and_a_waiver_is_taken_back(empty):
    restored(empty, "carried_and_decided")
    assert empty.code(approve(F2="fixed")).status == "APPROVED"
    assert "Cents only" in empty.review("check").ok().out
    (waived,) = empty.review("findings", "--waived", "--json").json["findings"]
    empty.review("waive", waived["id"], "--undo").ok()
    assert "Not rounded" in empty.review("check").out
    assert not covered(empty)


def test_a_fixed_finding_comes_back_without_its_fix(empty):
    restored(empty, "approved_fixed_elsewhere")
    empty.git("checkout", "README.md")
    empty.review("accept", "--reason", "Mine").ok()
    empty.refused("codex-review", "check", says="open blocker")


@each(["shared_after_rebase", "carried_and_decided"], quick=[])
@pytest.mark.parametrize("command", ["state set max_iterations 5", "state reset --full"])
def test_a_migration_that_is_killed_at_any_write_loses_nothing(empty, name, command):
    survives_each_kill(empty, restored(empty, name), command)
