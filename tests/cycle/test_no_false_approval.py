import json

import pytest

from testbed.replies import Reply, answer, approve, finding, http_error, send_back

APPROVAL = json.dumps(answer("APPROVED"))


@pytest.mark.parametrize(
    "reply",
    [
        pytest.param(Reply(text="Not APPROVED.\nStatus: APPROVED"), id="prose"),
        pytest.param(Reply(text=""), id="empty"),
        pytest.param(Reply(), id="no message"),
        pytest.param(Reply(text=APPROVAL[:-9]), id="broken JSON"),
        pytest.param(Reply(text='{"verdict": "APPROVED"}'), id="half an answer"),
        pytest.param(Reply(text='{"findings": [' + json.dumps(finding()) + "], " + APPROVAL[1:]), id="a key twice"),
        pytest.param(Reply(commentary=APPROVAL), id="commentary"),
        pytest.param(Reply(commentary=APPROVAL, cut=True), id="commentary, then a cut"),
        pytest.param(Reply(commentary=APPROVAL, text="I am not sure."), id="commentary, then prose"),
        pytest.param(send_back(finding(severity="minor")), id="changes with no blocker"),
        pytest.param(Reply(answer=answer("CANNOT_REVIEW")), id="cannot review"),
    ],
)
def test_a_reply_that_is_no_approval_is_an_error(cycle, reply):
    done = cycle.code(reply, reply)
    assert (done.code, done.status) == (1, "ERROR")
    assert not (cycle.dir / "verdict.txt").exists()
    assert cycle.record()["approvals"] == []


def test_approved_beside_a_critical_finding_is_no_approval(cycle):
    assert cycle.code(approve(finding())).status == "CHANGES_REQUESTED"


def test_a_stale_verdict_file_does_not_outlive_a_failed_round(cycle):
    (cycle.dir / "verdict.txt").write_text("APPROVED\n")
    assert cycle.code(http_error(400)).status == "ERROR"
    assert cycle.state("get", "verdict").out == "\n"


def test_after_a_cut_stream_the_answer_of_the_retry_counts(cycle):
    cycle.configure_codex(retries=1)
    assert cycle.code(Reply(text=APPROVAL, cut=True), send_back(finding())).status == "CHANGES_REQUESTED"


def test_one_repair_turn_can_save_a_round(cycle):
    done = cycle.code(Reply(text="Looks fine"), approve())
    assert (done.status, cycle.fields("iteration")) == ("APPROVED", 1)
    assert "cannot be used as the answer" in cycle.model.prompt
    assert "2,100 tokens" in done.out


def test_cannot_review_gives_the_reviewers_reason_without_a_repair_turn(cycle):
    done = cycle.code(Reply(answer=answer("CANNOT_REVIEW", summary="The schema file is missing.")))
    assert "The schema file is missing." in done.out
    assert len(cycle.model.requests) == 1


def test_a_repair_turn_cannot_drop_a_serious_finding(cycle):
    assert cycle.code(send_back(finding("Injection", line="six")), approve()).status == "ERROR"
    assert "Injection" in (cycle.dir / "codex-code-1.reply.md").read_text()
