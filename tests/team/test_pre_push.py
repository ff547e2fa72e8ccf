import re

import pytest

from testbed.installing import CHECKOUT
from testbed.replies import finding, send_back
from tests.project import CHANGED
from tests.team.steps import accept_and_commit, edit, move_main


def hook(project):
    project.review("setup", "--pre-push", "--yes").ok()


def refused(project, *args):
    """The refs that the hook names. Nothing may reach the remote."""
    before = project.git("ls-remote", project.root / "origin.git")
    done = project.run("git", "push", *args)
    assert done.code == 1, done.text
    assert project.git("ls-remote", project.root / "origin.git") == before
    return re.findall(r"^codex-review: refs/\w+/(\S+): NOT APPROVED", done.out, re.MULTILINE)


@pytest.mark.slow
def test_every_ref_is_examined_and_one_that_adds_no_commit_passes(published):
    hook(published)
    published.write("app.py", CHANGED)
    published.init()
    published.approve_code()
    published.commit()
    published.git("switch", "-c", "more")
    published.write("more.py", "unreviewed\n")
    published.commit()
    published.git("tag", "-a", "-m", "Unreviewed", "v2")
    published.git("tag", "-a", "-m", "Published", "v1", "main~1")
    published.git("tag", "key", "HEAD:more.py")
    published.git("notes", "add", "-m", "A note")
    assert refused(published, "origin", "feature", "more", "v1", "v2") == ["more", "v2"]
    assert refused(published, "origin", "HEAD@{0 seconds ago}:refs/heads/spaced") == ["spaced"]
    printed = published.git("push", "origin", "feature", "v1", "key", "main:copy", "refs/notes/commits")
    assert printed.startswith("codex-review: refs/heads/feature: APPROVED")
    assert published.git("push", "origin", ":copy") == ""
    published.git("switch", "-c", "empty", "main")
    published.commit("Run CI again")
    published.git("push", "origin", "empty")


def test_what_another_remote_branch_has_still_needs_an_approval_to_reach_the_target(published):
    published.write("app.py", CHANGED)
    published.commit()
    published.git("push", "origin", "feature")
    hook(published)
    published.git("push", "origin", "feature:copy")
    assert refused(published, "origin", "feature:main") == ["main"]
    assert refused(published, published.root / "origin.git", "feature:main") == ["main"]
    published.review("accept", "--reason", "Mine").ok()
    published.git("push", "origin", "feature:main")


def test_a_hotfix_needs_no_approval_of_what_its_release_branch_already_has(published):
    published.git("switch", "-c", "release")
    published.write("VERSION", "1.0\n")
    published.commit()
    published.git("push", "-u", "origin", "release")
    hook(published)
    published.write("app.py", CHANGED)
    published.commit()
    assert refused(published) == ["release"]
    published.init("Hotfix")
    published.approve_code("--base", "origin/release")
    assert refused(published, "origin", "release:main") == ["main"]
    published.git("tag", "v1.1")
    assert "APPROVED" in published.git("push", "origin", "v1.1", "release")
    published.git("revert", "--no-edit", "main..")
    assert refused(published) == ["release"]


@pytest.mark.stress
def test_a_force_push_passes_after_a_clean_rebase_but_not_after_an_edit_or_a_rejection(published):
    hook(published)
    edit(published, "line 30", "line thirty")
    accept_and_commit(published)
    published.git("push", "-u", "origin", "feature")
    move_main(published)
    published.git("rebase", "origin/main")
    assert "on an older base" in published.git("push", "--force-with-lease")
    edit(published, "line 31", "unreviewed")
    published.git("commit", "--amend", "-am", "Amended")
    assert refused(published, "--force") == ["feature"]
    published.init()
    published.code(send_back(finding(file="long.txt")))
    published.review("accept", "--reason", "Mine").ok()
    published.git("switch", "main")
    assert "open blocker" in published.run("git", "push", "--force", "origin", "feature").out


