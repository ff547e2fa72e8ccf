"""What another clone makes of shared notes. It is this one, with its ledger and its cycles removed."""

import json

import pytest

from codex_review.commands.share import share
from codex_review.git.notes import REF
from codex_review.views.wording import as_a_caveat, origin
from tests.rules.history import verdict
from tests.rules.test_coverage import CONFLICT, ONE, SIDE, TWO, table

ELSEWHERE = "rm -r .git/codex-review; forget"
REJECTED = f"{ONE}; share; task Look; reject Bug@a.py:5"
FIXED = f"{REJECTED}; edit a5 fix; approve F1=fixed; commit; share"
# A teammate rejects the work. Then this is the author's clone again, which has only the notes to go by.
TOLD = (
    f"{ONE}; share; cp -r .git/codex-review ../author; task Look; reject Bug@a.py:5; share; "
    "mv .git/codex-review ../other; mv ../author .git/codex-review; forget"
)
SWAP = "mv ../other ../next; mv .git/codex-review ../other; mv ../next .git/codex-review; forget"
WAIVED = "edit a5 bug; reject Bug@a.py:5; waive F1; commit; share; task Next"


@table(
    shared=(f"{TWO}; share", "by One Two"),
    not_shared=(f"{ONE}; share; edit b5 two; approve; commit", "b.py"),
    rebased=(f"{TWO}; share; target edit a35 x; rebase", "by One Two"),
    a_conflict=(f"{CONFLICT}; share; rebase both", "CHANGES.md!"),
    its_resolution=(f"{CONFLICT}; share; rebase both; approve; share", "by One Two Two"),
    withdrawn=(f"{REJECTED}; share", "Bug"),
    fixed=(FIXED, "by Look"),
    fix_reverted=(f"{FIXED}; git revert HEAD", "Bug"),
    fix_dropped=(f"{FIXED}; git reset -q --hard HEAD~1", "Bug"),
    fix_reverted_after_a_rebase=(f"{FIXED}; target edit a35 x; rebase; git revert HEAD", "Bug"),
    rejected_after_a_rebase=(f"{ONE}; share; target edit a35 x; rebase; forget; reject Bug; share", "Bug"),
    rejected_after_a_rename=(f"{ONE}; share; target git mv a.py c.py; rebase; reject Bug@c.py:5; share", "Bug"),
    finding_withdrawn=(f"{REJECTED}; share; approve F1=withdrawn; share", "by Look"),
    finding_waived=(f"{REJECTED}; share; task Next; waive F1; share", "by One"),
    waiver_taken_back=(f"{WAIVED}; waive F1 undo; share", "Bug"),
    taken_back_again=(f"{WAIVED}; waive F1 undo; share; waive F1; share; waive F1 undo; share", "Bug"),
    a_second_blocker=(f"{REJECTED}; share; reject F1=open Slow@a.py:5; share", "Bug Slow"),
    a_graver_second_blocker=(
        "edit a5 x; approve; commit; share; reject Slow@a.py:5+important; share; reject F1=open Bug@a.py:5; share",
        "Bug Slow",
    ),
    waived_again=(f"{WAIVED}; waive F1 undo; share; waive F1; share", "by Task"),
    approved_anew_by_somebody_else=(f"{REJECTED}; share; {ELSEWHERE}; approve; share", "Bug"),
    accepted_by_somebody_else=(f"{REJECTED}; share; {ELSEWHERE}; accept; share", "Bug"),
    fixed_after_it_was_taken_over=(
        f"{TOLD}; share; {SWAP}; edit a5 fix; approve F1=fixed; commit; share; {SWAP}; share",
        "by Task",
    ),
    taken_over=(f"{TOLD}; share", "Bug"),
    other_work_on_top=(f"{TOLD}; edit b5 x; accept; commit; share", "b.py Bug"),
    shared_on_top_before=(f"{ONE}; share; edit b5 x; approve; commit; share; reject Bug@a.py:5; share", "Bug"),
    ruled_on_by_the_author=(f"{TOLD}; share; task Fix; add c.py guard; approve F1=fixed; commit; share", "by One Fix"),
    waived_by_the_author=(f"{TOLD}; share; waive F1; share", "by One"),
    and_not_withdrawn_again=(f"{TOLD}; share; waive F1; share; {SWAP}; share", "by One"),
    stands_whole_until_all_is_settled=(f"{REJECTED} Slow@a.py:5; share; task Next; waive F1; share", "Bug Slow"),
    rejected_from_another_branch=(
        f"{ONE}; share; {SIDE}; edit a5 one; edit b5 x; reject Bug@a.py:5; commit; share; git switch -",
        "Bug",
    ),
    other_work_answers_nothing=(
        f"{REJECTED}; share; git branch old; git reset -q --hard HEAD~1; task Two; edit b5 x; approve; commit; share; "
        "git cherry-pick old",
        "Bug",
    ),
    nor_does_somebody_elses=(
        f"{REJECTED}; share; {ELSEWHERE}; {SIDE}; edit b5 x; approve; commit; share; git cherry-pick feature",
        "Bug",
    ),
    rejected_beside_an_unrelated_note=(
        f"{SIDE}; edit b5 x; approve; commit; share; git switch -; {REJECTED}; share",
        "Bug",
    ),
    rejected_after_the_commit_was_amended=(
        f"{ONE}; share; git commit -q --amend -m New; reject Bug@b.py:9; share",
        "Bug",
    ),
    a_later_task_rejected=(f"{ONE}; share; edit b5 bug; reject Bug@b.py:5; commit; share; git revert HEAD", "by One"),
    another_branch_rejected=(f"{ONE}; share; {SIDE}; edit a5 x; reject Bug; commit; share; git switch -", "by One"),
)
def test_another_clone_checks(history, steps, expected):
    assert verdict(history.play(f"{steps}; {ELSEWHERE}").shared("HEAD")) == expected


