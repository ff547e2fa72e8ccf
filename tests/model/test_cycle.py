from typing import get_args

import pytest

from codex_review.model import counters, transitions
from codex_review.model.action import Action, Kind, next_action
from codex_review.model.record import Failure
from codex_review.views.next_step import for_a_person, for_an_agent
from tests.model.cycles import after_round, claim, moment, new_cycle


def played(story, limit=5):
    """Each word is a round: its phase, then + for an approval, - for a new blocker, = for upholding all."""
    cycle = new_cycle(limit)
    for word in story.split():
        ruled = {each.id: "open" if word[-1] == "=" else "fixed" for each in cycle.findings}
        raised = [claim(str(len(cycle.rounds)), caused_by_last_change="!" in word)] if word[-1] == "-" else []
        cycle = after_round(cycle, word[:4], *raised, **ruled)
    return cycle


@pytest.mark.parametrize(
    ("story", "plan", "code"),
    [
        ("", 0, 0),
        ("plan- plan+", 2, 0),
        ("plan- plan+ code-", 0, 1),
        ("code- code= plan+", 1, 2),
        ("code- plan+ code= plan+ code=", 0, 3),
        ("plan- code- plan= code=", 2, 2),
    ],
)
def test_each_phase_keeps_its_count_until_it_is_left_approved(story, plan, code):
    cycle = played(story)
    assert [counters.tally(cycle, phase).iteration for phase in ("plan", "code")] == [plan, code]


def test_reset_restarts_both_counts_and_keeps_the_findings():
    cycle = transitions.reset(played("plan- code-"), 7)
    assert [counters.tally(cycle, phase).iteration for phase in ("plan", "code")] == [0, 0]
    assert (cycle.max_iterations, len(cycle.findings), cycle.verdict) == (7, 2, None)


@pytest.mark.parametrize(
    ("story", "limit", "kind"),
    [
        ("", 5, "send first"),
        ("plan-", 5, "answer"),
        ("plan+", 5, "put plan to user"),
        ("code- code=", 5, "answer"),
        ("code- code= code=", 5, "ask about upheld"),
        ("code- code-", 2, "ask about limit"),
        ("code- code!-", 5, "answer"),
        ("code- code!- code!-", 5, "ask about churn"),
        ("code- code+", 5, "finish"),
    ],
)
def test_the_next_action(story, limit, kind):
    assert next_action(played(story, limit)).kind == kind


def test_after_a_failure_the_next_action_is_its_fix():
    cycle = transitions.fail(played("plan+"), "attempt", Failure("code", "Cause.", "Log in."), moment())
    assert (for_an_agent(next_action(cycle)), cycle.verdict, cycle.iteration) == ("Log in.", None, 1)


@pytest.mark.parametrize("kind", get_args(Kind))
def test_every_action_has_words_and_passes_the_reviewers_question_on(kind):
    action = Action(kind, findings=["F1"], question="Keep {it}?", detail="{name}")
    assert "Keep {it}?" in for_an_agent(action)
    assert "question" in for_a_person(action)
