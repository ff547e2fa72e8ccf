"""A result in a line or two. Outside text is kept to one line, so that it cannot pass for a line of ours."""

from contextlib import suppress

from codex_review.commands import standing
from codex_review.commands.result import Result
from codex_review.errors import ReviewError
from codex_review.model.finding import Finding
from codex_review.store.branch import Store
from codex_review.text import count, one_line
from codex_review.views.finding import is_fixed_over_its_proof, proof_mark, rerun_mark

_MOST_FINDINGS = 3


def headline(store: Store, result: Result) -> str:
    done = result.round
    if done is None:
        return f"The {result.phase} review failed, so nothing was approved. {one_line(result.message, 200)}"
    if result.by_waiver:
        waived = [each for each in result.sections["Non-blocking"] if each.status == "waived"]
        verdict = f"The {result.phase} is APPROVED by your waiver. The reviewer had requested changes."
        return f"{verdict}{_limit_of_approval(store, result)}\nWaived: {_listed(waived)}"
    title = f"{result.phase.capitalize()} review {result.iteration}/{result.limit}"
    if result.action.kind in ("fix and look again", "read report"):
        title = f"Single {result.phase} review"
    line = f"{title} by {done.reviewer}: {result.status}.{_tally(result)}{_limit_of_approval(store, result)}"
    if blockers := result.sections["Blocking"]:
        return f"{line}\nBlocking: {_listed(blockers)}"
    return line


def _tally(result: Result) -> str:
    others = [each for each in result.sections["Non-blocking"] if each.status == "open"]
    doubtful = [each for each in result.settled if is_fixed_over_its_proof(each)]
    groups = {
        "fixed": [each for each in result.settled if each.status == "fixed" and each not in doubtful],
        "ruled fixed with a proof that still fails": doubtful,
        "withdrawn": [each for each in result.settled if each.status == "withdrawn"],
        "waived": [each for each in result.sections["Non-blocking"] if each.status == "waived"],
        "non-blocking": others,
        "pre-existing": result.sections["Pre-existing"],
    }
    parts = [f"{len(findings)} {label}" for label, findings in groups.items() if findings]
    return f" Findings: {', '.join(parts)}." if parts else ""


def _limit_of_approval(store: Store, result: Result) -> str:
    """The round may have been narrowed, or the work edited since."""
    if result.action.kind not in ("finish", "finish part", "review edits"):
        return ""
    with suppress(ReviewError):  # In a shallow clone, only a round with `--base` knows where the work starts.
        if uncovered := standing.check(store).coverage.uncovered:
            return f" It leaves {count(len(uncovered), 'changed file')} uncovered."
    return ""


def _listed(findings: list[Finding]) -> str:
    named = [_named(finding) for finding in findings[:_MOST_FINDINGS]]
    if len(findings) > _MOST_FINDINGS:
        named.append(f"and {len(findings) - _MOST_FINDINGS} more")
    return "; ".join(named)


def _named(finding: Finding) -> str:
    """Our own marks come before the title, which could imitate them."""
    marks: list[str] = [finding.severity]
    if proof := rerun_mark(finding) or proof_mark(finding):
        marks.append(proof)
    return f"{finding.id} [{', '.join(marks)}] “{one_line(finding.title, 100)}”"
