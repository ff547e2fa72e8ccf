import re
import threading

import pytest

from testbed.openai_model import prompt_of
from testbed.replies import approve, finding, http_error, send_back
from tests.project import HANG, until
from tests.reviewers.test_codex import assert_strict


def disposal(name, outcome, position=None, reason="The code shows it."):
    return {"id": name, "outcome": outcome, "finding": position, "reason": reason}


def by_focus(merge, together=None, **passes):
    """Answers each pass by the first word of its focus, and anything else with `merge`."""

    def reply(body):
        focus = re.search(r"come across one\.\n\n(\w+)", prompt_of(body))
        if focus and together:
            together.wait()
        return passes.get(focus[1], approve()) if focus else merge.pop(0)

    return reply


def deep(project, reply, *args):
    project.model.play(then=reply)
    return project.review("code", "The author's own words", "--deep", *args)


@pytest.mark.slow
def test_passes_run_in_parallel_without_the_description_and_merge_into_one_round(cycle):
    accounts = [disposal("C1", "kept", 1), disposal("C2", "merged", 1), disposal("C3", "refuted", reason="Guarded")]
    reply = by_focus(
        [send_back(finding("Real"), extra={"candidates": accounts})],
        threading.Barrier(3, timeout=60),
        Correctness=send_back(finding("Real")),
        Security=send_back(finding("Same thing"), finding("Imagined")),
    )
    done = deep(cycle, reply).ok()
    *passes, merge = cycle.model.requests
    assert "3 passes" in done.err
    assert "Candidates: 1 kept, 1 merged, 1 refuted" in done.out
    assert len({request["prompt_cache_key"] for request in cycle.model.requests}) == 4
    assert merge["prompt_cache_key"] == cycle.fields("session_id")
    for request in passes:
        assert "Add a mean" in prompt_of(request)
        assert "+def mean" in prompt_of(request)
        assert "own words" not in str(request)
    assert all(text in prompt_of(merge) for text in ("own words", "Imagined"))
    assert_strict(merge["text"]["format"]["schema"])
    assert (cycle.fields("iteration"), len(cycle.record()["findings"]), "4,200 tokens" in done.out) == (1, 1, True)
    for form in ("md", "html"):
        assert "C3 (security, critical) Imagined: refuted. Guarded" in cycle.review("report", "--format", form).out
    assert "ordinary round" in cycle.code(approve(F1="fixed"), args=["--deep"]).ok().out
    assert len(cycle.model.requests) == 5


def test_a_lost_pass_is_an_error_and_the_retry_runs_only_that_pass_again(cycle):
    done = deep(cycle, by_focus([], Correctness=send_back(finding()), Security=http_error(500)))
    assert (done.status, cycle.fields("iteration"), len(cycle.model.requests)) == ("ERROR", 0, 3)
    assert "1 of 3 passes failed: security by codex. The model service has a fault" in done.out
    done = deep(cycle, by_focus([approve(extra={"candidates": [disposal("C1", "refuted")]})])).ok()
    assert ("correctness by codex (reused)" in done.out, len(cycle.model.requests)) == (True, 5)


def test_a_dropped_candidate_is_an_error(cycle):
    forgetful = [approve(extra={"candidates": []}), approve(extra={"candidates": [disposal("C1", "kept", 1)]})]
    assert deep(cycle, by_focus(forgetful, Correctness=send_back(finding()))).status == "ERROR"


def test_passes_are_not_reused_for_other_content(cycle):
    assert deep(cycle, by_focus([http_error(500)])).status == "ERROR"
    cycle.write("app.py", "other\n")
    assert "3 of 3 passes failed" in deep(cycle, http_error(401)).out


def test_a_second_model_adds_a_pass(cycle):
    cycle.refused("codex-review", "code", "x", "--reviewer", "codex,claude", says="--deep")
    cycle.claude.play(send_back(finding("Only Claude saw it")))
    merge = [send_back(finding("Only Claude saw it"), extra={"candidates": [disposal("C1", "kept", 1)]})]
    done = deep(cycle, by_focus(merge), "--reviewer", "codex,claude").ok()
    assert "4 passes" in done.err
    assert "second-opinion by claude" in done.out
    assert "own words" not in cycle.claude.prompt


@pytest.mark.slow
def test_the_setting_makes_plans_and_single_reviews_deep(cycle):
    cycle.configure("CODEX_DEPTH=deep")
    cycle.plan_file.write_text("A plan")
    cycle.model.play(then=approve())
    assert "feasibility by codex" in cycle.review("plan", "--plan-file", cycle.plan_file).ok().out
    assert "correctness by codex" in cycle.review("once").ok().out
    assert len(cycle.model.requests) == 8


def test_an_interrupt_ends_every_pass(cycle):
    running = cycle.start_round(HANG, HANG, HANG, args=["--deep"])
    running.terminate()
    assert "interrupted" in cycle.finish(running).out
    until(lambda: not cycle.processes(), seconds=5)
    assert len(cycle.model.requests) == 3


def test_candidates_reach_the_other_reviewer_when_the_quota_ends_at_the_merge(cycle):
    spent = [http_error(429, type="usage_limit_reached")]
    assert "reuses the finished" in deep(cycle, by_focus(spent, Security=send_back(finding("A leak")))).out
    cycle.claude.play(send_back(finding("A leak"), extra={"candidates": [disposal("C1", "kept", 1)]}))
    assert "security by codex (reused)" in deep(cycle, None, "--reviewer", "claude").ok().out
    assert "A leak" in cycle.claude.prompt


@pytest.mark.slow
def test_each_pass_is_shown_every_part_and_finds_no_description_on_disk(cycle):
    cycle.write("big.py", "".join(f"value_{number} = 'some text'\n" for number in range(14_000)))
    directory, saved = cycle.dir, []
    deep(cycle, lambda _: saved.append(any(directory.glob("codex-code*.request.md"))) or approve()).ok()
    assert saved == [False] * 6 + [True] * 2
    assert sum("+value_13999 " in prompt_of(request) for request in cycle.model.requests) == 4
