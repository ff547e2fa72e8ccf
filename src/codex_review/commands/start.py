"""Starting a cycle."""

import time
from pathlib import Path

from msgspec import Struct

from codex_review.approvals import ledger
from codex_review.change.request import Text
from codex_review.commands.lifecycle import archive_present, previous_cycle, unsilence
from codex_review.config import Config
from codex_review.git.command import Git
from codex_review.model import transitions
from codex_review.model.finding import Finding
from codex_review.model.record import Cycle, Scope, now
from codex_review.model.session import Session
from codex_review.prompts import compose, prompt
from codex_review.reviewers.programs import make_reviewer, refuse_inside_sandbox
from codex_review.reviewers.protocol import InstructionsRefused
from codex_review.rounds import published
from codex_review.rounds.conversation import Conversation
from codex_review.rounds.request import session_for
from codex_review.rounds.runner import Runner
from codex_review.sandbox.process import orderly_interrupts
from codex_review.store import files
from codex_review.store.branch import Store
from codex_review.store.paths import TASK
from codex_review.text import clip


class Opened(Struct):
    session: Session
    archived: Path | None
    abandoned_blockers: list[Finding]


def init(store: Store, config: Config, task: Text, label: str, limit: int | None, reviewer: str | None) -> Opened:
    """The new cycle is made ready beside the old one, so that a failure leaves the old one as it was."""
    paths = store.paths
    store.require_writable()
    previous_cycle(store)
    refuse_inside_sandbox()
    name = reviewer or config.reviewers[0]
    make_reviewer(name, config)
    with store.writing("init") as hold, orderly_interrupts(), Runner(paths, hold, config, [name]) as runner:
        previous = previous_cycle(store)
        scope = Scope(Git(paths.location.root).commit("HEAD") or "")
        cycle = transitions.blank(limit or config.max_iterations, now())
        left_out = task.left_out(paths.location.root)
        cycle = transitions.begin(cycle, runner.masker.mask(label), scope, left_out, reviewer, store.author_session)
        task = task.masked(runner.masker)
        config = _as_published(store, config)
        staged = store.stage()
        try:
            files.replace(staged / TASK, task.data)
            cycle, session = _open_session(runner, config, cycle, task, name)
            store.save(cycle, staged)
            archived = archive_present(store, previous)
        except BaseException:
            files.remove(staged)
            raise
        store.promote_staged()
        ledger.record_cycle(store, cycle)
        unsilence(store)
    return Opened(session, archived, previous.blockers() if previous else [])


def _as_published(store: Store, config: Config) -> Config:
    if not store.tracked:
        return config
    with ledger.open_branch(store, None) as branch:
        return published.config_at(store, branch, published.base_commit(branch, config), config)


def _open_session(runner: Runner, config: Config, cycle: Cycle, task: Text, name: str) -> tuple[Cycle, Session]:
    started, paths = time.monotonic(), runner.paths
    reviewer = runner.reviewer(name)
    workspace = runner.workspace(paths.staged / "codex-init.log")
    workspace.cycle_directory = paths.staged
    briefing = compose.task_section(compose.Document(task.text, paths.home / TASK), prompt.WORK_BYTES)
    files.replace(workspace.log, "")
    files.replace(paths.staged / "codex-init.prompt.md", briefing)
    session = session_for(cycle, config, name)
    if not config.reviewer_prompt:
        # An attached session gets the briefing with its first round.
        ready = session if session.id else reviewer.open_session(briefing, workspace)
        if ready:
            return transitions.remember_session(cycle, name, ready), ready
    work = clip(config.reviewer_prompt, prompt.CONTEXT_BYTES) or "No preparation is needed."
    opening = prompt.join(briefing, reviewer.abilities, prompt.template("opening", work=runner.masker.mask(work)))
    conversation = Conversation(reviewer, session, workspace)
    failure = conversation.say(opening, None, "prompt").failure
    if isinstance(failure, InstructionsRefused) and session.ours:
        conversation.session = Session()
        failure = conversation.say(opening, None, "prompt").failure
    if failure:
        raise failure
    cycle = transitions.spend(cycle, time.monotonic() - started, conversation.tokens)
    return transitions.remember_session(cycle, name, conversation.session), conversation.session
