"""Getting usable answers out of one session."""

import re
from collections.abc import Callable, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from codex_review.errors import ReviewError
from codex_review.model.finding import SEVERITIES, is_serious
from codex_review.model.session import Session, Tokens
from codex_review.prompts import prompt
from codex_review.prompts.answer import Answer, Claim, Expected, MergedAnswer, Unusable
from codex_review.reviewers.protocol import InstructionsRefused, Reviewer, SessionLost, Turn
from codex_review.sandbox.process import RETRY
from codex_review.sandbox.workspace import Workspace
from codex_review.store import files
from codex_review.text import one_line


class Objection(Struct, frozen=True):
    """Findings of a usable answer that the reviewer is asked to correct or withdraw."""

    problem: str
    claims: list[Claim]


Critic = Callable[[Answer], Objection | None]


class Conversation:
    """Keeps what the turns cost and showed, also where they end in an error."""

    def __init__(self, reviewer: Reviewer, session: Session, workspace: Workspace) -> None:
        self.reviewer = reviewer
        self.session = session
        self.workspace = workspace
        self.tokens = Tokens()
        self.model = ""
        self.has_read = False
        # Masked.
        self.replies: list[str] = []
        self.notices: list[str] = []

    def review(
        self, compose: Callable[[Session], Sequence[str]], expected: Expected, critic: Critic = lambda _: None
    ) -> Answer:
        """`compose` writes the messages for a session, with as much history as that session lacks."""
        try:
            return self._in_parts(compose(self.session), expected, critic, "")
        except SessionLost as lost:
            if not (self.session.ours and (self.session.briefed or isinstance(lost, InstructionsRefused))):
                raise
            self.notices.append(
                f"{lost.cause} The review went on in a new session, rebuilt from the task, "
                "the approved plan and the findings."
            )
        self.session, self.has_read = Session(), False
        return self._in_parts(compose(self.session), expected, critic, "rebuilt.")

    def say(self, text: str, expected: Expected | None, saved_as: str) -> Turn:
        mask = self.workspace.mask
        files.replace(self.workspace.log.with_suffix(f".{saved_as}.md"), text)
        turn = self.reviewer.ask(text, expected.schema() if expected else None, self.session, self.workspace)
        self.tokens += turn.tokens
        self.model = turn.model or self.model
        self.has_read |= turn.has_read
        if reply := turn.answer or turn.reply:
            self.replies.append(mask(reply))
        self.session.briefed |= turn.answer is not None or turn.failure is None
        return turn

    def _in_parts(self, messages: Sequence[str], expected: Expected, critic: Critic, prefix: str) -> Answer:
        """Each part's answer is held to the rules of a whole one, except that the rulings may wait for the last."""
        answers: list[Answer] = []
        for number, message in enumerate(messages, 1):
            of_part = replace(expected, is_sent_back=any(map(expected.sends_back, answers)))
            if number < len(messages):
                of_part = replace(of_part, candidates=(), partial=True)
            name = f"{prefix}prompt" if number == 1 else f"{prefix}part{number}.prompt"
            answers.append(self._answer(message, of_part, critic, name))
        return _as_one(answers)

    def _answer(self, text: str, expected: Expected, critic: Critic, saved_as: str) -> Answer:
        """There is one repair turn: for an answer that is unusable, or else for what the critic objects to."""
        try:
            answer = self._read(self.say(text, expected, saved_as), expected)
        except Unusable as problem:
            return self._repaired(str(problem), expected, saved_as)
        objection = critic(answer)
        return self._corrected(answer, objection, expected, saved_as) if objection else answer

    def _repaired(self, problem: str, expected: Expected, saved_as: str) -> Answer:
        self.notices.append(f"The first reply needed a repair turn: {one_line(self.workspace.mask(problem))}")
        severities = re.findall(r'"severity"\s*:\s*"(\w+)"', "".join(self.replies[-1:]))
        was_serious = any(is_serious(severity, expected.calibrated) for severity in severities)
        try:
            # A gateway may have dropped the schema from the request.
            schema = f"\n\nThe schema: {msgspec.json.encode(expected.schema()).decode()}"
            answer = self._ask_again(problem, expected, saved_as, schema)
            if was_serious and answer.verdict == "APPROVED" and not answer.findings:
                raise Unusable("it dropped the findings of the first reply.")
            return answer
        except Unusable as again:
            reason = one_line(self.workspace.mask(str(again)))
            raise ReviewError(
                f"The reviewer gave no usable answer, also when asked again: {reason}",
                "Run the same command again.",
            ) from None

    def _corrected(self, first: Answer, objection: Objection, expected: Expected, saved_as: str) -> Answer:
        """The turn may change the findings in question. Whatever else it drops or softens stays as it was."""
        try:
            second = self._ask_again(objection.problem, expected, saved_as)
        except (Unusable, ReviewError):
            self.notices.append("A blocker's proof passed, and the reviewer gave no usable answer about that.")
            return first
        findings = list(second.findings)
        reworded = [each for each in findings if not any(_is_same(claim, each) for claim in first.findings)]
        for claim in first.findings:
            position = next((n for n, each in enumerate(findings) if _is_same(claim, each)), None)
            if claim in objection.claims:
                if position is None and not any(each.file == claim.file for each in reworded):
                    title = one_line(self.workspace.mask(claim.title), 120)
                    self.notices.append(f"Withdrawn by the reviewer, since its proof passed: {title}")
            elif position is None:
                findings.append(claim)
            else:
                findings[position] = claim
        kept = second if isinstance(second, MergedAnswer) else replace(first, summary=second.summary)
        return replace(kept, findings=findings, rulings=first.rulings)

    def _ask_again(self, problem: str, expected: Expected, saved_as: str, schema: str = "") -> Answer:
        repair = prompt.template("repair", problem=self.workspace.mask(problem), schema=schema)
        return self._read(self.say(repair, expected, f"repair.{saved_as}"), expected)

    def _read(self, turn: Turn, expected: Expected) -> Answer:
        try:
            answer = expected.read(turn.answer)
        except Unusable:
            if turn.failure:
                raise turn.failure from None
            raise
        if answer.verdict == "CANNOT_REVIEW":
            raise self.reviewer.sandbox_fault(self.workspace) or ReviewError(
                f"The reviewer could not review the work: {one_line(self.workspace.mask(answer.summary), 1500)}",
                f"Remove that obstacle, then {RETRY}.",
            )
        if turn.failure:
            self.notices.append(f"The answer arrived whole, and then the run failed: {turn.failure.cause}")
        return answer


