"""What became of the cycle that a Claude session was working on."""

from datetime import datetime

from codex_review.hosts.claude.hooks.event import Event
from codex_review.model import replacement
from codex_review.model.record import Cycle
from codex_review.store.ledger_file import read_ledger
from codex_review.store.paths import Paths
from codex_review.text import one_line


def replacement_notice(event: Event, cycle: Cycle | None) -> str:
    """What a round would tell this session, if the branch's open cycle has replaced its own."""
    if cycle is None or cycle.closed or not replacement.is_a_stranger(cycle, event.session):
        return ""
    refusal = replacement.refusal(cycle, read_ledger(event.paths), event.session)
    if not refusal:
        return ""
    return f"{one_line(refusal.cause, 1000)}\n{refusal.fix}"


def left_behind(paths: Paths, session: str) -> Cycle | None:
    """The session's open cycle on the branch that this one was made from."""
    from codex_review.store.archive import open_cycles_elsewhere

    for cycle in open_cycles_elsewhere(paths):
        if cycle.author_session == session and cycle.started_at and _was_branched_since(paths, cycle):
            return cycle
    return None


def _was_branched_since(paths: Paths, cycle: Cycle) -> bool:
    """A branch with commits of its own from before the cycle is other work."""
    from codex_review.git.command import Git

    before = int(datetime.fromisoformat(cycle.started_at).timestamp()) - 1
    own = ("HEAD", f"^refs/heads/{cycle.branch}")
    return not Git(paths.location.root).maybe("rev-list", "-1", f"--min-age={before}", *own, "--")
