"""The objects of `--json`. They are a public interface, so they are spelt out apart from the stored record."""

from typing import TYPE_CHECKING

from codex_review.model import findings as ledger
from codex_review.model.change import ReviewedChange
from codex_review.model.record import Finding, Round
from codex_review.workflow.result import Result

if TYPE_CHECKING:
    from codex_review.report.history import Record

Data = dict[str, object]


def _pick(source: object, *names: str) -> Data:
    return {name: getattr(source, name) for name in names}


def finding_data(finding: Finding) -> Data:
    return _pick(
        finding,
        *("id", "phase", "severity", "status", "pre_existing", "late", "title", "file", "line", "place"),
        *("code", "scenario", "fix", "proof", "ran", "repeats", "history"),
    )


def scope_data(extent: ReviewedChange) -> Data:
    return {"base": extent.base_name} | _pick(
        extent,
        *("tree", "paths", "files", "added", "removed", "listed_only", "not_shown", "nested", "edited_meanwhile"),
    )


def round_data(done: Round) -> Data:
    return _pick(
        done,
        *("number", "phase", "iteration", "verdict", "summary", "blockers", "reviewer", "stored", "at"),
        *("seconds", "tokens", "notices", "passes", "candidates"),
    ) | {"scope": done.extent and scope_data(done.extent)}


def result_data(result: Result) -> Data:
    lists = {
        key: [finding_data(finding) for finding in result.sections.get(title, ())]
        for key, title in (("blocking", "Blocking"), ("non_blocking", "Non-blocking"), ("pre_existing", "Pre-existing"))
    }
    return {
        **_pick(result, "status", "phase", "iteration"),
        "max_iterations": result.limit,
        "session_id": result.session,
        "error": result.message or None,
        "round": result.round and round_data(result.round),
        **lists,
        "note": result.note and str(result.note),
        "next": result.next,
    }


def cycle_data(record: "Record") -> Data:
    cycle = record.cycle
    return {
        "cycle": record.name,
        "task": cycle.task_description,
        "outcome": record.outcome,
        "changed_since": record.changed_since,
        **_pick(cycle, "branch", "once", "started_at", "seconds", "tokens"),
        "blockers": [finding.id for finding in ledger.all_blockers(cycle)],
        "rounds": [round_data(each) for each in cycle.rounds],
        "findings": [finding_data(finding) for finding in cycle.findings],
    }
