"""One attempt at a round that needs the reviewer: prepare, ask, check the answer, apply it to the ledger."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from codex_review.errors import ReviewError
from codex_review.review import evidence, ledger, progression
from codex_review.review.answer import Answer, Expected
from codex_review.review.composer import Composer
from codex_review.review.interview import Interview
from codex_review.review.preparation import Request
from codex_review.review.request import Text
from codex_review.review.subject import Subject
from codex_review.reviewers import make_reviewer
from codex_review.reviewers.protocol import Reviewer, Setting
from codex_review.store import files
from codex_review.store.config import Config
from codex_review.store.lock import Hold
from codex_review.store.paths import Paths
from codex_review.store.record import Cycle, ReviewerName, Round, Session, Tokens
from codex_review.text import one_line

if TYPE_CHECKING:
    from codex_review.review.deep import Passes


def setting_for(paths: Paths, hold: Hold, log: Path, name: str = "") -> Setting:
    scratch = paths.scratch / (name or "reviewer")
    scratch.mkdir(exist_ok=True)
    label = f"{name}: " if name else ""
    return Setting(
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
        self._interview: Interview | None = None
        self._passes: Passes | None = None

    @property
    def reply(self) -> str:
        """Everything that the reviewer said, if it took more than one turn."""
        return "\n\n".join(self._interview.replies) if self._interview else ""

    @property
    def tokens(self) -> Tokens:
        return sum((part.tokens for part in (self._interview, self._passes) if part), Tokens())

    def run(self, reviewers: Sequence[ReviewerName], deep: bool, tell: Callable[[str], None]) -> None:
        cycle, pending = self._cycle, self._round
        programs = [make_reviewer(name, self._config) for name in (reviewers if deep else reviewers[:1])]
        if deep:
            self._run_passes(programs, tell)
            save_request(self._directory, pending, self._text)
        session = session_for(cycle, self._config, pending.reviewer)
        self._interview = interview = Interview(programs[0], session, self._setting())
        blockers = [finding.id for finding in ledger.blockers(cycle, pending.phase)]
        expected = Expected(blockers, list(self._passes.claims) if self._passes else (), cycle.calibrated)
        try:
            answer = interview.answer(partial(self._compose, programs[0]), expected)
        finally:
            remember_session(cycle, pending.reviewer, interview.session)
            pending.session = interview.session.id
            pending.notices += interview.notices
        self._apply(answer, interview)

    def done(self) -> None:
        if self._passes:
            self._passes.forget()

    def _setting(self, name: str = "") -> Setting:
        log = self._directory / f"{self._round.attempt}{'.' if name else ''}{name}.log"
        return setting_for(self._paths, self._hold, log, name)

    def _run_passes(self, programs: list[Reviewer], tell: Callable[[str], None]) -> None:
        from codex_review.review.deep import Passes

        phase = self._round.phase
        self._passes = passes = Passes(phase, programs, self._cycle.calibrated, self._paths.passes)
        names = ", ".join(f"{each.name} ({each.reviewer})" for each in passes.records)
        tell(f"Deep review: {len(passes.records)} passes in parallel, then one merge. Passes: {names}")
        work = self._subject.show(None)
        self._round.passes = passes.records
        compose = partial(self._composer.for_pass, work=work)
        passes.run(compose, self._setting, self._composer.pass_inputs(), must_read=bool(work.left_to_reviewer))

    def _compose(self, reviewer: Reviewer, session: Session) -> str:
        candidates = self._passes.for_merging() if self._passes else ""
        text, self._showing = self._composer.for_round(reviewer, session, self._subject, candidates)
        return text

    def _apply(self, answer: Answer, interview: Interview) -> None:
        cycle, pending, phase = self._cycle, self._round, self._round.phase
        root, showing = self._paths.location.root, self._showing
        raised = [
            evidence.checked_finding(claim, phase, root, self._subject, interview.commands) for claim in answer.findings
        ]
        ledger.note_answers(cycle, phase, pending.number, self._text.text)
        for ruling in sorted(answer.rulings, key=lambda each: each.status != "open"):
            ledger.apply_ruling(cycle, phase, pending.number, ruling.id, ruling.status, ruling.reason)
        for finding in cycle.findings:
            if finding.phase == phase and finding.status == "open" and not showing.seen_before(finding.file):
                evidence.follow(finding, self._subject)
        review = progression.real_reviews(cycle, phase) + 1
        ids = ledger.add_findings(cycle, pending.number, raised, review, showing.seen_before)
        pending.unread = bool(showing.left_to_reviewer) and not interview.has_read
        if pending.unread and ledger.verdict(cycle, phase) == "APPROVED":
            raise interview.reviewer.sandbox_fault(interview.setting) or ReviewError(
                "The reviewer approved without running one successful command, though this did not fit "
                f"in its prompt: {showing.left_to_reviewer}.",
                "Run the same command again, or review the work in smaller parts.",
            )
        pending.summary = answer.summary
        pending.candidates = self._passes.accounted(answer, ids) if self._passes else []
        pending.extent = self._subject.close(interview.has_read)
        files.replace(self._directory / "last_response.txt", interview.replies[-1])
        if len(interview.replies) > 1:
            files.replace(interview.beside_log("reply.md"), self.reply)