@pytest.mark.slow
def test_a_first_push_and_pushes_by_url_are_examined_from_what_the_remote_has(repo):
    hook(repo)
    repo.git("init", "--bare", "../origin.git")
    assert "--no-verify" in repo.run("git", "push", "../origin.git", "main").out
    repo.init()
    repo.write("app.py", CHANGED)
    repo.approve_code()
    first = repo.commit()
    repo.write("between.py", "unreviewed\n")
    repo.commit()
    repo.init("Second task")
    repo.write("second.py", "reviewed\n")
    repo.approve_code()
    repo.commit()
    repo.review("check", "HEAD").ok()
    assert refused(repo, "../origin.git", "main") == ["main"]
    printed = repo.git("push", "../origin.git", f"{first}:refs/heads/main")
    assert "Not examined: 1 commit from before the first review" in printed
    repo.git("tag", "old", f"{first}~1")
    repo.git("push", "../origin.git", "old")
    printed = repo.run("git", "push", "../origin.git", "main").out
    assert "added: between.py" in printed
    assert re.search(f"Next: .*codex-state reset.* --base {first[:12]}", printed)
    repo.state("reset").ok()
    repo.approve_code("--base", first[:12])
    repo.git("push", "../origin.git", "main")


@pytest.mark.stress
def test_a_fork_may_catch_up_with_upstream_but_not_the_other_way(published):
    published.git("clone", "--bare", "../origin.git", "../upstream.git")
    published.git("remote", "add", "upstream", "../upstream.git")
    published.write("theirs.py", "published upstream\n")
    published.commit()
    published.git("push", "upstream", "feature:main")
    hook(published)
    published.git("push", "origin", "feature:main")
    published.write("mine.py", "unreviewed\n")
    published.commit()
    published.git("push", "--no-verify", "origin", "feature:main")
    assert refused(published, "upstream", "feature:main") == ["main"]


def test_input_that_is_not_gits_is_refused(repo):
    repo.refused("codex-review", "pre-push", "origin", stdin=b"main\xff\x1b[2J\n", says="not what git gives")
    unknown = f"HEAD {'a' * 40} refs/heads/main {'0' * 40}\n".encode()
    repo.refused("codex-review", "pre-push", "origin", stdin=unknown, says="does not have")
    repo.review("pre-push", "origin").ok()


@pytest.mark.stress
def test_with_no_known_target_the_work_begins_at_what_the_remote_has(published):
    published.git("branch", "-m", "main", "production")
    published.git("push", "origin", "production")
    published.git("update-ref", "-d", "refs/remotes/origin/main")
    hook(published)
    published.write("app.py", CHANGED)
    published.commit()
    assert "modified: app.py\nThey" in published.run("git", "push", "origin", "feature").out


def test_the_pre_commit_entry_checks_the_commit_that_is_pushed(published):
    entry = re.search(r"entry: (.*)", (CHECKOUT / ".pre-commit-hooks.yaml").read_text())[1].split()
    published.write("app.py", CHANGED)
    approved = accept_and_commit(published)
    published.write("app.py", "unreviewed\n")
    unreviewed = published.commit()
    assert [published.run(*entry, env={"PRE_COMMIT_TO_REF": ref}).code for ref in (approved, unreviewed)] == [0, 1]


def test_a_file_of_secrets_in_any_pushed_commit_needs_the_users_acceptance(published):
    hook(published)
    published.write(".env", "A=1")
    published.commit()
    published.git("rm", "--quiet", ".env")
    published.commit()
    assert refused(published, "origin", "feature") == ["feature"]
    published.review("accept", "--reason", "It is no secret").ok()
    published.git("push", "origin", "feature")


def test_so_does_one_from_before_the_first_review(repo):
    repo.write(".env", "A=1")
    repo.commit()
    repo.init()
    repo.write("app.py", CHANGED)
    accept_and_commit(repo)
    repo.git("init", "--quiet", "--bare", "../origin.git")
    hook(repo)
    assert refused(repo, "../origin.git", "main") == ["main"]
