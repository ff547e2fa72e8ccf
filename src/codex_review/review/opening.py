"""Starting a cycle."""

import time
from pathlib import Path

from msgspec import Struct

from codex_review.review import ledger, prompt
from codex_review.review.attempt import remember_session, session_for, setting_for
from codex_review.review.interview import Interview
from codex_review.review.lifecycle import archive_present, previous_cycle, unsilence
from codex_review.review.request import Text
from codex_review.review.scope import next_scope
from codex_review.reviewers import make_reviewer, refuse_inside_sandbox
from codex_review.reviewers.process import orderly_interrupts
from codex_review.reviewers.protocol import Reviewer
from codex_review.store import files
from codex_review.store.branch import Store, claude_session
from codex_review.store.config import Config
from codex_review.store.lock import Hold
from codex_review.store.paths import TASK, Paths
from codex_review.store.record import Cycle, Finding, ReviewerName, Session
from codex_review.text import clip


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
    setting = setting_for(paths, hold, paths.staged / "codex-init.log")
    briefing = prompt.briefing(reviewer.abilities, task.text, paths.home / TASK, prompt.WORK_BYTES)
    files.replace(setting.log, "")
    files.replace(paths.staged / "codex-init.prompt.md", briefing)
    session = session_for(cycle, config, reviewer.name)
    # An attached session gets the briefing with its first round.
    if not config.reviewer_prompt and (ready := session if session.id else reviewer.open_session(briefing, setting)):
        return ready
    interview = Interview(reviewer, session, setting)
    work = clip(config.reviewer_prompt, prompt.CONTEXT_BYTES) or "No preparation is needed."
    turn = interview.say(prompt.join(briefing, prompt.template("opening", work=work)), None, "prompt")
    if turn.failure:
        raise turn.failure
    cycle.tokens, cycle.seconds = interview.tokens, round(time.monotonic() - started, 2)
    return interview.session
