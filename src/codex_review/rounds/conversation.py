"""Getting one usable answer out of one session."""

import re
from collections.abc import Callable
from pathlib import Path

from codex_review.errors import ReviewError
from codex_review.model.session import Session, Tokens
from codex_review.prompts import prompt
from codex_review.prompts.answer import Answer, Expected, Unusable
from codex_review.reviewers.protocol import RETRY, Command, Reviewer, SessionLost, Turn, Workspace
from codex_review.store import files
from codex_review.text import one_line


class Conversation:
    """Keeps what the turns cost and showed, also where they end in an error."""

    def __init__(self, reviewer: Reviewer, session: Session, workspace: Workspace) -> None:
        self.reviewer = reviewer
        self.session = session
        self.workspace = workspace
        self.tokens = Tokens()
        self.commands: list[Command] = []
        self.has_read = False
        self.replies: list[str] = []
        self.notices: list[str] = []

    def answer(self, compose: Callable[[Session], str], expected: Expected) -> Answer:
        """`compose` writes the prompt for a session, with as much history as that session lacks."""
        try:
            answer = self._with_one_repair(compose(self.session), expected, "prompt")
        except SessionLost as lost:
            if not (self.session.ours and self.session.briefed):
                raise
            self.notices.append(
                f"{lost.cause} The review went on in a new session, rebuilt from the task, "
                "the approved plan and the findings."
            )
            self.session, self.commands, self.has_read = Session(), [], False
            answer = self._with_one_repair(compose(self.session), expected, "rebuilt.prompt")
        if answer.verdict == "CANNOT_REVIEW":
            raise self.reviewer.sandbox_fault(self.workspace) or ReviewError(
                f"The reviewer could not review the work: {one_line(answer.summary, 1500)}",
                f"Remove that obstacle, then {RETRY}.",
            )
        return answer

    def say(self, text: str, expected: Expected | None, saved_as: str) -> Turn:
        files.replace(self.beside_log(f"{saved_as}.md"), text)
        turn = self.reviewer.ask(text, expected.schema() if expected else None, self.session, self.workspace)
        self.tokens += turn.tokens
        self.commands += turn.commands
        self.has_read |= turn.has_read
        self.replies += filter(None, [turn.answer or turn.reply])
        self.session.briefed |= turn.answer is not None or turn.failure is None
        return turn

    def beside_log(self, suffix: str) -> Path:
        return self.workspace.log.with_suffix(f".{suffix}")

    def _with_one_repair(self, text: str, expected: Expected, saved_as: str) -> Answer:
        try:
            return self._read(self.say(text, expected, saved_as), expected)
        except Unusable as problem:
            repair = prompt.template("repair", problem=str(problem))
            self.notices.append(f"The first reply needed a repair turn: {one_line(str(problem))}")
        was_serious = re.search(r'"severity"\s*:\s*"(critical|important)"', self.replies[-1] if self.replies else "")
        try:
            answer = self._read(self.say(repair, expected, f"repair.{saved_as}"), expected)
            if was_serious and answer.verdict == "APPROVED" and not answer.findings:
                raise Unusable("it dropped the findings of the first reply.")
            return answer
        except Unusable as problem:
            raise ReviewError(
                f"The reviewer gave no usable answer, also when asked again: {one_line(str(problem))}",
                "Run the same command again.",
            ) from None

    def _read(self, turn: Turn, expected: Expected) -> Answer:
        try:
            answer = expected.read(turn.answer)
        except Unusable:
            if turn.failure:
                raise turn.failure from None
            raise
        if turn.failure:
            self.notices.append(f"The answer arrived whole, and then the run failed: {turn.failure.cause}")
        return answer
