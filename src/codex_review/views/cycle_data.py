"""A whole cycle as JSON."""

from msgspec.structs import replace

from codex_review.commands.reporting import Report
from codex_review.findings.standing import Standing
from codex_review.views import coverage
from codex_review.views.data import Data, finding_data, pick, round_data


def cycle_data(report: Report) -> Data:
    cycle, found = report.cycle, report.coverage
    present = {listed.present.key: listed.present for listed in report.findings}
    blocking = report.standing_as(Standing.BLOCKING)
    carried = [replace(listed.present, id=listed.name) for listed in blocking if not cycle.finding(listed.present.key)]
    findings = [present[finding.key] for finding in cycle.findings] + carried
    return {
        "cycle": report.name,
        "task": cycle.task_description,
        "outcome": report.outcome,
        "changed_since": coverage.differences(found) if found and report.outcome == "OUTDATED" else [],
        "approvals": coverage.approvals_data(found) if found else [],
        **pick(cycle, "branch", "once", "started_at", "seconds", "tokens"),
        "blockers": [listed.name for listed in blocking],
        "rounds": [round_data(each) for each in cycle.rounds],
        "findings": [finding_data(finding) for finding in findings],
    }
