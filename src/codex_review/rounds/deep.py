"""Independent passes in fresh sessions. The cycle's own session then judges what they raise."""

import time
from concurrent.futures import ThreadPoolExecutor

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from codex_review.errors import ReviewError, explain
from codex_review.model.proof import ProjectCheck
from codex_review.model.record import Candidate, Pass
from codex_review.model.session import Session, Tokens
from codex_review.prompts import compose, prompt
from codex_review.prompts.answer import Answer, Claim, Expected, MergedAnswer
from codex_review.rounds.conversation import Conversation
from codex_review.rounds.runner import Runner
from codex_review.rounds.spec import Spec
from codex_review.sandbox.process import raise_if_interrupted
from codex_review.secrets.structs import with_texts
from codex_review.store import files

_CANDIDATE_CHARACTERS = 100_000


class _Planned(Struct, frozen=True):
    name: str
    reviewer: str
    focus: str


class _Finished(Struct, frozen=True):
    reviewer: str
    answer: Answer


class Passes:
    def __init__(self, spec: Spec, runner: Runner) -> None:
        """The first reviewer takes each focus. Any other one takes the whole work."""
        own, *others = spec.reviewers
        self.planned = [_Planned(name, own, focus) for name, focus in prompt.focuses(spec.pending.phase).items()]
        for other in others:
            self.planned += [_Planned(name, other, focus) for name, focus in prompt.focuses("any").items()]
        self.records: list[Pass] = []
        # By candidate id: the pass that raised it, and what it said.
        self.claims: dict[str, tuple[str, Claim]] = {}
        self._spec = spec
        self._brief = spec.brief
        self._runner = runner
        self._conversations: list[Conversation] = []

    @property
    def tokens(self) -> Tokens:
        return sum((each.tokens for each in self._conversations), Tokens())

    def run(self, check: ProjectCheck | None) -> None:
        """A round that lost a pass is no deep review. Those that finished are kept for the retry."""
        self._brief = replace(self._brief, check=check)
        self._runner.paths.passes.mkdir(exist_ok=True)
        for name in self._spec.reviewers:
            self._runner.reviewer(name)
        with ThreadPoolExecutor(len(self.planned)) as pool:
            outcomes = list(pool.map(self._attempt, self.planned))
        raise_if_interrupted()
        lost = [(p, each) for p, each in zip(self.planned, outcomes, strict=True) if isinstance(each, ReviewError)]
        for outcome in outcomes:
            if not isinstance(outcome, ReviewError):
                record, answer = outcome
                self.records.append(record)
                for claim in answer.findings:
                    self.claims[f"C{len(self.claims) + 1}"] = (record.name, claim)
        if lost:
            names = ", ".join(f"{planned.name} by {planned.reviewer}" for planned, _ in lost)
            error = lost[0][1]
            raise ReviewError(f"{len(lost)} of {len(outcomes)} passes failed: {names}. {error.cause}", error.fix)

    def for_merging(self) -> str:
        rows = [f"{name} ({by}): {msgspec.json.encode(claim).decode()}" for name, (by, claim) in self.claims.items()]
        if not rows:
            return ""
        return prompt.template(
            "merge", candidates=prompt.fenced("candidates", prompt.within(rows, _CANDIDATE_CHARACTERS))
        )

    def accounted(self, answer: Answer) -> tuple[list[Candidate], dict[str, int]]:
        """What became of each candidate, and for each that holds its place among the answer's findings."""
        candidates, positions = [], {}
        rulings = answer.candidates if isinstance(answer, MergedAnswer) else []
        for ruling in sorted(rulings, key=lambda each: int(each.id[1:])):
            source, claim = self.claims[ruling.id]
            candidates.append(
                Candidate(
                    id=ruling.id,
                    source=source,
                    severity=claim.severity,
                    title=claim.title,
                    file=claim.file,
                    line=claim.line,
                    outcome=ruling.outcome,
                    finding=None,
                    reason=ruling.reason,
                )
            )
            if ruling.outcome != "refuted":
                positions[ruling.id] = (ruling.finding or 0) - 1
        return candidates, positions

    def _attempt(self, planned: _Planned) -> tuple[Pass, Answer] | ReviewError:
        saved = self._runner.paths.passes / f"{planned.name}-{self._spec.pass_key[:16]}.json"
        if finished := files.read_json(saved, _Finished):
            return Pass(planned.name, finished.reviewer, reused=True), finished.answer
        started = time.monotonic()
        try:
            answer = with_texts(self._ask(planned), self._runner.masker.mask)
            files.replace(saved, msgspec.json.encode(_Finished(planned.reviewer, answer)))
        except (ReviewError, OSError) as error:
            return explain(error)
        return Pass(planned.name, planned.reviewer, seconds=round(time.monotonic() - started, 2)), answer

    def _ask(self, planned: _Planned) -> Answer:
        spec, runner = self._spec, self._runner
        reviewer = runner.reviewer(planned.reviewer)
        workspace = runner.workspace(runner.paths.home / f"{spec.pending.attempt}.{planned.name}.log", planned.name)
        reviewer.prepare(workspace)
        conversation = Conversation(reviewer, Session(), workspace)
        self._conversations.append(conversation)
        shown = spec.whole

        def messages(session: Session) -> list[str]:
            instructed = reviewer.takes_instructions(session)
            audience = compose.Audience(has_instructions=instructed, abilities=runner.abilities(reviewer))
            return compose.pass_messages(self._brief, audience, shown.parts, planned.focus)

        answer = conversation.review(messages, Expected(calibrated=spec.brief.calibrated))
        if shown.must_read and not (conversation.has_read or answer.findings):
            raise ReviewError("It approved without reading what did not fit in its prompt.", "Try again.")
        return answer
