import json
import shutil
from pathlib import Path

from testbed.replies import approve, finding, http_error, send_back
from tests.project import as_claude

DEFAULTS = {
    "session_id": "",
    "phase": "",
    "iteration": 0,
    "max_iterations": 5,
    "reviews_completed": 0,
    "last_review_status": "",
    "last_review_timestamp": "",
    "task_description": "",
}


def test_with_no_state_reading_gives_the_defaults_and_creates_nothing(repo):
    before = repo.contents()
    assert repo.state("show").json == DEFAULTS
    assert [repo.state("get", name).out for name in ("phase", "iteration", "verdict")] == ["\n", "0\n", "\n"]
    for args in (["state", "reset"], ["state", "reset", "--full"], ["stop"], ["status"], ["history"]):
        repo.review(*args).ok()
    assert repo.contents() == before


def test_dir_prints_an_absolute_path_that_then_exists_and_survives_init(repo):
    directory = Path(repo.state("dir").out.strip())
    assert directory == repo.store / "main"
    (directory / "mine.md").write_text("Task")
    repo.init("--description-file", directory / "mine.md")
    assert (directory / "mine.md").exists()
    assert (repo.fields("phase"), repo.archives()) == ("initialized", [])


def test_set_takes_each_field_and_starts_from_the_defaults(repo):
    values = {name: 3 if isinstance(value, int) else f"значение {name}" for name, value in DEFAULTS.items()}
    repo.state("set", "session_id", "sess_abc").ok()
    assert repo.state("show").json == DEFAULTS | {"session_id": "sess_abc"}
    for name, value in values.items():
        repo.state("set", name, str(value)).ok()
    assert json.loads((repo.dir / "state.json").read_bytes()) == values
    lines = (repo.dir / "STATUS.md").read_text().splitlines()
    assert {"- Task: значение task_description", "- Branch: main", "- Iteration: 3/3"} <= set(lines)
    assert {"- Phase: значение phase", "- Last status: значение last_review_status"} <= set(lines)


def test_bad_fields_and_values_are_refused(repo):
    for args, says in (
        (["set", "verdict", "APPROVED"], "Only a review"),
        (["set", "closed", "x"], "no field"),
        (["get", "nope"], "no field"),
        *((["set", "iteration", value], "whole number") for value in ("-1", "1.5", "", "٣")),
        (["set", "phase", 'a"b'], "double quote"),
        (["set", "phase", "a\\b"], "backslash"),
        (["set", "phase", "a\nb"], "control character"),
    ):
        repo.refused("codex-state", *args, says=says)


def test_get_verdict_prints_only_one_of_the_two_words(repo):
    repo.state("dir").ok()
    words = {" APPROVED\r\n": "APPROVED", "CHANGES_REQUESTED": "CHANGES_REQUESTED", "NOT APPROVED": "", "approved": ""}
    for content, printed in words.items():
        (repo.dir / "verdict.txt").write_text(content)
        assert repo.state("get", "verdict").out == printed + "\n"


def test_reset_keeps_the_label_session_findings_base_and_approved_plan(cycle):
    cycle.plan(approve())
    cycle.code(send_back(finding()))
    before = cycle.record()
    cycle.state("reset").ok()
    after = cycle.record()
    assert (after["iteration"], after["reviews_completed"], cycle.state("get", "verdict").out) == (0, 0, "\n")
    for kept in ("task_description", "session_id", "findings", "scope", "approved_plan"):
        assert after[kept] == before[kept]
        assert after[kept]


def test_a_full_reset_archives_the_cycle_and_leaves_no_state(cycle):
    cycle.state("reset", "--full").ok()
    assert cycle.state("show").json == DEFAULTS
    assert not cycle.dir.exists()
    assert (cycle.archives()[0] / "cycle.json").exists()


def test_move_brings_an_open_cycle_to_this_branch(cycle):
    cycle.plan(approve(), env=as_claude())
    cycle.git("switch", "-c", "feat/mean")
    cycle.state("move", "main").ok()
    assert not (cycle.store / "main").exists()
    assert "- Branch: feat/mean" in (cycle.dir / "STATUS.md").read_text()
    assert {"plan.md", "current_session.txt", "verdict.txt"} <= {path.name for path in cycle.dir.iterdir()}
    cycle.approve_code()


def test_move_refuses_to_lose_a_cycle_or_to_leave_the_store(cycle):
    cycle.git("switch", "-c", "other")
    for branch in ("nope", "../..", "archive", ""):
        cycle.refused("codex-state", "move", branch, says=["no open cycle", "main"])
    cycle.state("set", "phase", "plan").ok()
    cycle.refused("codex-state", "move", "main", says="open cycle of its own")


def test_a_directory_of_the_shell_plugin_is_taken_over_without_its_approvals(cycle):
    session = cycle.fields("session_id")
    shutil.rmtree(cycle.store)
    state = {"session_id": session, "phase": "plan", "iteration": 2, "max_iterations": 4, "task_description": "Old"}
    for name, content in {
        "state.json": json.dumps(state | {"last_review_status": "APPROVED", "last_review_timestamp": "2026-01-01"}),
        "verdict.txt": "APPROVED\n",
        "verdict.phase": "plan\n",
        "codex-plan-3.log": "an old log",
    }.items():
        cycle.write(f".codex-review/main/{name}", content)
    assert cycle.state("get", "reviews_completed").out == "2\n"
    assert "does not say which plan" in cycle.gate()
    assert cycle.review("check").code == 1
    done = cycle.plan(approve())
    assert "Iteration: 3/4" in done.out
    assert "Continuing task: Old" in done.err
    assert (cycle.dir / "codex-plan-3.log").read_text() == "an old log"
    assert cycle.gate() is None


def test_a_newer_format_is_refused_and_left_alone(cycle):
    assert cycle.record()["format"] == 3
    (cycle.dir / "cycle.json").write_text('{"format": 4, "rounds": "another shape"}')
    for args in (["code", "x"], ["init", "x"], ["state", "show"], ["state", "reset", "--full"], ["stop"]):
        cycle.refused("codex-review", *args, says=["format 4", "Upgrade"])


def test_the_shell_plugins_last_note_and_plan_reach_the_reviewer_on_the_right_branch(cycle):
    state = {"session_id": cycle.fields("session_id"), "phase": "code", "iteration": 2}
    old = {"state.json": json.dumps(state), "notes/code-review-2.md": "It leaks", "plan.md": "The old plan"}
    for name, content in (old | {"STATUS.md": "- Branch: feat/a\r\n"}).items():
        cycle.write(f".codex-review/feat-a/{name}", content)
    cycle.git("switch", "-c", "feat-a")
    assert cycle.state("get", "phase").out == "\n"
    cycle.git("switch", "-c", "feat/a")
    cycle.code(send_back(finding())).ok()
    assert all(text in cycle.model.prompt for text in ("It leaks", str(cycle.dir / "plan.md")))
    cycle.plan(approve())
    assert (cycle.dir / "plan.earlier.md").read_text() == "The old plan"


def test_a_plan_that_is_kept_in_the_cycles_directory_is_never_reverted(cycle):
    own = cycle.dir / "plan.md"
    for text, reply in (("First", approve()), ("Second", http_error(500))):
        own.write_text(text)
        cycle.model.play(reply)
        cycle.review("plan", "--plan-file", own)
    cycle.state("set", "phase", "plan").ok()
    assert own.read_text() == "Second"
