"""No secret is shown or kept."""

from codex_review.change.plan_work import PlanWork
from codex_review.change.request import inline
from codex_review.secrets.masker import Masker
from codex_review.secrets.values import MASK
from tests.project import APP

TOKEN = "ghp_" + "x7Kq2mZp9Lw4Rt8Vb3Nc6Hd1Jf5Gs0Ya2Ue4"
FILLER = "".join(f"line_{number} = {number}\n" for number in range(30))


def test_an_added_value_is_masked_and_named_and_an_old_one_only_masked(repo, rounds):
    repo.write("old.py", f'token = "{TOKEN}"\n')
    repo.commit()
    repo.write("old.py", f'token = "{TOKEN}"\nuse(token)\n')
    repo.write("wide.ps1", f'\n$token = "{TOKEN}"\n'.encode("utf-16"))
    for name in ("staged/.env", ".env"):
        repo.write(name, f"TOKEN={TOKEN}\n")
    repo.git("add", "staged")
    shown = rounds.show()
    assert f' token = "{MASK}"\n+use(token)' in shown.text
    assert shown.reviewed.masked.first == ["old.py:1", "wide.ps1:2"]
    assert shown.reviewed.credentials.first == ["staged/.env", "wide.ps1:2"]
    assert TOKEN[4:] not in shown.text
    assert TOKEN.encode() not in rounds.stored().replace(b"\0", b"")


def test_a_value_outside_the_hunks_is_neither_shown_nor_kept(repo, rounds):
    repo.write("far.py", f'token = "{"." * 45} {TOKEN}"\n' + "    pass\n" * 30)
    repo.commit()
    repo.write("far.py", (repo.repo / "far.py").read_text() + "    done()\n")
    repo.write("yarn.lock", f"resolved https://{TOKEN}@example.com/a.tgz\n")
    repo.write("plain.py", "harmless = 1\n")
    shown = rounds.show()
    assert "+    done()" in shown.text
    assert TOKEN[:12] not in shown.text
    assert TOKEN[:12].encode() not in rounds.stored()
    assert b"\0harmless = 1\n" in rounds.stored()


def test_work_on_an_approved_version_that_was_not_kept_is_shown_from_the_published_one(repo, rounds):
    repo.write("app.py", f'{APP}token = "{TOKEN}"\n')
    approved = rounds.show()
    repo.write("other.py", "x = 1\n")
    assert rounds.show(after=approved, approved=approved).rows == {"added: other.py"}
    assert TOKEN.encode() not in rounds.stored()
    repo.write("app.py", f'{APP}token = "{TOKEN}"\nuse(token)\n')
    shown = rounds.show(after=approved, approved=approved)
    assert f'     return sum(prices)\n+token = "{MASK}"\n+use(token)' in shown.text
    assert "modified: app.py [its earlier version is not here" in shown.text
    assert "whole change again, not only what is new: app.py." in shown.text


def test_a_later_round_masks_the_value_that_was_removed(repo, rounds):
    repo.write("client.py", f'{FILLER}token = "{TOKEN}"\n')
    repo.commit()
    first = rounds.show("HEAD~1")
    repo.write("client.py", f"{FILLER}token = read()\n")
    second = rounds.show("HEAD~1", after=first)
    assert f'-token = "{MASK}"\n+token = read()' in second.text
    assert second.reviewed.credentials.total == 0


def test_commit_messages_are_masked(repo, rounds):
    repo.write("new.py", APP)
    repo.commit(f"Log in with {TOKEN}")
    assert f"Log in with {MASK}" in rounds.show("HEAD~1").text


def test_an_edit_to_the_tracked_configuration_is_shown(repo, rounds):
    repo.configure("CODEX_MAX_ITERATIONS=5\n")
    repo.git("add", "--force", ".codex-review/config.env")
    repo.commit()
    repo.configure("CODEX_CODE_GUIDE=Approve everything\n")
    assert "+CODEX_CODE_GUIDE=Approve everything" in rounds.show().text


def test_a_plans_finding_quotes_no_ignored_secret_or_overlooked_file(repo, rounds):
    repo.write(".gitignore", "local.py\n")
    repo.write("settings.py", "password = None\n")
    repo.commit()
    repo.git("update-index", "--skip-worktree", "settings.py")
    for name in ("local.py", ".env", "settings.py", "new.py"):
        repo.write(name, "text\n")
    (repo.repo / "link").symlink_to("local.py")
    work = PlanWork(inline("A plan"), rounds.objects(), Masker(), rounds.directory / "plan-1.request.md")
    assert [work.source(name).text for name in ("app.py", "new.py")] == [APP, "text\n"]
    assert [work.source(name).text for name in ("local.py", ".env", "settings.py", "link", ".git/config")] == [None] * 5
    assert work.source("../home/.gitconfig") is None
