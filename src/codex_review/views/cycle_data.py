"""A whole cycle as JSON."""

from codex_review.commands.reporting import Report
from codex_review.model import verdict
from codex_review.views import coverage
from codex_review.views.data import Data, finding_data, pick, round_data


def cycle_data(report: Report) -> Data:
    cycle, found = report.cycle, report.coverage
    return {
        "cycle": report.name,
        "task": cycle.task_description,
        "outcome": report.outcome,
        "changed_since": coverage.differences(found) if found and report.outcome == "OUTDATED" else [],
        "approvals": coverage.approvals_data(found) if found else [],
        **pick(cycle, "branch", "once", "started_at", "seconds", "tokens"),
        "blockers": [finding.id for finding in verdict.all_blockers(cycle)],
        "rounds": [round_data(each) for each in cycle.rounds],
        "findings": [finding_data(finding) for finding in cycle.findings],
    }
