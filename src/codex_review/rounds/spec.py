"""What goes into a round, and what comes out of it."""

from msgspec import Struct

from codex_review.change.presentation import Work
from codex_review.config import Config
from codex_review.errors import ReviewError
from codex_review.model.finding import Finding
from codex_review.model.record import Round, Scope
from codex_review.model.session import Session, Tokens
from codex_review.prompts.answer import Ruling
from codex_review.prompts.compose import Brief
from codex_review.rounds.request import Request
from codex_review.rounds.scoping import ScopedChange


class Spec(Struct, frozen=True, kw_only=True):
    """A round before it is sent: the content, the scope, the reviewer and the rules."""

    request: Request
    config: Config
    # The round's number, place and subject, with nothing of its answer yet.
    pending: Round
    # Names the request, so that an identical one can get the stored answer.
    key: str
    work: Work
    change: ScopedChange | None
    brief: Brief
    reviewers: tuple[str, ...]
    deep: bool
    # Names what a deep pass is told, so that a retry can reuse it.
    pass_key: str
    session: Session
    # The session's last round of this phase, and whether it last reviewed the approved plan.
    previous: Round | None
    session_has_plan: bool
    # The cycle's findings, with those that are carried in.
    findings: list[Finding]
    scope: Scope | None
    left_out: dict[str, str]
    claude_session: str


class Outcome(Struct, frozen=True, kw_only=True):
    """A usable answer, checked against the work."""

    # `spec.pending`, filled in.
    done: Round
    session: Session
    # `spec.findings`, each on its present line and with its proof's latest run.
    findings: list[Finding]
    rulings: dict[str, Ruling]
    raised: list[Finding]
    # Other cycles' findings in the files that those cite.
    known: list[Finding]
    # The cited files that the session was shown earlier, and that are unchanged.
    seen_before: set[str | None]
    # What the author's text says about each finding.
    answers: dict[str, str]
    # For each of `done.candidates` that holds, its place in `raised`.
    positions: dict[str, int]
    # Everything that the reviewer said.
    replies: list[str]


class Failed(Struct, frozen=True):
    error: ReviewError
    session: Session
    seconds: float
    tokens: Tokens
    replies: list[str]
