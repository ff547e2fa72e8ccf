"""Independent passes in fresh sessions. The cycle's own session then judges what they raise."""

import hashlib
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import msgspec

from codex_review.errors import ReviewError, explain
from codex_review.review import prompt
from codex_review.review.answer import Answer, Claim, Expected, MergedAnswer, Unusable
from codex_review.review.interview import Interview
from codex_review.reviewers.process import raise_if_interrupted
from codex_review.reviewers.protocol import Reviewer, Setting
from codex_review.store import files
from codex_review.store.record import Candidate, Pass, Phase, Session, Tokens
from codex_review.text import clip

_CANDIDATE_CHARACTERS = 100_000


class Passes:
    def __init__(self, phase: Phase, reviewers: Sequence[Reviewer], calibrated: bool) -> None:
        """The first reviewer takes each focus. Any other one takes the whole work."""
        own, *others = reviewers
        self._planned = [(own, name, focus) for name, focus in prompt.focuses(phase).items()]
        self._planned += [(other, name, focus) for other in others for name, focus in prompt.focuses("any").items()]
        self._expected = Expected(calibrated=calibrated)
        self._interviews: list[Interview] = []
        self.records = [Pass(name, reviewer.name) for reviewer, name, _ in self._planned]
        self.claims: dict[str, tuple[str, Claim]] = {}

    @property
    def tokens(self) -> Tokens:
        return sum((each.tokens for each in self._interviews), Tokens())

    def run(self, compose: Callable[[Reviewer, str], str], place: Callable[[str], Setting], content: str) -> None:
        """`content` names all that a pass's answer depends on, so that a retry can reuse it."""

        def one(planned: tuple[Reviewer, str, str], record: Pass) -> Answer | ReviewError:
            reviewer, name, focus = planned
            started = time.monotonic()
            try:
                setting = place(name)
                key = hashlib.sha256(f"{content} {reviewer.name} {focus}".encode()).hexdigest()[:16]
                saved = setting.papers / f"pass-{name}-{key}.json"
                answer = self._finished(saved)
                record.reused = answer is not None
                if answer is None:
                    self._interviews.append(interview := Interview(reviewer, Session(), setting))
                    text = compose(reviewer, prompt.template("pass", focus=focus))
                    answer = interview.answer(lambda _: text, self._expected)
                    files.replace(saved, msgspec.json.encode(answer))
                return answer
            except (ReviewError, OSError) as error:
                record.failure = explain(error).cause
                return explain(error)
            finally:
                record.seconds = round(time.monotonic() - started, 2)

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
        if not self.claims:
            return ""
        room = _CANDIDATE_CHARACTERS // len(self.claims)
        rows = [
            clip(f"{name} ({source}): {msgspec.json.encode(claim).decode()}", room)
            for name, (source, claim) in self.claims.items()
        ]
        return prompt.template("merge", candidates=prompt.fenced("candidates", "\n".join(rows)))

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

    def forget(self, directory: Path) -> None:
        """Only a retry reuses a pass. After a verdict, the next deep review asks afresh."""
        for saved in directory.glob("pass-*.json"):
            with suppress(OSError):
                saved.unlink()

    def _finished(self, saved: Path) -> Answer | None:
        with suppress(OSError, ValueError, Unusable):
            return self._expected.read(saved.read_text(encoding="utf-8"))
        return None
