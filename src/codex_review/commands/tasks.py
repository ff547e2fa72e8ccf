"""One cycle as a report tells it: its texts, its rounds and the user's decisions in order, its plans and diffs."""

from collections.abc import Collection
from pathlib import Path

from msgspec import Struct

from codex_review.model.finding import Event, Finding
from codex_review.model.record import Cycle, Round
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
        self.stages = self._stages()

    def text(self) -> str:
        return self._read(TASK)

    def description(self, done: Round) -> str:
        return self._read(done.request_file)

    def sent_in(self, number: int) -> Stage | None:
        """The code round whose diff that one was about. A stored answer has none of its own."""
        return next((stage for stage in reversed(self._sent()) if stage.round.number <= number), None)

    def until_fixed(self, finding: Finding) -> list[Stage]:
        """The code rounds from the one that had a finding first to the one that ruled it fixed."""
        numbers = [event.round for event in finding.history if event.round]
        fixed = [event.round for event in finding.history if event.kind == "fixed"]
        if finding.phase != "code" or finding.status != "fixed" or not (numbers and fixed):
            return []
        return [stage for stage in self._sent() if numbers[0] <= stage.round.number <= fixed[-1]]

    def _sent(self) -> list[Stage]:
        return [stage for stage in self.stages if stage.round.change and not stage.round.stored]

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
        """Of the last code round, those whose numbers are given, and those from a finding to its fix.

        None where the file is gone.
        """
        numbers = set(relied_on)
        numbers.update(stage.round.number for stage in self._sent()[-1:])
        for finding in self.cycle.findings:
            numbers.update(stage.round.number for stage in self.until_fixed(finding))
        sent = {stage.round.number: stage for number in sorted(numbers) if (stage := self.sent_in(number))}
        return [(stage, self._diff(stage.round)) for stage in sent.values()]

    def _stages(self) -> list[Stage]:
        cycle = self.cycle
        waived = {approval.round for approval in cycle.approvals if approval.kind == "waived"}
        decisions = []
        for finding in cycle.findings:
            decisions += [Decision(finding, event) for event in finding.history if event.is_the_users]
        decisions.sort(key=lambda decision: decision.event.at)
        stages = []
        for done in cycle.rounds:
            own = [decision for decision in decisions if decision.event.round == done.number]
            by_waiver = done.number in waived or (done.phase == "plan" and self._is_plan_waived(done, own))
            stages.append(Stage(done, own, by_waiver))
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
        # The masker may know more now than when the text was saved.
        return self._masker.mask(text or "")

    def _diff(self, done: Round) -> str | None:
        assert self.directory
        try:
            return (self.directory / f"{done.attempt}.diff").read_bytes().decode(errors="replace")
        except OSError:
            return None


def _is_approval(stage: Stage) -> bool:
    return stage.round.verdict == "APPROVED" or stage.approved_by_waiver
