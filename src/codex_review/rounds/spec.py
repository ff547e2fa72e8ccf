"""What goes into a round, and what comes out of it. All of it is plain values."""

from msgspec import Struct

from codex_review.change.presentation import Presentation
from codex_review.config import Config
from codex_review.errors import ReviewError
from codex_review.lab.stock import Stock
from codex_review.model.approval import Approval
from codex_review.model.finding import Finding, Fix, Sighting
from codex_review.model.record import Round, Scope
from codex_review.model.session import Session, Tokens
from codex_review.prompts.answer import Ruling
from codex_review.prompts.compose import Brief
from codex_review.rounds.request import Request


class Spec(Struct, frozen=True, kw_only=True):
    """A round before it is sent."""

    request: Request
    config: Config
    # The round's number, place and subject, with nothing of its answer yet.
    pending: Round
    brief: Brief
    reviewers: tuple[str, ...]
    session: Session
    # The work, for a session that has seen none of it, and for `session` if that has.
    whole: Presentation
    update: Presentation | None = None
    # The sandbox that the session has been told of, and whether it last reviewed the approved plan.
    known_sandbox: str | None = None
    session_has_plan: bool = False
    # What the lab's copies are made from, and what to save in the cycle's directory, by name.
    stock: Stock
    files: dict[str, str | bytes] = {}
    # The cycle's findings with those that are carried in, each at its present place.
    findings: list[Finding] = []
    deep: bool = False
    # Name the request and what a deep pass is told, so that an identical one can get the stored answer.
    key: str = ""
    pass_key: str = ""
    # The same for the project's check. Empty where none is to run.
    check_key: str = ""
    # What the cycle keeps if there is a verdict.
    scope: Scope | None = None
    left_out: dict[str, str] = {}
    author_session: str = ""


class Outcome(Struct, frozen=True, kw_only=True):
    """A usable answer."""

    # `spec.pending`, filled in.
    done: Round
    session: Session
    # `spec.findings`, each with its proof's latest run.
    findings: list[Finding]
    rulings: dict[str, Ruling]
    raised: list[Finding]
    # What the session was shown.
    shown: Presentation
    # For each of `done.candidates` that holds, its place in `raised`.
    positions: dict[str, int]
    # Everything that the reviewer said.
    replies: list[str]


class Evidence(Struct, frozen=True, kw_only=True):
    """What the repository has to say about an outcome."""

    # The work in which each raised finding was seen. By id, the same for each upheld one, and each fixed one's fix.
    raised: list[Sighting]
    upheld: dict[str, Sighting] = {}
    fixes: dict[str, Fix] = {}
    # Other cycles' findings in the files that the raised ones cite.
    known: list[Finding] = []
    # What an approval would cover.
    approval: Approval | None = None


class Failed(Struct, frozen=True):
    error: ReviewError
    session: Session
    seconds: float
    tokens: Tokens
    replies: list[str]
