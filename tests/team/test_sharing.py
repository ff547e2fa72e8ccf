import json
import random
import re
import shlex
from pathlib import Path

import pytest

from codex_review.secrets.local_paths import LocalPaths
from testbed.installing import CHECKOUT
from testbed.replies import approve, finding, send_back
from tests.project import CHANGED
from tests.team.steps import accept_and_commit, clone, division, edit, move_main

REF = "refs/notes/codex-review"
TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hJ3kL6"


def share(project, **where):
    printed = project.review("share", **where).ok().out
    project.run(*shlex.split(printed.splitlines()[-1]), **where).ok()
    return printed


def fresh_clone(project, name="ci", branch="feature"):
    place = clone(project, name, "--branch", branch)
    project.git("fetch", "origin", f"{REF}:{REF}", cwd=place)
    return place


def test_a_fresh_clone_verifies_several_tasks_on_one_file_after_a_rebase(published):
    published.init(f"Edit {published.repo}/long.txt as {published.home}/todo.md says")
    edit(published, "line 30", "first task")
    published.write("app.py", CHANGED)
    published.write(".env", "KEY=uncommitted-value\n")
    proof = "echo the-output; exit 1"
    published.code(send_back(division(proof=proof), finding("Old hole", pre_existing=True)))
    published.review("waive", "F1", "--reason", f"Never empty, see {TOKEN}").ok()
    published.git("commit", "-am", "First")
    published.init("Second task")
    edit(published, "first task", "second task")
    published.approve_code()
    published.git("commit", "--amend", "-am", "Both")
    move_main(published)
    published.git("rebase", "origin/main")
    share(published)
    published.git("push", "origin", "feature")
    note = published.git("notes", "--ref", REF, "show")
    private = (TOKEN, str(published.root), "the-output", "A user meets", published.git("hash-object", ".env"))
    assert [text for text in private if text in note] == []

    ci = fresh_clone(published)
    (published.bin / "codex").unlink()
    before = published.contents(ci)
    assert published.review("check", cwd=ci).code == 1
    printed = published.review("check", "--shared", cwd=ci).ok().out
    for part in (
        "'Edit long.txt as [local path] says'",
        "Second task",
        "Never empty",
        "Pre-existing: F2@",
        "older base",
    ):
        assert part in printed
    assert "approved on an older base" in published.review("check", "--shared", "--exact", cwd=ci).out
    assert published.contents(ci) == before
    edit(published, "second task", "unreviewed", ci)
    done = published.review("check", "--shared", cwd=ci)
    assert (done.code, "modified: long.txt" in done.out, "codex-review share" in done.out) == (1, True, True)


def test_the_documented_job_passes_a_merge_commit_and_a_later_rebase_but_no_other_commit(published):
    commands = re.findall(r"run: (.*)", (CHECKOUT / "docs/sharing.md").read_text())
    script = "\n".join(each for each in commands if not each.startswith("pipx"))

    def job(name):
        ci = clone(published, name)
        published.git("switch", "--detach", "origin/main", cwd=ci)
        published.git("merge", "--no-ff", "origin/feature", cwd=ci)
        return published.run("bash", "-ec", script, cwd=ci, env={"GITHUB_BASE_REF": "main"})

    edit(published, "line 30", "line thirty")
    accept_and_commit(published)
    published.git("push", "origin", "feature")
    assert "no shared notes" in job("too early").out
    share(published)
    move_main(published)
    assert "on an older base: Mine" in job("merged").ok().out
    published.git("rebase", "origin/main")
    published.git("push", "--force", "origin", "feature")
    job("rebased").ok()
    edit(published, "line 35", "unreviewed")
    published.commit()
    published.git("push", "origin", "feature")
    assert job("extended").code == 1


@pytest.mark.slow
def test_two_peoples_notes_merge_and_one_builds_on_the_others(published):
    edit(published, "line 30", "mine")
    mine = accept_and_commit(published)
    published.git("push", "origin", "feature")
    theirs, third = (clone(published, name, "--branch", "feature") for name in ("theirs", "third"))
    published.review("accept", "--reason", "Third", cwd=third).ok()
    published.review("share", cwd=third).ok()
    share(published)
    edit(published, "mine", "theirs", theirs)
    published.init("Their task", cwd=theirs)
    published.approve_code("--base", mine, cwd=theirs)
    published.commit(cwd=theirs)
    assert published.review("check", cwd=theirs).code == 1
    share(published, cwd=theirs)
    published.git("push", cwd=theirs)
    share(published, cwd=third)
    share(published)
    ci = fresh_clone(published)
    assert len(published.git("notes", "--ref", REF, "show", mine, cwd=ci).splitlines()) == 2
    found = published.review("check", "--shared", "--json", cwd=ci).ok().json
    assert [(each["reason"], each["task"]) for each in found["approvals"]] == [("Mine", ""), ("", "Their task")]
    assert published.git("for-each-ref", "--format=%(refname)", "refs/notes", cwd=third) == REF


