"""One attempt at a round that needs the reviewer: prepare, ask, check the answer, apply it to the ledger."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from codex_review.change.request import Text
from codex_review.change.subject import Subject
from codex_review.config import Config
from codex_review.errors import ReviewError
from codex_review.model import findings as ledger
from codex_review.model import transitions as progression
from codex_review.model.record import Cycle, ReviewerName, Round
from codex_review.model.session import Session, Tokens
from codex_review.prompts.answer import Answer, Expected
from codex_review.reviewers import make_reviewer
from codex_review.reviewers.protocol import Reviewer, Workspace
from codex_review.rounds import evidence
from codex_review.rounds.composer import Composer
from codex_review.rounds.conversation import Conversation
from codex_review.rounds.prepare import Request
from codex_review.store import files
from codex_review.store.lock import Hold
from codex_review.store.paths import Paths
from codex_review.text import one_line

if TYPE_CHECKING:
    from codex_review.rounds.deep import Passes


def workspace_for(paths: Paths, hold: Hold, log: Path, name: str = "") -> Workspace:
    scratch = paths.scratch / (name or "reviewer")
    scratch.mkdir(exist_ok=True)
    label = f"{name}: " if name else ""
    return Workspace(
        paths.location.root, scratch, log.parent, log, hold.adopt, lambda text: hold.report(label + one_line(text))
    )


def session_for(cycle: Cycle, config: Config, reviewer: ReviewerName) -> Session:
    """`config.env` outranks the state. An id that the tool did not create is the user's."""
    known = cycle.sessions.get(reviewer)
    wanted = (config.session_id or cycle.session_id) if reviewer == "codex" else ""
    if known and wanted in ("", known.id):
        is_configured = reviewer == "codex" and bool(config.session_id)
        return Session(known.id, known.ours and not is_configured, known.briefed, known.total)
    return Session(wanted, ours=not wanted)


def remember_session(cycle: Cycle, reviewer: ReviewerName, session: Session) -> None:
    if session.id and (session.briefed or reviewer not in cycle.sessions):
        cycle.sessions[reviewer] = session
        if reviewer == "codex" and (session.ours or not cycle.session_id):
            cycle.session_id = session.id


def save_request(directory: Path, pending: Round, text: Text) -> None:
    files.replace(directory / progression.request_file(pending), text.data)


class Attempt:
    """Fills in `pending`. The ledger changes only once the answer has passed every check."""

    def __init__(
        self, paths: Paths, hold: Hold, config: Config, cycle: Cycle, pending: Round, subject: Subject, request: Request
    ) -> None:
        self._paths, self._hold, self._config = paths, hold, config
        self._cycle, self._round, self._subject, self._text = cycle, pending, subject, request.text
        self._directory = paths.home
        self._composer = Composer(self._directory, config, cycle, pending, request)
        self._conversation: Conversation | None = None
        self._passes: Passes | None = None

    @property
    def reply(self) -> str:
        """Everything that the reviewer said, if it took more than one turn."""
        return "\n\n".join(self._conversation.replies) if self._conversation else ""

    @property
    def tokens(self) -> Tokens:
        return sum((part.tokens for part in (self._conversation, self._passes) if part), Tokens())

    def run(self, reviewers: Sequence[ReviewerName], deep: bool, tell: Callable[[str], None]) -> None:
        cycle, pending = self._cycle, self._round
        programs = [make_reviewer(name, self._config) for name in (reviewers if deep else reviewers[:1])]
        if deep:
            self._run_passes(programs, tell)
            save_request(self._directory, pending, self._text)
        session = session_for(cycle, self._config, pending.reviewer)
        self._conversation = conversation = Conversation(programs[0], session, self._workspace())
        blockers = [finding.id for finding in ledger.blockers(cycle, pending.phase)]
        expected = Expected(blockers, list(self._passes.claims) if self._passes else (), cycle.calibrated)
        try:
            answer = conversation.answer(partial(self._compose, programs[0]), expected)
        finally:
            remember_session(cycle, pending.reviewer, conversation.session)
            pending.session = conversation.session.id
            pending.notices += conversation.notices
        self._apply(answer, conversation)

    def done(self) -> None:
        if self._passes:
            self._passes.forget()

    def _workspace(self, name: str = "") -> Workspace:
        log = self._directory / f"{self._round.attempt}{'.' if name else ''}{name}.log"
        return workspace_for(self._paths, self._hold, log, name)

    def _run_passes(self, programs: list[Reviewer], tell: Callable[[str], None]) -> None:
        from codex_review.rounds.deep import Passes

        phase = self._round.phase
        self._passes = passes = Passes(phase, programs, self._cycle.calibrated, self._paths.passes)
        names = ", ".join(f"{each.name} ({each.reviewer})" for each in passes.records)
        tell(f"Deep review: {len(passes.records)} passes in parallel, then one merge. Passes: {names}")
        work = self._subject.show(None)
        self._round.passes = passes.records
        compose = partial(self._composer.for_pass, work=work)
        passes.run(compose, self._workspace, self._composer.pass_inputs(), must_read=bool(work.left_to_reviewer))

    def _compose(self, reviewer: Reviewer, session: Session) -> str:
        candidates = self._passes.for_merging() if self._passes else ""
        text, self._presentation = self._composer.for_round(reviewer, session, self._subject, candidates)
        return text

    def _apply(self, answer: Answer, conversation: Conversation) -> None:
        cycle, pending, phase = self._cycle, self._round, self._round.phase
        root, presentation = self._paths.location.root, self._presentation
        raised = [
            evidence.checked_finding(claim, phase, root, self._subject, conversation.commands)
            for claim in answer.findings
        ]
        ledger.note_answers(cycle, phase, pending.number, self._text.text)
        for ruling in sorted(answer.rulings, key=lambda each: each.status != "open"):
            ledger.apply_ruling(cycle, phase, pending.number, ruling.id, ruling.status, ruling.reason)
        for finding in cycle.findings:
            if finding.phase == phase and finding.status == "open" and not presentation.seen_before(finding.file):
                evidence.follow(finding, self._subject)
        review = progression.real_reviews(cycle, phase) + 1
        ids = ledger.add_findings(cycle, pending.number, raised, review, presentation.seen_before)
        pending.unread = bool(presentation.left_to_reviewer) and not conversation.has_read
        if pending.unread and ledger.verdict(cycle, phase) == "APPROVED":
            raise conversation.reviewer.sandbox_fault(conversation.workspace) or ReviewError(
                "The reviewer approved without running one successful command, though this did not fit "
                f"in its prompt: {presentation.left_to_reviewer}.",
                "Run the same command again, or review the work in smaller parts.",
            )
        pending.summary = answer.summary
        pending.candidates = self._passes.accounted(answer, ids) if self._passes else []
        pending.extent = self._subject.close(conversation.has_read)
        files.replace(self._directory / "last_response.txt", conversation.replies[-1])
        if len(conversation.replies) > 1:
            files.replace(conversation.beside_log("reply.md"), self.reply)