def test_work_on_top_of_a_withdrawn_note_is_not_shared(history):
    history.play(f"{REJECTED}; share; {ELSEWHERE}; edit b5 two; approve --base=HEAD; commit")
    outcome = share(history.store, "HEAD")
    assert ([finding.title for finding in outcome.checked.coverage.blockers], outcome.push) == (["Bug"], None)


def test_sharing_again_writes_nothing(history):
    before = history.play(FIXED).project.git("rev-parse", REF)
    assert share(history.store, "HEAD").withdrawn == []
    assert history.project.git("rev-parse", REF) == before


@table(
    an_edit=(f"{TWO}; share; {ELSEWHERE}; edit b5 word", (["b.py"], "by One Two user")),
    no_edit=(f"{TWO}; share; {ELSEWHERE}", ([], "by One Two")),
)
def test_accept_takes_only_what_no_note_covers(history, steps, expected):
    assert not history.play(steps).check().coverage.covered
    assert (history.accept(), verdict(history.check().coverage)) == expected
    history.play(f"commit; share; {ELSEWHERE}")
    assert history.shared("HEAD").covered


def test_a_note_tells_each_approval_as_its_own_clone_does(history):
    def told(coverage):
        return [[origin(credit), *map(as_a_caveat, credit.caveats)] for credit in coverage.credits]

    history.play(f"{WAIVED}; target edit b35 x; rebase; edit b5 x; approve Old@b.py:9+old; edit b9 y; accept; commit")
    before = told(history.play("share; task Later").check().coverage)
    assert [len(lines) for lines in before] == [2, 2, 1]
    assert told(history.play(ELSEWHERE).shared("HEAD")) == before


@pytest.mark.parametrize(
    ("changed", "reason"),
    [
        *(({"files": {path: f">100644 {'a' * 40}"}}, "path") for path in ("../x", "/x", "a/./b", "a%00b", ".GIT/x")),
        ({"files": {"x" * 5000: f">100644 {'a' * 40}"}}, "path"),
        ({"files": {"x": f">100644 {'0' * 40}"}}, "version"),
        ({"files": {"x": f"100644 {'a' * 64}>"}}, "version"),
        ({"format": 3}, "format 3"),
        ({"point": "--output=x"}, "point"),
    ],
)
def test_a_spoilt_line_is_named_and_the_next_one_counts(history, changed, reason):
    good = history.play(f"{ONE}; share; {ELSEWHERE}").project.git("notes", "--ref", REF, "show")
    spoilt = json.dumps(json.loads(good) | changed)
    history.project.git("notes", "--ref", REF, "add", "--force", "-m", f"{spoilt}\n{good}")
    checked = history.check("HEAD", notes=[REF])
    (why,) = checked.notes.ignored.values()
    assert (reason in why, verdict(checked.coverage)) == (True, "by One")


def test_a_blocker_that_was_taken_over_follows_its_code_and_goes_with_it(history):
    history.play(f"{TOLD}; edit b5 mine; approve; commit; share; git mv a.py c.py; sed -i '1i new' c.py")
    (blocker,) = history.check().coverage.blockers
    assert (blocker.file, blocker.line, blocker.code_state) == ("c.py", 6, "same")
    assert verdict(history.play("git reset -q --hard; git rebase --onto HEAD~2 HEAD~1").check().coverage) == "by Task"


def test_a_blocker_that_was_taken_over_is_given_back_once_a_note_answers_it(history):
    history.play(f"{TOLD}; share; {SWAP}; waive F1; share; {SWAP}")
    assert verdict(history.check().coverage) == "Bug"
    assert verdict(history.play("share").check().coverage) == "by One"
    (credit,) = history.play(f"edit b5 x; accept; commit; share; {ELSEWHERE}").shared("HEAD").credits[-1:]
    assert [caveat.title for caveat in credit.caveats] == ["Bug"]


def test_giving_a_blocker_back_leaves_this_clones_own(history):
    history.play(f"{TOLD}; share; git switch -qc side origin/main; edit b5 x; reject Own@b.py:5; commit; git switch -")
    history.play(f"{SWAP}; waive F1; share; {SWAP}; share")
    assert verdict(history.check("side").coverage) == "b.py Own"


def test_a_standing_withdrawal_is_written_once(history):
    history.play(f"{REJECTED}; share; reject F1=open Slow@a.py:5; share; reject F1=open F2=open")
    assert history.share().withdrawn == []


def test_rewriting_withdrawn_work_does_not_escape_its_blocker(history):
    assert verdict(history.play(f"{TOLD}; edit a5 other; approve; commit").share().checked.coverage) == "Bug"
