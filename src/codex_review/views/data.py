"""The objects of `--json`. They are a public interface, so they are spelt out apart from the stored record."""

from codex_review.findings.standing import Standing
from codex_review.model.change import ReviewedChange
from codex_review.model.finding import Event, Finding
from codex_review.model.proof import ProjectCheck
from codex_review.model.record import Round
from codex_review.rounds.result import Result
from codex_review.views import next_step, note

Data = dict[str, object]

_SECTIONS = {
    "blocking": Standing.BLOCKING,
    "non_blocking": Standing.NON_BLOCKING,
    "pre_existing": Standing.PRE_EXISTING,
}


def pick(source: object, *names: str) -> Data:
    return {name: getattr(source, name) for name in names}


def finding_data(finding: Finding) -> Data:
    run = finding.first_run
    ran = pick(run, "exit_code", "output") if run and run.outcome != "not run" else None
    runs = finding.reproduction and pick(finding.reproduction, "change", "base", "edited")
    return pick(
        finding,
        *("id", "key", "phase", "severity", "status", "pre_existing", "late", "title", "file", "line", "place"),
        *("code", "scenario", "fix", "rule", "proof", "edits", "rerun", "repeats", "code_state"),
    ) | {
        "confirmed": finding.is_confirmed,
        "tested_fix": finding.has_tested_fix,
        "reproduction": runs,
        "ran": ran,
        "history": [_event_data(event) for event in finding.history],
    }


def _event_data(event: Event) -> Data:
    kind = "reopened" if event.kind == "unwaived" else event.kind
    return {"round": event.round, "kind": kind, "text": event.text, "at": event.at}


def scope_data(change: ReviewedChange) -> Data:
    return {"base": change.base_name} | pick(
        change,
        *("head", "tree", "paths", "files", "added", "removed", "parts", "listed_only", "not_shown", "undecodable"),
        *("masked", "credentials", "nested", "edited_meanwhile", "conflicts"),
    )


def check_data(check: ProjectCheck | None) -> Data | None:
    return {"command": check.command} | pick(check.runs, "change", "base") if check else None


def round_data(done: Round) -> Data:
    return pick(
        done,
        *("number", "phase", "iteration", "verdict", "summary", "blockers", "reviewer", "model", "sandbox", "stored"),
        *("at", "seconds", "tokens", "ran", "unverified", "question", "rules", "rules_left_out", "notices"),
        *("passes", "candidates"),
    ) | {"scope": done.change and scope_data(done.change), "check": check_data(done.check)}


def result_data(result: Result) -> Data:
    lists = {key: [*map(finding_data, result.sections.get(standing, ()))] for key, standing in _SECTIONS.items()}
    return {
        **pick(result, "status", "phase", "iteration"),
        "max_iterations": result.limit,
        "session_id": result.session,
        "error": note.message(result) or None,
        "round": result.round and round_data(result.round),
        "by_waiver": result.by_waiver,
        **lists,
        "settled": [finding_data(each) for each in result.settled],
        "note": result.note and str(result.note),
        "next": next_step.for_an_agent(result.action),
    }
