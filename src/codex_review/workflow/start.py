"""Starting a cycle."""

import time
from pathlib import Path

from msgspec import Struct

from codex_review.approvals.scope import next_scope
from codex_review.change.request import Text
from codex_review.config import Config
from codex_review.model import findings as ledger
from codex_review.model.record import Cycle, Finding, ReviewerName
from codex_review.model.session import Session
from codex_review.prompts import prompt
from codex_review.reviewers import make_reviewer, refuse_inside_sandbox
from codex_review.reviewers.process import orderly_interrupts
from codex_review.reviewers.protocol import Reviewer
from codex_review.rounds.attempt import remember_session, session_for, workspace_for
from codex_review.rounds.conversation import Conversation
from codex_review.store import files
from codex_review.store.branch import Store, claude_session
from codex_review.store.lock import Hold
from codex_review.store.paths import TASK, Paths
from codex_review.text import clip
from codex_review.workflow.lifecycle import archive_present, previous_cycle, unsilence


class Opened(Struct):
    session: Session
    archived: Path | None
    abandoned_blockers: list[Finding]


def init(
    store: Store, config: Config, task: Text, label: str, limit: int | None, reviewer: ReviewerName | None
) -> Opened:
    """The new cycle is made ready beside the old one, so that a failure leaves the old one as it was."""
    paths = store.paths
    store.require_writable()
    previous_cycle(store)
    refuse_inside_sandbox()
    program = make_reviewer(reviewer or config.reviewers[0], config)
    with store.writing("init") as hold, orderly_interrupts():
        previous = previous_cycle(store)
        cycle = Cycle(phase="initialized", task_description=label, max_iterations=limit or config.max_iterations)
        cycle.claude_session, cycle.chosen_reviewer = claude_session(), reviewer
        cycle.scope, cycle.left_out = next_scope(paths, previous), task.left_out(paths.location.root)
        staged = store.stage()
        try:
            files.replace(staged / TASK, task.data)
            session = _open_session(paths, hold, config, cycle, task, program)
            remember_session(cycle, program.name, session)
            store.save(cycle, staged)
            archived = archive_present(store, previous)
        except BaseException:
            files.remove_tree(staged)
            raise
        store.promote_staged()
        unsilence(paths)
    return Opened(session, archived, ledger.all_blockers(previous) if previous else [])


def _open_session(paths: Paths, hold: Hold, config: Config, cycle: Cycle, task: Text, reviewer: Reviewer) -> Session:
    started = time.monotonic()
    workspace = workspace_for(paths, hold, paths.staged / "codex-init.log")
    briefing = prompt.briefing(reviewer.abilities, task.text, paths.home / TASK, prompt.WORK_BYTES)
    files.replace(workspace.log, "")
    files.replace(paths.staged / "codex-init.prompt.md", briefing)
    session = session_for(cycle, config, reviewer.name)
    # An attached session gets the briefing with its first round.
    if not config.reviewer_prompt and (ready := session if session.id else reviewer.open_session(briefing, workspace)):
        return ready
    conversation = Conversation(reviewer, session, workspace)
    work = clip(config.reviewer_prompt, prompt.CONTEXT_BYTES) or "No preparation is needed."
    turn = conversation.say(prompt.join(briefing, prompt.template("opening", work=work)), None, "prompt")
    if turn.failure:
        raise turn.failure
    cycle.tokens, cycle.seconds = conversation.tokens, round(time.monotonic() - started, 2)
    return conversation.session
