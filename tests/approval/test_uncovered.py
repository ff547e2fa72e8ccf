"""`check` fails on whatever no reviewer approved, and its `Next:` works."""

import pytest

from testbed.replies import approve, finding, send_back
from tests.approval.branches import Work
from tests.project import CHANGED


@pytest.mark.parametrize("narrowing", [["--base", "HEAD~1"], ["--path", "second.py"]])
@pytest.mark.slow
def test_what_a_narrow_round_left_out_stays_uncovered(work, narrowing):
    for name in ("first", "second"):
        work.write(f"{name}.py", f"{name} = 1\n")
        work.commit(f"Add {name}")
    assert "says what is left" in work.approve_code(*narrowing).out
    said = work.fails()
    assert ("added: first.py" in said, "Add first" in said, "second" in said) == (True, True, False)
    work.passes("--base", "HEAD~1")
    work.follow_next(said)
    assert work.shown() == {"+first = 1"}
    assert work.passes("HEAD").count("By codex") == 2


def test_next_widens_a_cycle_that_is_still_narrowed(work):
    work.write("first.py", "first = 1\n")
    work.commit()
    work.write("second.py", "second = 1\n")
    work.code(send_back(finding(file="second.py")), args=["--base", "HEAD", "--path", "second.py"]).ok()
    work.follow_next(work.fails(), approve(F1="withdrawn"))
    work.passes()


@pytest.mark.slow
def test_a_commit_of_the_staged_bug_fails_though_the_working_tree_is_approved(work):
    work.edit(5, "bug")
    work.git("add", "--all")
    work.code(send_back(finding(file="long.py", line=6))).ok()
    work.edit(5, "fix")
    work.code(approve(F1="fixed")).ok()
    assert "HEAD is not what was approved" in work.passes()
    assert "Commit" in work.fails("HEAD").rpartition("Next: ")[2]
    work.git("commit", "-m", "Only what was staged")
    work.write("README", "typo\n")
    work.review("accept", "--reason", "A later approval does not make up for it").ok()
    said = work.fails()
    assert "HEAD, which was committed since: long.py" in said
    assert "open blocker: F1" in work.fails("HEAD")
    work.follow_next(said)
    work.passes("HEAD")


def test_accept_covers_the_rest_and_says_that_nobody_reviewed_it(work):
    work.edit(5, "reviewed")
    work.approve_code()
    work.write("README", "typo\n")
    work.refused("codex-review", "accept", "--reason", " ", says="blank")
    assert "README" in work.review("accept", "--reason", "A typo").ok().out
    assert "Accepted without review by the user" in work.passes()
    assert [each["kind"] for each in work.review("check", "--json").json["approvals"]] == ["approved", "accepted"]
    work.refused("codex-review", "accept", "--reason", "Again", says="nothing to accept")
    assert len(work.model.requests) == 1


def test_accept_closes_no_blocker(work):
    work.edit(5, "bug")
    work.code(send_back(finding("Loses data"))).ok()
    work.review("accept", "--reason", "Ship it").ok()
    assert "open blocker: F1 Loses data" in work.fails()
    work.review("waive", "F1", "--reason", "Known").ok()
    work.passes()


def test_work_that_adds_nothing_and_was_never_approved_does_not_pass(work):
    assert "adds nothing to origin/main" in work.fails()


def test_pre_existing_holds_in_a_file_that_was_only_moved(work):
    work.git("mv", "long.py", "moved.py")
    assert work.code(approve(finding(pre_existing=True, file="moved.py", line=20))).status == "APPROVED"
    assert "Pre-existing: F1 [critical]" in work.passes()


def test_an_untracked_env_alone_is_an_empty_change(repo):
    repo.write(".env", "PASSWORD=x\n")
    repo.refused("codex-review", "once", says=["nothing to review", ".env"])


def test_a_shallow_clone_with_no_merge_base_is_refused_with_what_to_fetch(work):
    work.edit(5, "mine")
    work.commit()
    work.git("push", "--quiet", "origin", "feature")
    work.land_on_target(lambda root: (root / "theirs.py").write_text("theirs\n"))
    shallow = work.root / "shallow"
    origin = (work.root / "origin.git").as_uri()
    work.git("clone", "--quiet", "--depth=1", "--no-single-branch", "--branch=feature", origin, shallow)
    for args in (["once"], ["once", "--base", "origin/main"], ["check"]):
        work.refused("codex-review", *args, says="git fetch --unshallow", cwd=shallow)
    work.git("fetch", "--quiet", "--unshallow", cwd=shallow)
    work.model.play(approve())
    work.review("once", cwd=shallow).ok()
    assert work.shown() == {"-line_5 = 5", "+line_5 = mine"}


def test_a_clone_of_one_branch_does_not_take_that_branch_for_its_target(work):
    work.git("push", "--quiet", "origin", "feature")
    work.git("clone", "--quiet", "--single-branch", "--branch=feature", "../origin.git", "../single")
    work.refused("codex-review", "check", says=["git fetch", "CODEX_BASE_BRANCH"], cwd=work.root / "single")


def test_next_for_published_commits_names_their_base(work):
    work.edit(5, "published")
    work.git("push", "--quiet", "origin", f"{work.commit()}:refs/heads/main")
    work.follow_next(work.fails("--base", "HEAD~1"))
    work.passes()


def test_the_target_can_be_another_branch(work):
    work.write("developed.py", "developed = 1\n")
    work.commit()
    work.git("push", "--quiet", "origin", "feature:develop")
    work.edit(5, "mine")
    work.configure("CODEX_BASE_BRANCH=missing")
    work.refused("codex-review", "check", says=["CODEX_BASE_BRANCH", "git fetch"])
    work.configure("CODEX_BASE_BRANCH=develop")
    work.approve_code()
    assert work.shown() == {"-line_5 = 5", "+line_5 = mine"}
    work.passes()


def test_unpushed_commits_on_the_default_branch_are_part_of_the_work(work):
    work.git("switch", "--quiet", "main")
    work.write("early.py", "early = 1\n")
    work.commit()
    work.git("switch", "--quiet", "feature")
    work.git("merge", "--quiet", "main")
    work.approve_code()
    assert work.shown() == {"+early = 1"}


@pytest.mark.slow
def test_on_a_trunk_with_no_remote_a_run_of_approvals_counts_and_a_gap_is_named(cycle):
    trunk = Work(cycle)
    trunk.approve_code()
    trunk.commit()
    trunk.init("Second")
    trunk.write("app.py", CHANGED + "second = 1\n")
    trunk.approve_code()
    assert trunk.shown() == {"+second = 1"}
    assert trunk.passes(trunk.commit()).count("By codex") == 2
    trunk.write("own.py", "own = 1\n")
    trunk.commit()
    assert "added: own.py" in trunk.fails()
    trunk.init("Third")
    trunk.write("third.py", "third = 1\n")
    trunk.approve_code()
    assert "Not examined: 1 unreviewed commit between" in trunk.passes()


@pytest.mark.slow
def test_an_empty_change_is_refused_with_recent_commits_and_base(repo):
    repo.write("app.py", CHANGED)
    repo.commit("Add the mean")
    repo.init()
    repo.refused("codex-review", "code", "x", says=["nothing to review", "Add the mean", "--base"])
    repo.refused("codex-review", "code", "x", "--base", "--output=x", says="no commit named")
    repo.refused("codex-review", "code", "x", "--path", "../x", says="not inside this repository")
    assert f"base {repo.git('rev-parse', 'HEAD~1')[:12]}" in repo.approve_code("--base", "HEAD~1").out
    repo.review("check", "HEAD").ok()