def _as_one(answers: list[Answer]) -> Answer:
    """The last answer, with all that the earlier ones say."""
    *earlier, last = answers
    findings, summaries = list(last.findings), [last.summary]
    for number, answer in enumerate(earlier, 1):
        for claim in answer.findings:
            if not any(_is_same(claim, other) and _is_as_grave(other, claim) for other in findings):
                findings.append(claim)
        if answer.verdict != "APPROVED":
            summaries.append(f"Part {number}: {answer.summary}")
    upheld = [ruling for answer in earlier for ruling in answer.rulings if ruling.status == "open"]
    return replace(
        last,
        findings=findings,
        rulings=[*upheld, *last.rulings],
        summary="\n".join(summaries),
        ran=list(dict.fromkeys(line for answer in answers for line in answer.ran)),
        unverified=list(dict.fromkeys(line for answer in answers for line in answer.unverified)),
        question=" ".join(dict.fromkeys(answer.question for answer in answers if answer.question)) or None,
    )


def _is_as_grave(one: Claim, other: Claim) -> bool:
    is_as_severe = SEVERITIES.index(one.severity) <= SEVERITIES.index(other.severity)
    return is_as_severe and (other.pre_existing or not one.pre_existing)


def _is_same(one: Claim, other: Claim) -> bool:
    return (one.title, one.file, one.line) == (other.title, other.file, other.line)
