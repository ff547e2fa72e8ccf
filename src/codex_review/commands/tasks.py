"""One cycle as a report tells it: its texts, its rounds and the user's decisions in order, its plans and diffs."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from codex_review.model.finding import Event, Finding
from codex_review.model.record import Cycle, Round
from codex_review.rounds.responses import responses
from codex_review.secrets.masker import Masker
from codex_review.store.paths import TASK
from codex_review.store.reading import read_text


class Decision(Struct, frozen=True):
    """The user waived a finding, or took that back."""

    finding: Finding
    event: Event


class Stage(Struct, frozen=True):
    """A round, and what the user did before the next one."""

    round: Round
    # Its position among the rounds of its phase. `iteration` starts again after a reset.
    position: int
    decisions: list[Decision]
    approved_by_waiver: bool


class Plan(Struct, frozen=True):
    # None for the user's own edit of the approved plan.
    stage: Stage | None
    text: str
    is_approved: bool


class Task:
    def __init__(self, cycle: Cycle, directory: Path | None, masker: Masker) -> None:
        """`directory` is None where only the ledger still knows the cycle, which then has no rounds."""
        self.cycle = cycle
        self.directory = directory
        self._masker = masker
        # Only a round of format 1 names no sandbox.
        self._old_rounds = [each for each in cycle.rounds if not (each.sandbox or each.stored)]
        self.stages = self._stages()

    def text(self) -> str:
        return self._read(TASK)

    def description(self, done: Round) -> str:
        return self._read(done.request_file)

    def findings(self) -> list[Finding]:
        """Format 1 cut the author's answers wrongly, so they are read again from the saved texts."""
        findings = self.cycle.findings
        for done in self._old_rounds:
            if text := self.description(done):
                answers = responses(text, [each.id for each in findings])
                findings = [_answered(each, done, answers.get(each.id)) for each in findings]
        return findings

    def plans(self) -> list[Plan]:
        """Each version in turn."""
        approved = self.cycle.approved_plan
        stages = [each for each in self.stages if each.round.phase == "plan"]
        plans = [
            Plan(each, self.description(each.round), bool(approved and approved.file == each.round.request_file))
            for each in stages
        ]
        if approved and approved.edited_by_user:
            passed = (number for number, each in enumerate(stages, 1) if _is_approval(each))
            plans.insert(max(passed, default=len(plans)), Plan(None, self._read(approved.file), True))
        return plans

    def diffs(self, relied_on: Collection[int]) -> list[tuple[Stage, str | None]]:
        """Of the last code round, and of those whose numbers are given. None where the file is gone."""
        shown: dict[int, Stage] = {}
        code = [each for each in self.stages if each.round.change]
        for stage in code:
            if not stage.round.stored:
                sent = stage
            if stage.round.number in relied_on or stage is code[-1]:
                shown[sent.round.number] = sent
        return [(stage, self._diff(stage.round)) for stage in shown.values()]

    def diffs_around(self, number: int) -> tuple[str, str] | None:
        """The diff of the code round before that one, and its own, if both are against one base."""
        sent = [each for each in self.cycle.rounds[:number] if each.change and not each.stored][-2:]
        if len(sent) < 2 or len({(each.change.base, *each.change.paths) for each in sent if each.change}) > 1:
            return None
        earlier, later = map(self._diff, sent)
        return None if earlier is None or later is None else (earlier, later)

    def _stages(self) -> list[Stage]:
        cycle = self.cycle
        waived = {step.round for step in cycle.approvals if step.kind == "waived"}
        decisions = [
            Decision(finding, event)
            for finding in cycle.findings
            for previous, event in zip(finding.history, finding.history[1:], strict=False)
            if event.kind == "waived" or (event.kind == "reopened" and previous.kind != "fixed")
        ]
        decisions.sort(key=lambda each: each.event.at)
        positions: Counter[str] = Counter()
        stages = []
        for done in cycle.rounds:
            positions[done.phase] += 1
            own = [each for each in decisions if each.event.round == done.number]
            by_waiver = done.number in waived or (done.phase == "plan" and self._is_plan_waived(done, own))
            stages.append(Stage(done, positions[done.phase], own, by_waiver))
        return stages

    def _is_plan_waived(self, done: Round, decisions: list[Decision]) -> bool:
        approved = self.cycle.approved_plan
        if done.verdict == "APPROVED" or approved is None:
            return False
        if approved.edited_by_user:
            return {each.finding.id for each in decisions}.issuperset(done.blockers)
        return approved.file == done.request_file

    def _read(self, name: str) -> str:
        text = self.directory and read_text(self.directory / name)
        if text and (self._old_rounds or not self.cycle.rounds):
            return self._masker.mask(text)  # Format 1 saved a text as it was given.
        return text or ""

    def _diff(self, done: Round) -> str | None:
        assert self.directory
        try:
            return (self.directory / f"{done.attempt}.diff").read_bytes().decode(errors="replace")
        except OSError:
            return None


def _is_approval(stage: Stage) -> bool:
    return stage.round.verdict == "APPROVED" or stage.approved_by_waiver


def _answered(finding: Finding, done: Round, answer: str | None) -> Finding:
    before = [event for event in finding.history if event.round < done.number]
    after = [
        event for event in finding.history[len(before) :] if (event.round, event.kind) != (done.number, "answered")
    ]
    was_open = bool(before) and before[-1].kind not in ("fixed", "withdrawn", "waived")
    if answer and was_open and finding.phase == done.phase and answer not in (event.text for event in before):
        before.append(Event(done.number, "answered", answer, done.at))
    return replace(finding, history=before + after)
