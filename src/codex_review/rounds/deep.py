"""Independent passes in fresh sessions. The cycle's own session then judges what they raise."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import msgspec

from codex_review.errors import ReviewError, explain
from codex_review.model.record import Candidate, Pass, Phase, ReviewerName
from codex_review.model.session import Session, Tokens
from codex_review.prompts import prompt
from codex_review.prompts.answer import Answer, Claim, Expected, MergedAnswer
from codex_review.reviewers.process import raise_if_interrupted
from codex_review.reviewers.protocol import Reviewer, Workspace
from codex_review.rounds.conversation import Conversation
from codex_review.store import files

_CANDIDATE_CHARACTERS = 100_000


class _Finished(msgspec.Struct):
    reviewer: ReviewerName
    answer: Answer


class Passes:
    def __init__(self, phase: Phase, reviewers: Sequence[Reviewer], calibrated: bool, saved_in: Path) -> None:
        """The first reviewer takes each focus. Any other one takes the whole work."""
        own, *others = reviewers
        self._planned = [(own, name, focus) for name, focus in prompt.focuses(phase).items()]
        self._planned += [(other, name, focus) for other in others for name, focus in prompt.focuses("any").items()]
        self._expected = Expected(calibrated=calibrated)
        self._saved_in = saved_in
        self._conversations: list[Conversation] = []
        self.records = [Pass(name, reviewer.name) for reviewer, name, _ in self._planned]
        self.claims: dict[str, tuple[str, Claim]] = {}

    @property
    def tokens(self) -> Tokens:
        return sum((each.tokens for each in self._conversations), Tokens())

    def run(
        self, compose: Callable[[Reviewer, str], str], place: Callable[[str], Workspace], content: str, must_read: bool
    ) -> None:
        """`content` names the work and its task, so that a retry can reuse what finished, also with another model."""

        def ask(reviewer: Reviewer, name: str, focus: str) -> Answer:
            self._conversations.append(conversation := Conversation(reviewer, Session(), place(name)))
            text = compose(reviewer, prompt.template("pass", focus=focus))
            answer = conversation.answer(lambda _: text, self._expected)
            if must_read and not (conversation.has_read or answer.findings):
                raise ReviewError("It approved without reading what did not fit in its prompt.", "Try again.")
            return answer

        def one(planned: tuple[Reviewer, str, str], record: Pass) -> Answer | ReviewError:
            saved, started = self._saved_in / f"{record.name}-{content[:16]}.json", time.monotonic()
            try:
                finished = files.read_json(saved, _Finished)
                record.reused = finished is not None
                finished = finished or _Finished(record.reviewer, ask(*planned))
                record.reviewer = finished.reviewer
                files.replace(saved, msgspec.json.encode(finished))
                return finished.answer
            except (ReviewError, OSError) as error:
                record.failure = explain(error).cause
                return explain(error)
            finally:
                record.seconds = round(time.monotonic() - started, 2)

        self._saved_in.mkdir(exist_ok=True)
        with ThreadPoolExecutor(len(self._planned)) as pool:
            outcomes = list(pool.map(one, self._planned, self.records))
        raise_if_interrupted()
        failures = [outcome for outcome in outcomes if isinstance(outcome, ReviewError)]
        if len(failures) == len(outcomes):
            raise ReviewError(f"All {len(outcomes)} passes failed. {failures[0].cause}", failures[0].fix)
        for record, outcome in zip(self.records, outcomes, strict=True):
            for claim in outcome.findings if isinstance(outcome, Answer) else ():
                self.claims[f"C{len(self.claims) + 1}"] = (record.name, claim)

    def for_merging(self) -> str:
        rows = [f"{name} ({by}): {msgspec.json.encode(claim).decode()}" for name, (by, claim) in self.claims.items()]
        listing = prompt.fenced("candidates", prompt.within(rows, _CANDIDATE_CHARACTERS))
        return prompt.template("merge", candidates=listing) if rows else ""

    def accounted(self, answer: Answer, finding_ids: list[str]) -> list[Candidate]:
        disposals = {each.id: each for each in answer.candidates} if isinstance(answer, MergedAnswer) else {}
        return [
            Candidate(
                id=name,
                source=source,
                severity=claim.severity,
                title=claim.title,
                file=claim.file,
                line=claim.line,
                outcome=(disposal := disposals[name]).outcome,
                finding=None if disposal.outcome == "refuted" else finding_ids[(disposal.finding or 0) - 1],
                reason=disposal.reason,
            )
            for name, (source, claim) in self.claims.items()
        ]

    def forget(self) -> None:
        """Once every pass has counted, there is nothing to retry, and the next deep review asks afresh."""
        if not any(record.failure for record in self.records):
            with suppress(OSError):
                files.remove_tree(self._saved_in)
