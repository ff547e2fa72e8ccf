import shutil
import subprocess

import pytest

from testbed.openai_model import instructions_of
from testbed.replies import Reply, approve, finding, send_back
from tests.project import HANG, until

TOO_FULL = Reply(fail={"code": "context_length_exceeded", "message": "too long"})


@pytest.mark.parametrize("fate", ["deleted", "emptied", "too full"])
@pytest.mark.slow
def test_a_lost_session_of_ours_is_rebuilt_from_the_task_the_plan_and_the_ledger(cycle, fate):
    cycle.plan(approve(), text="The agreed plan")
    cycle.code(send_back(finding("Divides by zero")))
    lost = cycle.fields("session_id")
    if fate == "deleted":
        shutil.rmtree(cycle.home / ".codex/sessions")
    if fate == "emptied":
        next(cycle.home.glob(".codex/sessions/**/*.jsonl")).write_text("")
    done = cycle.code(*[TOO_FULL] * (fate == "too full"), send_back(F1="open")).ok()
    assert "went on in a new session" in done.out
    assert cycle.fields("iteration") == 2
    assert "You are the reviewer" in instructions_of(cycle.model.requests[-1])
    for part in ("Add a mean", "The agreed plan", "Divides by zero", "+def mean"):
        assert part in cycle.model.prompt
    cycle.code(approve(F1="fixed")).ok()
    assert cycle.model.requests[-1]["prompt_cache_key"] == cycle.fields("session_id") != lost


def test_a_session_that_is_busy_elsewhere_is_an_error(cycle):
    cycle.model.play(HANG)
    session = cycle.fields("session_id")
    cycle.start("codex", "exec", "-s", "read-only", "resume", session, "hello", stdin=subprocess.DEVNULL)
    until(lambda: cycle.model.requests)
    done = cycle.code(approve())
    assert (done.status, "busy in another program" in done.out) == ("ERROR", True)
    assert cycle.fields("session_id") == session
