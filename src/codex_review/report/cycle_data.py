"""A whole cycle as JSON."""

from codex_review.model import verdict
from codex_review.report import coverage
from codex_review.report.data import Data, finding_data, pick, round_data
from codex_review.workflow.records import Record


def changed_since(record: Record) -> list[str]:
    if record.outcome != "OUTDATED" or record.standing is None:
        return []
    return coverage.differences(record.standing.coverage)


def cycle_data(record: Record) -> Data:
    cycle = record.cycle
    return {
        "cycle": record.name,
        "task": cycle.task_description,
        "outcome": record.outcome,
        "changed_since": changed_since(record),
        "approvals": coverage.approvals_data(record.standing.coverage) if record.standing else [],
        **pick(cycle, "branch", "once", "started_at", "seconds", "tokens"),
        "blockers": [finding.id for finding in verdict.all_blockers(cycle)],
        "rounds": [round_data(each) for each in cycle.rounds],
        "findings": [finding_data(finding) for finding in cycle.findings],
    }
