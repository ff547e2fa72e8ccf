"""How what the tool has run is put into words: a finding's proof and edits, and the project's check."""

import re
from collections.abc import Iterable
from difflib import unified_diff

from codex_review.model.finding import Edit, Finding
from codex_review.model.proof import Mark, ProjectCheck, Run
from codex_review.text import file_name, one_line

_MARKS = {
    Mark.NOT_REPRODUCED: "did not reproduce",
    Mark.PASSES_ON_THE_BASE: "reproduced; passes on the base",
    Mark.PASSES_WITH_THE_EDITS: "reproduced; passes with the suggested fix",
    Mark.UNCONFIRMED: "unconfirmed: the proof never passed",
}
# What Go, unittest, Rust and Node print after a program's own last line.
_SIGN_OFF = re.compile(
    r"FAIL(\t.*)?|--- FAIL: .*|exit status \d+|FAILED \(.*\)|Ran \d+ tests? in .*|-{20,}|note: run with .*"
    r"|Node\.js v.*|    at .*:\d+:\d+\)?( \{)?|  (generatedMessage|code|actual|expected|operator|diff): .*|\}"
)
_CHECK_ON_THE_BASE = {
    "passed": "passes on the base",
    "failed": "fails on the base too",
    "not run": "not run on the base",
}


def proof_mark(finding: Finding) -> str:
    """What came of its proof when it was raised."""
    runs = finding.reproduction
    if finding.reviewers_run:
        return f"ran (exit {finding.reviewers_run.exit_code})"
    if runs is None:
        return ""
    if runs.mark is Mark.NOT_RUN:
        return _not_run("proof not run", runs.change)
    if runs.mark is Mark.PASSES_WITH_THE_EDITS and not finding.edits:
        return "reproduced"
    if runs.mark is Mark.UNCONFIRMED and runs.base and runs.base.outcome == "passed":
        return "unconfirmed: the two copies lack different files"
    return _MARKS[runs.mark]


def rerun_mark(finding: Finding) -> str:
    if finding.rerun is None:
        return ""
    if finding.rerun.outcome == "not run":
        return _not_run("proof not run again", finding.rerun)
    if finding.proof_says_nothing:
        return "its proof passes, as it did before"
    return "its proof passes now" if finding.rerun.outcome == "passed" else "its proof still fails"


def is_fixed_over_its_proof(finding: Finding) -> bool:
    return finding.status == "fixed" and finding.still_fails and not finding.is_demoted


def latest_run(finding: Finding) -> Run | None:
    """The latest run of its proof that has something to show."""
    return finding.rerun if finding.rerun and finding.rerun.outcome != "not run" else finding.first_run


def last_line(run: Run) -> str:
    """A proof ends by saying what it saw."""
    lines = [line for line in run.output.split("\n") if line.strip()]
    telling = [line for line in lines if not _SIGN_OFF.fullmatch(line.rstrip())]
    return one_line((telling or lines or [""])[-1], 200)


def doubts(finding: Finding) -> str:
    """What is known of why its proof never passed."""
    if not (finding.reproduction and finding.is_unconfirmed):
        return ""
    change, edited = finding.reproduction.change, finding.reproduction.edited
    with_edits = "the reviewer gave no edits"
    if edited:
        with_edits = edited.obstacle if edited.outcome == "not run" else "it fails with the reviewer's edits too"
    return "; ".join(one_line(reason) for reason in (with_edits, change.obstacle) if reason)


def runs(finding: Finding) -> list[tuple[str, Run]]:
    """Each run of its proof, with what came of it."""
    proof = finding.reproduction
    known = {
        "When the reviewer ran it": finding.reviewers_run,
        "On the change": proof and proof.change,
        "On the base": proof and proof.base,
        "With the suggested fix" if finding.edits else "With a fix": proof and proof.edited,
        "Run again later": finding.rerun,
    }
    return [(f"{where}: {outcome(run)}", run) for where, run in known.items() if run]


def tested_fix(finding: Finding) -> str:
    return as_a_diff(finding.edits) if finding.has_tested_fix else ""


def as_a_diff(edits: Iterable[Edit]) -> str:
    """For reading. It has no line numbers."""
    lines = []
    for edit in edits:
        compared = unified_diff(edit.old.splitlines(), edit.new.splitlines(), lineterm="")
        lines += [f"@@ {file_name(edit.file)}", *(line for line in list(compared)[2:] if not line.startswith("@@"))]
    return "\n".join(lines)


def check_outcome(check: ProjectCheck) -> str:
    change, base = check.runs.change, check.runs.base
    line = f"`{one_line(check.command, 120)}` "
    if change.outcome == "not run":
        return line + _not_run("was not run in full", change).removesuffix(": ")
    line += change.outcome
    if base:
        line += f"; {_CHECK_ON_THE_BASE[base.outcome]}"
    return f"{line}, but {one_line(change.obstacle)}" if change.obstacle else line


def outcome(run: Run) -> str:
    if run.outcome == "not run":
        return f"not run, because {one_line(run.obstacle, 160)}"
    return f"{run.outcome} (exit {run.exit_code})"


def _not_run(what: str, run: Run) -> str:
    return f"{what}: {one_line(run.obstacle, 160)}"
