"""What no reviewer is shown stays uncovered: new files of secrets, and source that the user's settings deny."""

import json

import pytest

from codex_review.errors import ReviewError
from codex_review.views.next_step import for_an_agent
from tests.rules.history import verdict
from tests.rules.test_coverage import table

ONE = "edit a5 one"
ENV = "add .env A=1"
DROP = "git rm -q --cached .env && git commit -qm Drop"
TOKEN = "add .npmrc _authToken=kq83Zt7w0mvB5xLp"
UNDONE = f"{ONE}; approve; commit; {ENV}; commit; {DROP}"


@table(
    committed_before_the_round=(f"{ONE}; {ENV}; commit; approve", ".env secret:.env"),
    then_accepted=(f"{ONE}; {ENV}; commit; approve; accept", "by Task user"),
    then_amended_away=(
        f"{ONE}; {ENV}; commit; approve; git rm -q --cached .env; git commit -q --amend -m x",
        "by Task",
    ),
    added_and_removed=(UNDONE, "secret:.env"),
    added_removed_and_accepted=(f"{UNDONE}; accept", "by Task user"),
    accepted_and_rebased=(f"{UNDONE}; accept; rm .env; target edit b5 x; rebase", "by Task user"),
    nothing_else=(f"{ENV}; commit; {DROP}", "secret:.env"),
    edited_after_acceptance=(f"{ENV}; commit; accept; add .env B=2; {ONE}; commit; approve", ".env secret:.env"),
    in_a_merge=(
        f"{ONE}; approve; commit; target edit b5 x; git merge -q --no-commit origin/main; {ENV}; commit; {DROP}",
        "secret:.env",
    ),
    merged_from_the_target=(f"{ONE}; approve; commit; target {ENV}; merge", "by Task"),
    published_and_edited=(f"{ENV}; commit; publish; add .env B=2; commit; approve", "by Task"),
    published_and_moved=(f"{ENV}; commit; publish; git mv .env prod.env; commit; approve", "by Task"),
    moved_before_the_round=(f"{ENV}; commit; publish; git mv .env prod.env; approve; commit", "by Task"),
    its_first_credential=(f"{ENV}; commit; publish; add .env PASSWORD=kq83Zt7w; {ONE}; approve", ".env secret:.env"),
    settings_that_gain_a_token=(f"add .npmrc a=1; commit; publish; {TOKEN}; {ONE}; approve", ".npmrc secret:.npmrc"),
    a_link_of_that_name=("ln -s ../common/.env .env; commit; approve", "by Task"),
)
def test_a_new_file_of_secrets_is_the_users_to_accept(history, steps, expected):
    assert verdict(history.play(steps).check().coverage) == expected


@pytest.mark.parametrize("steps", [UNDONE, f"{ONE}; {ENV}; commit; approve"], ids=["removed", "present"])
def test_a_note_vouches_for_what_the_user_accepted_and_for_no_later_secret(history, steps):
    history.play(f"{steps}; accept; share; rm -r .codex-review .git/codex-review")
    assert history.shared("HEAD").covered
    assert history.play("rm -f .env; git checkout -q .; target edit b5 x; rebase").shared("HEAD").covered
    history.play("add .env B=2; commit; git revert --no-edit HEAD")
    assert verdict(history.shared("HEAD")) == "secret:.env"


def test_an_acceptance_that_is_all_a_branch_has_can_be_shared(history):
    assert history.play(f"{ENV}; commit; {DROP}; accept").share().push


def test_the_advice_commits_the_work_and_no_secret(history):
    history.play(f"{ONE}; {ENV}; add 'new [id].py' x; git rm -q b.py; rm CHANGES.md; approve")
    advice = for_an_agent(history.check("HEAD").action).partition(": ")[2]
    assert advice == "git add -- CHANGES.md a.py 'new [id].py' && git commit"
    assert history.play(f"{advice} -qm Work").check("HEAD").coverage.covered
    history.play("commit")
    history.play(for_an_agent(history.check("HEAD").action).split("`")[1])
    assert history.check("HEAD").coverage.covered


def test_nor_one_that_is_staged_already(history):
    history.play(f"{ONE}; {ENV}; git add -A; approve")
    advice = for_an_agent(history.check("HEAD").action).partition(": ")[2]
    assert history.play(f"{advice} -qm Work").check("HEAD").coverage.covered


def deny(history, folder, *rules):
    history.project.write(f"{folder}/.claude/settings.json", json.dumps({"permissions": {"deny": list(rules)}}))


@table(
    a_template=("add web/.env.example HIDDEN=", "by Task"),
    data=("add web/customers/all.csv HIDDEN", "by Task"),
    source=("add web/customers/load.py HIDDEN", "web/customers/load.py"),
    accepted_source=("add web/customers/load.py HIDDEN; approve; accept; edit a6 two", "by Task user Task"),
    the_rule_is_removed=("add web/customers/all.csv HIDDEN; rm web/.claude/settings.json", "by Task"),
    the_same_name_elsewhere=("add customers/load.py x", "by Task"),
)
def test_a_denied_file_is_never_sent_and_never_stops_the_rest(history, steps, expected):
    deny(history, "web", "Read(./customers/**)", "Read(./.env.*)")
    history.play(f"commit; publish; {ONE}; {steps}; approve")
    assert history.shown()
    assert "HIDDEN" not in "".join(history.spec.whole.parts)
    assert verdict(history.check().coverage) == expected


def test_a_rule_that_the_change_adds_gets_nothing_approved_unseen(history):
    deny(history, ".", "Read(*.json5)", "Read(./prices.json)")
    history.play(f"{ONE}; add prices.json HIDDEN; approve")
    assert "HIDDEN" not in "".join(history.spec.whole.parts)
    assert verdict(history.check().coverage) == "prices.json"


def test_with_only_denied_source_left_the_user_is_asked(history):
    deny(history, "web", "Read(./customers/**)")
    history.play(f"commit; publish; {ONE}; add web/load.py y; add web/customers/load.py x; approve")
    assert history.check().action.kind == "ask to accept"
    with pytest.raises(ReviewError, match="nothing that a reviewer may be shown"):
        history.approve()


def test_the_placeholders_of_claude_codes_sandbox_are_no_part_of_a_change(history):
    history.play(f"{ONE}; touch .bashrc .idea empty.py; chmod 444 .bashrc .idea; approve; rm -f .bashrc .idea")
    assert list(history.check().coverage.match.approvals[0].files.by_path) == ["a.py", "empty.py"]
    assert history.check().coverage.covered
