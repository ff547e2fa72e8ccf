from testbed.replies import approve, finding, http_error, send_back
from tests.project import CHANGED, PLAN


def test_once_needs_no_init_makes_one_request_and_approves_nothing(repo):
    repo.refused("codex-review", "once", says="nothing to review")
    repo.write("app.py", CHANGED)
    repo.model.play(approve())
    assert repo.review("once", "the empty list").ok().status == "APPROVED"
    assert len(repo.model.requests) == 1
    assert all(text in repo.model.prompt for text in ("You are the reviewer", "the empty list", "+def mean"))
    assert not repo.dir.exists()
    assert (repo.review("check").code, repo.gate()) == (1, None)


def test_once_leaves_the_branchs_cycle_gate_and_session_alone(cycle):
    cycle.plan(approve())
    cycle.configure(f"CODEX_SESSION_ID={cycle.fields('session_id')}")
    before = cycle.contents(cycle.dir)
    cycle.model.play(http_error(400), send_back(finding()))
    assert [cycle.review("once").status for _ in range(2)] == ["ERROR", "CHANGES_REQUESTED"]
    assert cycle.contents(cycle.dir) == before
    assert cycle.model.requests[-1]["prompt_cache_key"] != cycle.fields("session_id")
    assert cycle.gate() is None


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


def test_fail_on_gives_ci_an_exit_code_of_its_own(repo):
    repo.write("app.py", CHANGED)
    repo.model.play(then=send_back(finding(severity="important"), finding("Old", pre_existing=True)))
    assert [repo.review("once", "--fail-on", level).code for level in ("critical", "important", "minor")] == [0, 4, 4]
    repo.model.play(http_error(401))
    assert repo.review("once", "--fail-on", "minor").code == 1
