import json

import pytest

from testbed.replies import approve, finding, http_error, send_back
from tests.project import CHANGED, PLAN
from tests.team.steps import DIVISION, division, listed


def test_once_needs_no_init_makes_one_request_and_approves_nothing(repo):
    repo.refused("codex-review", "once", says="nothing to review")
    repo.write("app.py", CHANGED)
    repo.model.play(approve())
    assert repo.review("once", "the empty list").ok().status == "APPROVED"
    assert len(repo.model.requests) == 1
    assert all(text in repo.model.prompt for text in ("the empty list", "+def mean"))
    assert not repo.dir.exists()
    assert (repo.review("check").code, repo.gate()) == (1, None)


@pytest.mark.slow
def test_once_leaves_the_branchs_cycle_gate_and_session_alone(cycle):
    cycle.plan(approve())
    cycle.configure(f"CODEX_SESSION_ID={cycle.fields('session_id')}")
    before = cycle.contents(cycle.dir)
    cycle.model.play(http_error(400), send_back(finding()))
    assert [cycle.review("once").status for _ in range(2)] == ["ERROR", "CHANGES_REQUESTED"]
    assert cycle.contents(cycle.dir) == before
    assert cycle.model.requests[-1]["prompt_cache_key"] != cycle.fields("session_id")
    assert cycle.gate() is None


@pytest.mark.slow
def test_once_reviews_a_commit_a_range_or_a_plan(repo):
    for name in ("first.py", "second.py"):
        repo.write(name, f"text of {name}\n")
        repo.commit()
    repo.write("dirty.py", "text of dirty.py\n")
    repo.plan_file.write_text(PLAN)
    repo.model.play(then=approve())
    for args, shown in (
        (["--commit", "HEAD~1"], ["text of first"]),
        (["--base", "HEAD~1"], ["text of second", "text of dirty"]),
        (["--plan-file", repo.plan_file], [PLAN]),
    ):
        repo.review("once", *args).ok()
        texts = ["text of first", "text of second", "text of dirty", PLAN]
        assert [text for text in texts if text in repo.model.prompt] == shown
    repo.refused("codex-review", "once", "--base", "HEAD", "--commit", "HEAD", says="more than one")


def test_the_last_commit_of_a_shallow_clone_is_not_taken_for_a_first_commit(repo):
    repo.commit()
    repo.git("clone", "--depth", "1", repo.repo.as_uri(), "../shallow")
    assert "--deepen" in repo.review("once", "--commit", "HEAD", cwd=repo.root / "shallow").out


@pytest.mark.slow
def test_fail_on_gives_ci_an_exit_code_of_its_own(repo):
    repo.write("app.py", CHANGED)
    repo.model.play(then=send_back(finding(severity="important"), finding("Old", pre_existing=True)))
    assert [repo.review("once", "--fail-on", level).code for level in ("critical", "important", "minor")] == [0, 4, 4]
    repo.model.play(http_error(401))
    assert repo.review("once", "--fail-on", "minor").code == 1


def their_branch(repo):
    repo.git("switch", "-c", "theirs")
    repo.write("app.py", CHANGED)
    repo.commit("Their work")
    repo.git("update-ref", "refs/remotes/origin/theirs", "HEAD")
    repo.git("switch", "main")


def test_a_teammates_branch_is_reviewed_with_nothing_from_the_checkout(repo):
    their_branch(repo)
    repo.git("switch", "-c", "mine")
    repo.write("committed.py", "only here\n")
    repo.commit("Made only here")
    for name in ("app.py", "REVIEW.md", "AGENTS.md", "untracked.py"):
        repo.write(name, "only here\n")
    repo.write(".gitattributes", "app.py linguist-generated -diff\n")
    before = repo.git("status", "--porcelain", "--branch")
    proof = "grep -r 'only here' . ; grep -c mean app.py; ! grep -q mean app.py"
    repo.model.play(send_back(division(proof=proof), finding("Elsewhere", file="untracked.py", line=1)))
    first, second = repo.review("once", "--head", "origin/theirs", "--json").ok().json["blocking"]
    assert all(part in repo.model.prompt for part in ("+def mean", "Their work"))
    assert [part for part in ("only here\\n", "committed.py") if part in json.dumps(repo.model.requests)] == []
    assert (first["place"], first["ran"]["output"].strip(), second["place"]) == ("confirmed", "1", "not found")
    assert repo.git("status", "--porcelain", "--branch") == before
    assert {each["branch"] for each in listed(repo)} == {"origin/theirs"}
    repo.refused("codex-review", "once", "--head", "nope", says="no commit named")


def test_once_the_branch_has_moved_the_earlier_findings_get_rulings(repo):
    their_branch(repo)
    repo.model.play(send_back(division(), finding("No tests")))
    repo.review("once", "--head", "origin/theirs").ok()
    repo.git("switch", "theirs")
    repo.write("app.py", CHANGED.replace(DIVISION, f"{DIVISION} if prices else 0"))
    repo.git("commit", "--amend", "-am", "Their fix")
    repo.git("update-ref", "refs/remotes/origin/theirs", "HEAD")
    repo.git("switch", "main")
    repo.model.play(send_back(F1="fixed", F2="open"))
    done = repo.review("once", "--head", "remotes/origin/theirs").ok()
    assert "Each needs a ruling" in repo.model.prompt
    assert ("Fixed: F1" in done.out, "F2" in done.section("Blocking")) == (True, True)
    assert [each["title"] for each in listed(repo)] == ["No tests"]


@pytest.mark.slow
def test_a_single_review_neither_adds_a_blocker_nor_moves_or_closes_one(cycle):
    cycle.approve_code()
    cycle.model.play(send_back(division()))
    cycle.review("once").ok()
    cycle.review("check").ok()
    cycle.git("switch", "-c", "rejected")
    cycle.init("A second opinion")
    cycle.code(send_back(division()))
    cycle.review("stop").ok()
    cycle.commit()
    before = cycle.review("check", "rejected", "--json").json["blockers"]
    assert before
    cycle.git("switch", "-c", "other", "main")
    cycle.write("app.py", CHANGED + "\n\nLIMIT = 3\n")
    cycle.model.play(send_back(division()))
    cycle.review("once").ok()
    cycle.write("app.py", CHANGED + "\n\nLIMIT = 4\n")
    cycle.model.play(then=approve())
    assert cycle.review("once").ok().status == "APPROVED"
    assert cycle.review("check", "rejected", "--json").json["blockers"] == before
