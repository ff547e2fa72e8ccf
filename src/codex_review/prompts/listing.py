"""Findings, and what the tool has run, as the reviewer is told of them."""

from collections.abc import Sequence

from codex_review.model.finding import Finding, Phase, by_severity
from codex_review.model.proof import ProjectCheck, Run
from codex_review.prompts.prompt import fenced, within
from codex_review.text import clip, count

_LIST_CHARACTERS = 40_000
_REMEMBERED_CHARACTERS = 8_000
_OUTPUT_CHARACTERS = 800
_CHECK_CHARACTERS = 3_000
_PROOF_CHARACTERS = 2_000


def findings_so_far(findings: Sequence[Finding], phase: Phase) -> str:
    """Restated in every round, because a reviewer's history can be compacted without notice."""
    blocking = by_severity(each for each in findings if each.needs_ruling)
    others = [each for each in findings if each.status == "open" and not each.needs_ruling]
    settled = [each for each in findings if each.status == "waived" or (each.status != "open" and each.phase == phase)]
    groups = {
        "Open blockers\n\nEach needs a ruling.": [_in_full(each) for each in blocking if each.phase == phase],
        "Open, and not blocking\n\nReport one again only if it is graver now. Rule on one only if fixed or wrong.": [
            _in_brief(each, each.id) for each in others if each.phase == phase
        ],
        "Still open from the other phase\n\nIf this work has the same defect, report it as a new finding.": [
            _in_full(each) for each in blocking if each.phase != phase
        ],
        "Settled\n\nRaise one again only if its defect has come back.": [
            f"{_in_brief(each, each.id)}: {each.status}. {clip(each.ruling(), 200)}" for each in settled
        ],
    }
    return "\n\n".join(f"## {title}\n\n{within(rows, _LIST_CHARACTERS)}" for title, rows in groups.items() if rows)


def remembered(findings: Sequence[Finding]) -> str:
    """Waivers first, then the gravest, for as long as they fit."""
    known = [each for each in findings if each.status == "waived" or each.pre_existing]
    rows: list[str] = []
    room = _REMEMBERED_CHARACTERS
    for finding in sorted(by_severity(known), key=lambda each: each.status != "waived"):
        standing = f"waived. {clip(finding.ruling(), 200)}" if finding.status == "waived" else "pre-existing."
        row = f"{_in_brief(finding, finding.key)}: {standing}"
        room -= len(row)
        if room < 0:
            rows.append(f"({count(len(known) - len(rows), 'more such finding')} did not fit.)")
            break
        rows.append(row)
    if not rows:
        return ""
    advice = "The user knows of these. Report one only if this work makes it graver, and then set `repeats` to its id."
    return "\n".join(["## Known from earlier tasks", "", advice, *rows])


def checked(check: ProjectCheck | None) -> str:
    if check is None:
        return ""
    parts = [
        "## The project's check",
        f"The tool ran this in the lab, so you need not:\n{fenced('command', clip(check.command, 1000))}",
    ]
    for side, run in (("change", check.runs.change), ("base", check.runs.base)):
        if run is None:
            continue
        outcome = "did not finish" if run.outcome == "not run" else f"{run.outcome} (exit {run.exit_code})"
        parts.append(f"On the {side} it {outcome}{f', and {run.obstacle}' if run.obstacle else ''}.")
        if run.output and run.outcome != "passed":
            parts.append(fenced("output", run.output[-_CHECK_CHARACTERS:]))
    if check.runs.change.outcome == "failed":
        parts.append("Find out why. If this work is the cause, that is a finding.")
    return "\n\n".join(parts)


def unreproduced(findings: Sequence[Finding]) -> str:
    """What is wrong with an answer in which the proofs of these blockers passed."""
    rows = [f"- {clip(each.title, 200)}\n{_output(each.reproduction.change)}" for each in findings if each.reproduction]
    problem = (
        "the tool ran these blockers' proofs on the change, and each exited 0, which says that the behaviour is "
        "right. Correct the proof, or leave the finding out. If you keep it as it is, it blocks, marked as not "
        "reproduced."
    )
    return "\n".join([problem, *rows])


def _in_brief(finding: Finding, name: str) -> str:
    line = f":{finding.line}" if finding.line else ""
    place = f" ({finding.file}{line})" if finding.file else ""
    line = f"- {name} [{finding.severity}] {clip(finding.title, 200)}{place}"
    if finding.status == "open" and finding.code and finding.code_state != "same":
        return f"{line} [its code {'is gone' if finding.code_state == 'gone' else 'has changed'}]"
    return line


def _in_full(finding: Finding) -> str:
    lines = [_in_brief(finding, finding.id), f"  Scenario: {clip(finding.scenario, 1500)}"]
    if finding.is_carried:
        lines.append("  It was raised on this work in an earlier review.")
    if finding.not_pre_existing:
        lines.append(f"  It is not pre-existing: {finding.not_pre_existing}.")
    if upheld := finding.said("upheld"):
        lines.append(f"  Last ruling: {clip(upheld[-1], 500)}")
    if finding.proof_says_nothing:
        lines.append("  Its proof passes, but it never failed, so that shows no fix.")
    elif finding.rerun:
        lines.append(f"  {_rerun(finding.rerun)}")
    if finding.is_unconfirmed:
        lines.append("  Its proof is unconfirmed, so the proof itself may be at fault.")
    # The session may never have seen the script, and a ruling over its failure needs it.
    if finding.proof and finding.rerun and finding.rerun.outcome != "passed":
        lines.append(fenced("proof", clip(finding.proof.strip(), _PROOF_CHARACTERS)))
    return "\n".join(lines)


def _rerun(run: Run) -> str:
    if run.outcome == "not run":
        return f"Its proof could not be run again: {run.obstacle}"
    if run.outcome == "passed":
        return "The tool ran its proof on the present work: it passes now."
    return f"The tool ran its proof on the present work: it still fails (exit {run.exit_code}).\n{_output(run)}"


def _output(run: Run) -> str:
    return fenced("output", run.output[-_OUTPUT_CHARACTERS:].strip())
