"""A round is run from plain values, with no cycle and no ledger."""

import os
from unittest import mock

from codex_review.change.presentation import Presentation
from codex_review.change.request import Text
from codex_review.config import Config
from codex_review.git.location import find
from codex_review.lab.stock import Stock
from codex_review.model.record import Round
from codex_review.model.session import Session
from codex_review.prompts.compose import Brief, Document
from codex_review.prompts.rules import Rules
from codex_review.rounds.request import Request
from codex_review.rounds.run import run
from codex_review.rounds.runner import Runner
from codex_review.rounds.spec import Failed, Spec
from codex_review.store.branch import Store
from codex_review.store.paths import Paths
from testbed.replies import approve, http_error


def test_a_literal_spec_gets_an_outcome_or_a_failure(repo):
    task = Document("Add a mean", repo.root / "task.md")
    pending = Round(number=1, position=1, phase="plan", iteration=1, limit=5, attempt="a", subject="", reviewer="codex")
    spec = Spec(
        request=Request(phase="plan", text=Text()),
        config=Config(),
        pending=pending,
        brief=Brief(
            phase="plan",
            position=1,
            label="Mean",
            task=task,
            guide="",
            calibrated=True,
            rules=Rules(),
            directory=task.path.parent,
        ),
        reviewers=("codex",),
        session=Session(),
        whole=Presentation(["Divide the total by the count."]),
        stock=Stock(repo.repo, repo.repo / ".git/objects", repo.git("rev-parse", "HEAD^{tree}"), []),
    )
    with mock.patch.dict(os.environ, repo.env, clear=True):
        store = Store(Paths(find(repo.repo)))
        with store.writing("plan") as hold, Runner(store.paths, hold, spec.config, spec.reviewers) as runner:
            store.claim()
            repo.model.play(approve(summary="A sound plan."), http_error(400))
            outcome, failure = (run(spec, runner, None, print) for _ in range(2))
    assert (outcome.done.summary, outcome.raised) == ("A sound plan.", [])
    assert "Divide the total by the count." in repo.model.prompt
    assert isinstance(failure, Failed)