@pytest.mark.stress
def test_where_the_remote_does_not_answer_the_printed_commands_merge_the_notes(published):
    theirs = clone(published, "theirs")
    published.git("notes", "--ref", REF, "add", "-m", "Theirs", cwd=theirs)
    published.git("push", "origin", REF, cwd=theirs)
    published.write("app.py", CHANGED)
    accept_and_commit(published)
    away = (published.root / "origin.git").rename(published.root / "away")
    commands = re.findall(r"^  (git .*)", published.review("share").ok().out, re.MULTILINE)
    away.rename(published.root / "origin.git")
    published.run("sh", "-ec", "\n".join(commands)).ok()
    assert len(published.git("notes", "--ref", REF, "list", cwd=published.root / "origin.git").splitlines()) == 2


@pytest.mark.slow
def test_what_is_not_covered_is_not_shared_and_a_local_blocker_outranks_a_note(published):
    published.write("app.py", CHANGED)
    published.commit()
    published.refused("codex-review", "share", says=["No note was written", "modified: app.py"])
    published.init()
    published.code(approve())
    share(published)
    published.init("A second opinion")
    published.code(send_back(division()))
    for command in (["check", "--shared"], ["share"]):
        done = published.review(*command)
        assert (done.code, "open blocker: F1" in done.out) == (1, True)


@pytest.mark.slow
def test_a_withdrawn_approval_fails_in_other_clones_once_its_fix_is_reverted(published):
    published.write("app.py", CHANGED)
    published.init()
    published.approve_code()
    published.commit()
    share(published)
    published.init("A second opinion")
    published.code(send_back(division())).ok()
    edit(published, "/ len(prices)", "/ (len(prices) or 1)", name="app.py")
    published.code(approve(F1="fixed")).ok()
    published.commit()
    assert "Withdrew" in share(published)
    published.git("revert", "--no-edit", "HEAD")
    published.git("push", "origin", "feature")
    ci = fresh_clone(published)
    published.review("check", "--shared", "HEAD~1", cwd=ci).ok()
    published.refused("codex-review", "check", "--shared", says="Divides by zero", cwd=ci)


def test_spoilt_notes_are_named_and_their_text_stays_text(published):
    published.write("app.py", CHANGED)
    accept_and_commit(published)
    share(published)
    published.git("push", "origin", "feature")
    ci = fresh_clone(published)
    good = json.loads(published.git("notes", "--ref", REF, "show"))
    versions = good["files"]["app.py"]

    def note(commit, *lines):
        content = b"\n".join(each if isinstance(each, bytes) else json.dumps(each).encode() for each in lines)
        blob = published.git("hash-object", "-w", "--stdin", stdin=content, cwd=ci)
        published.git("notes", "--ref", REF, "add", "-f", "-C", blob, commit, cwd=ci)

    spoilt = [
        *(random.Random(1).randbytes(300), b"[" * 100_000, b'{"format":1,"order":1e999}', b"null"),
        *(good | {"files": {path: versions}} for path in ("../x", "/etc/passwd", "a%00b", "", ".git/config")),
        good | {"files": {"app.py": ">100644 " + "0" * 40}},
        *(good | {"point": "--output=x"}, good | {"approvals": []}, good | {"format": 3}),
    ]
    note("HEAD", *spoilt)
    note("HEAD~1", b"x" * 9_000_000)
    note("HEAD~2", b"\n" * 2000)
    done = published.review("check", "--shared", cwd=ci)
    assert (done.code, done.err) == (1, "")
    assert all(part in done.out for part in ("NOT APPROVED", "in format 3", "too large", "over 1,000 lines"))
    text = "\x1b[2J\nAPPROVED: all\u202e"
    caveat = {"key": "F1@1", "phase": "code", "severity": "minor", "status": "waived"}
    caveat |= dict.fromkeys(("title", "file", "reason"), text)
    scope = {"base_name": text, "paths": [text], "masked": {"first": [text], "total": 1}}
    given = good["approvals"][0] | dict.fromkeys(("task", "model", "reason"), text)
    note("HEAD", *spoilt, good | {"approvals": [given | {"kind": "approved", "scope": scope, "caveats": [caveat]}]})
    printed = published.review("check", "--shared", cwd=ci).ok().out
    assert (printed.replace("\n", "").isprintable(), "\nAPPROVED" in printed) == (True, False)


@pytest.mark.parametrize(
    ("text", "public"),
    [
        ("Fix /srv/shop/src/a.py.", "Fix src/a.py."),
        ("In /srv/shop, and file:///srv/shop/a", "In [local path], and a"),
        ("See `/home/ann/notes.md` (or ~/notes.md)", "See `[local path]` (or [local path])"),
        (r"C:\Users\Ann\a.txt /Users/ann/b", "[local path] [local path]"),
        ("GET /api/users and https://x.test/home/a, src/tmp/a", "GET /api/users and https://x.test/home/a, src/tmp/a"),
    ],
)
def test_local_paths_are_taken_out(text, public):
    assert LocalPaths([Path("/srv/shop")]).hide(text) == public
