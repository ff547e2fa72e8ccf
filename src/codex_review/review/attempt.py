"""One attempt at a round that needs the reviewer: prepare, ask, check the answer, apply it to the ledger."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from codex_review.errors import ReviewError
from codex_review.review import evidence, ledger, progression, prompt
from codex_review.review.answer import Answer, Expected
from codex_review.review.interview import Interview
from codex_review.review.preparation import Request
from codex_review.review.subject import Subject
from codex_review.reviewers import make_reviewer
from codex_review.reviewers.protocol import Reviewer, Setting
from codex_review.store import files
from codex_review.store.config import Config
from codex_review.store.lock import Hold
from codex_review.store.paths import TASK, Paths
from codex_review.store.reading import read_text
from codex_review.store.record import Cycle, ReviewerName, Round, Session, Tokens
from codex_review.text import digest_of, one_line

if TYPE_CHECKING:
    from codex_review.review.deep import Passes


def setting_for(paths: Paths, hold: Hold, log: Path, name: str = "") -> Setting:
    scratch = paths.scratch / (name or "reviewer")
    scratch.mkdir(exist_ok=True)
    label = f"{name}: " if name else ""
    return Setting(
        paths.location.root,
        scratch,
        log.parent,
        log,
        hold.adopt,
        lambda text: hold.report(label + one_line(text)),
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


class Attempt:
    """Fills in `pending`. The ledger changes only once the answer has passed every check."""

    def __init__(
        self,
        paths: Paths,
        hold: Hold,
        config: Config,
        cycle: Cycle,
        pending: Round,
        subject: Subject,
        request: Request,
    ) -> None:
        self._paths, self._hold, self._config = paths, hold, config
        self._cycle, self._round, self._subject, self._text = cycle, pending, subject, request.text
        self._focus = request.focus
        self._directory = paths.home
        self._guide = config.plan_guide if pending.phase == "plan" else config.code_guide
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
        files.replace(self._directory / progression.request_file(pending), self._text.data)
        session = session_for(cycle, self._config, pending.reviewer)
        self._interview = interview = Interview(programs[0], session, self._setting())
        blockers = [finding.id for finding in ledger.blockers(cycle, pending.phase)]
        expected = Expected(blockers, list(self._passes.claims) if self._passes else (), cycle.calibrated)
        try:
            answer = interview.answer(self._compose, expected)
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
        work, plan = self._subject.show(None), self._approved_plan(None)

        def compose(reviewer: Reviewer, focus: str) -> str:
            rules = prompt.instructions(phase, self._guide, first=True)
            return prompt.join(self._briefing(reviewer), rules, focus, plan, work.text, self._closing())

        cycle = self._cycle
        inputs = ("" if cycle.once else cycle.started_at, self._subject.digest, plan, self._guide, self._focus)
        self._round.passes = passes.records
        passes.run(compose, self._setting, digest_of(ascii(inputs)), must_read=bool(work.left_to_reviewer))

    def _compose(self, session: Session) -> str:
        assert self._interview
        cycle, pending = self._cycle, self._round
        known = [r for r in cycle.rounds if session.briefed and r.session == session.id and not r.stored]
        previous = next((each for each in reversed(known) if each.phase == pending.phase), None)
        self._showing = self._subject.show(previous)
        return prompt.join(
            "" if session.briefed else self._briefing(self._interview.reviewer),
            f"# {pending.phase.capitalize()} review, round {pending.iteration}",
            f"Task: {cycle.task_description}" if cycle.task_description and session.briefed else "",
            prompt.instructions(pending.phase, self._guide, first=previous is None),
            self._approved_plan(known),
            self._showing.text,
            self._description(),
            self._unrecorded_rounds(),
            prompt.findings_so_far(cycle, pending.phase),
            self._passes.for_merging() if self._passes else "",
            self._closing(),
        )

    def _briefing(self, reviewer: Reviewer) -> str:
        saved = self._directory / TASK
        task = read_text(saved) or self._cycle.task_description
        if self._cycle.once or not task:
            said = f"The user says this about the work, and what to look at above all:\n\n{self._focus}\n\n"
            task = f"{said * bool(self._focus)}Where the intent is not stated, infer it from the work and its commits."
        return prompt.briefing(reviewer.abilities, task, saved)

    def _closing(self) -> str:
        return prompt.closing(self._cycle.calibrated)

    def _approved_plan(self, known: list[Round] | None) -> str:
        approved = self._cycle.approved_plan
        if self._round.phase == "plan":
            return ""
        if approved is None:
            inherited = self._directory / "plan.md"
            is_inherited = not self._cycle.latest_plan and inherited.is_file()
            return f"## The plan\n\nThe author planned this work in {inherited}" if is_inherited else ""
        saved = self._directory / approved.file
        last_plan = next((each.subject for each in reversed(known or []) if each.phase == "plan"), None)
        if last_plan == approved.digest:
            return f"## The approved plan\n\nIt is the plan that you last reviewed, and it is saved in {saved}"
        edited = "The user edited it when approving it, and this version counts.\n\n" * approved.edited_by_user
        text = read_text(saved) or "(Its file has been removed.)"
        return f"## The approved plan\n\n{edited}{prompt.material('plan', text, saved, prompt.CONTEXT_BYTES)}"

    def _unrecorded_rounds(self) -> str:
        """A cycle of the shell plugin has notes, but no ledger."""
        cycle, pending = self._cycle, self._round
        note = self._directory / "notes" / f"{pending.phase}-review-{pending.iteration - 1}.md"
        text = None if cycle.last_round(pending.phase) else read_text(note)
        if not text:
            return ""
        return prompt.template("takeover", note=prompt.material("note", text, note, prompt.CONTEXT_BYTES))

    def _description(self) -> str:
        if self._round.phase == "plan" or not self._text.text:
            return ""
        saved = self._directory / progression.request_file(self._round)
        shown = prompt.material("description", self._text.text, saved, prompt.WORK_BYTES)
        return f"## The author's description\n\nThese are claims to check.\n\n{shown}"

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
