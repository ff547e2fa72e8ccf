"""Which parts go into a round's prompts, given what a session already knows."""

from pathlib import Path

from codex_review.change.subject import Presentation, Subject
from codex_review.config import Config
from codex_review.model import transitions as progression
from codex_review.model.record import Cycle, Round
from codex_review.model.session import Session
from codex_review.prompts import prompt
from codex_review.reviewers.protocol import Reviewer
from codex_review.rounds.prepare import Request
from codex_review.store.paths import TASK
from codex_review.store.reading import read_text
from codex_review.text import digest_of


class Composer:
    def __init__(self, directory: Path, config: Config, cycle: Cycle, pending: Round, request: Request) -> None:
        self._directory, self._cycle, self._round = directory, cycle, pending
        self._text, self._focus = request.text, request.focus
        self._guide = config.plan_guide if pending.phase == "plan" else config.code_guide

    def for_round(
        self, reviewer: Reviewer, session: Session, subject: Subject, candidates: str
    ) -> tuple[str, Presentation]:
        cycle, pending = self._cycle, self._round
        known = [r for r in cycle.rounds if session.briefed and r.session == session.id and not r.stored]
        previous = next((each for each in reversed(known) if each.phase == pending.phase), None)
        presentation = subject.show(previous)
        text = prompt.join(
            "" if session.briefed else self._briefing(reviewer),
            f"# {pending.phase.capitalize()} review, round {pending.iteration}",
            f"Task: {cycle.task_description}" if cycle.task_description and session.briefed else "",
            prompt.instructions(pending.phase, self._guide, first=previous is None),
            self._approved_plan(known),
            presentation.text,
            self._description(),
            self._unrecorded_rounds(),
            prompt.findings_so_far(cycle, pending.phase),
            candidates,
            prompt.closing(cycle.calibrated),
        )
        return text, presentation

    def for_pass(self, reviewer: Reviewer, focus: str, work: Presentation) -> str:
        """A pass gets neither the author's description nor the earlier findings."""
        rules, closing = (
            prompt.instructions(self._round.phase, self._guide, first=True),
            prompt.closing(self._cycle.calibrated),
        )
        return prompt.join(self._briefing(reviewer), rules, focus, self._approved_plan([]), work.text, closing)

    def pass_inputs(self) -> str:
        """Names what a pass is told, apart from its focus."""
        cycle = self._cycle
        task = self._focus if cycle.once else cycle.started_at
        return digest_of(ascii((task, self._round.subject, self._approved_plan([]), self._guide)))

    def _briefing(self, reviewer: Reviewer) -> str:
        saved = self._directory / TASK
        task = read_text(saved) or self._cycle.task_description
        if self._cycle.once or not task:
            said = f"The user says this about the work, and what to look at above all:\n\n{self._focus}\n\n"
            task = f"{said * bool(self._focus)}Where the intent is not stated, infer it from the work and its commits."
        return prompt.briefing(reviewer.abilities, task, saved)

    def _approved_plan(self, known: list[Round]) -> str:
        approved = self._cycle.approved_plan
        if self._round.phase == "plan":
            return ""
        if approved is None:
            inherited = self._directory / "plan.md"
            is_inherited = not self._cycle.latest_plan and inherited.is_file()
            return f"## The plan\n\nThe author planned this work in {inherited}" if is_inherited else ""
        saved = self._directory / approved.file
        last_plan = next((each.subject for each in reversed(known) if each.phase == "plan"), None)
        if last_plan == approved.digest:
            return f"## The approved plan\n\nIt is the plan that you last reviewed, and it is saved in {saved}"
        edited = "The user edited it when approving it, and this version counts.\n\n" * approved.edited_by_user
        text = read_text(saved) or "(Its file has been removed.)"
        return f"## The approved plan\n\n{edited}{prompt.material('plan', text, saved, prompt.CONTEXT_BYTES)}"

    def _unrecorded_rounds(self) -> str:
        """A cycle of the shell plugin has notes, but no ledger."""
        cycle, pending = self._cycle, self._round
        note = self._directory / progression.note_file(pending.phase, pending.iteration - 1)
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
