"""What the release at 2c44762 wrote still opens, goes on and passes."""

import json
import re

import pytest

from testbed.replies import Reply, approve, send_back
from tests.project import CHANGED
from tests.stored.comparing import covered, each, known_part, prints_as_before, survives_each_kill
from tests.stored.restore import names, restore

NAMES = names("format1")
APPROVED = [
    "approved_committed",
    "approved_fixed_elsewhere",
    "approved_on_trunk",
    "approved_two_tasks",
    "approved_uncommitted",
    "approved_with_env_and_description",
    "archives",
    "waiver",
]


@each([name for name in NAMES if name != "approved_path"], quick=["open_blockers", "archives"])
def test_it_opens_whole_and_reading_writes_nothing(empty, name):
    printed = restore(empty, name)
    before = empty.contents()
    if name == "stopped":  # A blocker now outlives its cycle.
        (blocker,) = empty.review("status", "--json").json["blocking"]
        assert blocker["title"] == printed["report --format json"]["findings"][0]["title"]
        del printed["status --json"]["blocking"]
    for command in printed:
        if command.startswith("check") and not printed[command]["covered"]:
            assert not covered(empty, *command.split()[1:-1])
        else:
            prints_as_before(empty, printed, command)
    assert empty.contents() == before


@pytest.mark.stress
@pytest.mark.parametrize("name", NAMES)
def test_every_other_view_opens(empty, name):
    task = restore(empty, name)["report --format json"]["task"]
    before = empty.contents()
    for form in ("md", "html"):
        assert task in empty.review("report", "--format", form).ok().out
    assert empty.review("report", "--format", "sarif").ok().json["runs"]
    for command in ("status", "status --all", "history", "check", "wait", "state show"):
        assert "Traceback" not in empty.review(*command.split()).text
    assert empty.contents() == before


@each(APPROVED, quick=["approved_two_tasks", "approved_fixed_elsewhere"])
def test_an_approval_outlives_the_migration_a_commit_and_git_clean(empty, name):
    restore(empty, name)
    assert covered(empty)
    empty.state("reset", "--full").ok()
    assert covered(empty)
    empty.git("add", "--all", "--", ":!.env")
    empty.git("commit", "--quiet", "--allow-empty", "-m", "The approved work")
    empty.git("clean", "-fdx")
    assert covered(empty, "HEAD")
    empty.write("app.py", CHANGED + "unreviewed = True\n")
    assert not covered(empty)


def test_an_approval_of_some_paths_covers_those_and_no_others(empty):
    restore(empty, "approved_path")
    assert empty.review("check", "--json").json["differences"] == ["modified: README.md"]
    empty.git("commit", "--quiet", "-m", "Add a mean", "app.py")
    assert covered(empty, "HEAD")


@each(["open_blockers", "stopped", "approved_then_sent_back", "failed_round"], quick=["stopped"])
def test_a_blocker_outlives_the_migration_and_git_clean(empty, name):
    restore(empty, name)
    empty.init("Another task")
    empty.commit()
    empty.git("clean", "-fdx")
    assert "divides by zero" in empty.review("check").out


def test_two_tasks_outlive_the_upgrade_a_rebase_and_gc(empty):
    restore(empty, "committed_before_review")
    empty.git("switch", "--quiet", "main")
    empty.write("list.txt", (empty.repo / "list.txt").read_text().replace("line 1\n", "theirs\n"))
    empty.git("update-ref", "refs/remotes/origin/main", empty.commit())
    empty.git("rebase", "--quiet", "main", "list")
    empty.run("sh", "-c", "git reflog expire --expire=now --all && git gc -q --prune=now").ok()
    assert [each["task"] for each in empty.review("check", "--json").ok().json["approvals"]] == ["First", "Second"]


def adopt_a_session_of_codex(project):
    """Codex's own files are not in a recording. The release's sessions had Codex's base instructions, as this has."""
    project.model.play(Reply(text="Ready."))
    started = project.run("codex", "exec", "--json", "You are the reviewer of the mean.").ok()
    session, recorded = json.loads(started.out.partition("\n")[0])["thread_id"], project.fields("session_id")
    for path in project.dir.glob("*.json"):
        path.write_text(path.read_text().replace(recorded, session))
    return session


def test_an_open_cycle_goes_on_with_its_findings_and_counters(empty):
    before = restore(empty, "open_blockers")["report --format json"]
    adopt_a_session_of_codex(empty)
    empty.write("app.py", CHANGED.replace("/ len(prices)", "// (len(prices) or 1)"))
    done = empty.code(approve(F1="fixed", F2="fixed"), args=["--json"]).json
    assert (done["status"], done["iteration"]) == ("APPROVED", 3)
    assert re.findall(r"(?m)^- (F\d)", empty.model.prompt) == ["F1", "F2", "F4", "F5", "F3"]
    assert "Cents are still lost." in empty.model.prompt
    assert json.dumps(empty.model.requests[-1]).count("Review by difference") == 1
    after = empty.review("report", "--format", "json").json
    assert known_part(after["rounds"][:3], before["rounds"]) == before["rounds"]
    assert covered(empty)


def test_an_approved_plan_passes_the_gate_and_reaches_a_rebuilt_session(empty):
    restore(empty, "approved_plan")
    assert empty.gate("# What\nAdd mean() to app.py. An empty list gives 0.\n") is None
    assert empty.gate("# What\nSomething else.\n")
    empty.write("app.py", CHANGED)
    empty.approve_code()
    assert "An empty list gives 0." in empty.model.prompt


@pytest.mark.stress
@pytest.mark.parametrize(("name", "iteration"), [("deep_round", 2), ("failed_round", 2)])
def test_other_open_cycles_go_on(empty, name, iteration):
    restore(empty, name)
    done = empty.code(send_back(F1="open"), args=["--json"]).json
    assert (done["iteration"], [found["id"] for found in done["blocking"]]) == (iteration, ["F1"])


@each(["approved_two_tasks", "approved_uncommitted", "archives", "open_blockers", "waiver"], quick=[])
@pytest.mark.parametrize("command", ["state set max_iterations 5", "state reset", "state reset --full"])
def test_a_migration_that_is_killed_at_any_write_loses_nothing(empty, name, command):
    survives_each_kill(empty, restore(empty, name), command)


@pytest.mark.slow
def test_a_waiver_survives_each_kill_of_its_migration(empty):
    survives_each_kill(empty, restore(empty, "waiver"), "state set max_iterations 5")
