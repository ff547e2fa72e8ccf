"""A finding in plain words, with what the tool itself knows about it."""

from codex_review.model.finding import Finding
from codex_review.model.proof import Run
from codex_review.text import clip, file_name, inert, one_line

_ON_THE_BASE = {"passed": "passes on the base", "failed": "fails on the base too"}


def place(finding: Finding) -> str:
    if not finding.file:
        return ""
    name = clip(file_name(finding.file), 300)
    return f"{name}:{finding.line}" if finding.line else name


def proof_mark(finding: Finding) -> str:
    """What came of its proof when it was raised."""
    if finding.reviewers_run:
        return f"ran (exit {finding.reviewers_run.exit_code})"
    if finding.reproduction is None:
        return ""
    change, base = finding.reproduction.change, finding.reproduction.base
    if change.outcome == "not run":
        return _not_run("proof not run", change)
    if change.outcome == "passed":
        return "did not reproduce"
    if base is None:
        return "reproduced"
    return f"reproduced; {_ON_THE_BASE.get(base.outcome) or _not_run('not run on the base', base)}"


def rerun_mark(finding: Finding) -> str:
    if finding.rerun is None:
        return ""
    if finding.rerun.outcome == "not run":
        return _not_run("proof not run again", finding.rerun)
    if finding.proof_says_nothing:
        return "its proof passes, as it did before"
    return "its proof passes now" if finding.rerun.outcome == "passed" else "its proof still fails"


def is_fixed_over_its_proof(finding: Finding) -> bool:
    return finding.status == "fixed" and finding.rerun is not None and finding.rerun.outcome == "failed"


def marks(finding: Finding) -> list[str]:
    repeats = f"repeats {finding.repeats}"
    if finding.repeats_waived:
        repeats += ", which the user waived"
    known = {
        "place not found": finding.place == "not found",
        "line corrected": finding.place == "corrected",
        proof_mark(finding): True,
        rerun_mark(finding): True,
        f"not pre-existing: {finding.not_pre_existing}": bool(finding.not_pre_existing),
        "raised late on unchanged code": finding.late,
        "from an earlier review": finding.is_carried,
        repeats: bool(finding.repeats),
        "waived by the user": finding.status == "waived",
    }
    return [mark for mark, applies in known.items() if mark and applies]


def latest_run(finding: Finding) -> Run | None:
    """The latest run of its proof that has something to show."""
    first = finding.reproduction.change if finding.reproduction else finding.reviewers_run
    return finding.rerun if finding.rerun and finding.rerun.outcome != "not run" else first


def details(finding: Finding) -> dict[str, str]:
    upheld, run = finding.said("upheld"), latest_run(finding)
    parts = {
        "Waived": finding.ruling() if finding.status == "waived" else "",
        "Scenario": finding.scenario,
        "Rule": finding.rule or "",
        "Fix": finding.fix,
        "Proof": finding.proof or "",
        "Output": run.output if run else "",
        "Upheld": upheld[-1] if upheld and finding.status == "open" else "",
    }
    return {label: text.strip() for label, text in parts.items() if text.strip()}


def in_brief(finding: Finding) -> str:
    where = f" ({place(finding)})" if finding.file else ""
    tags = "".join(f" [{mark}]" for mark in marks(finding))
    return f"- {one_line(finding.id)} [{finding.severity}] {one_line(finding.title)}{where}{tags}"


def in_full(finding: Finding, limit: int = 1_000_000) -> str:
    rows = [f"  {label}: {_indented(text, limit)}" for label, text in details(finding).items()]
    return "\n".join([in_brief(finding), *rows])


def as_settled(finding: Finding, limit: int = 100_000) -> str:
    line = f"{finding.id} is ruled {finding.status}"
    if not is_fixed_over_its_proof(finding):
        return f"{line}: {one_line(finding.ruling(), limit)}"
    assert finding.rerun
    output = one_line(finding.rerun.output[-limit:], limit)
    line += f", but its proof still fails. Reason: {one_line(finding.ruling(), limit)}"
    return f"{line} Output: {output}" if output else line


def _not_run(what: str, run: Run) -> str:
    return f"{what}: {one_line(run.obstacle, 160)}"


def _indented(text: str, limit: int) -> str:
    return inert(clip(text, limit)).replace("\n", "\n  > ")
