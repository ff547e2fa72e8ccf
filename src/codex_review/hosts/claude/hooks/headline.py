"""A result in a line or two. Outside text is kept to one line, so that it cannot pass for a line of ours."""

from contextlib import suppress

from codex_review.commands.check import check
from codex_review.errors import ReviewError
from codex_review.findings.standing import Standing
from codex_review.model.finding import Finding
from codex_review.rounds.result import Result
from codex_review.store.branch import Store
from codex_review.text import count, one_line
from codex_review.views.proofs import check_outcome, is_fixed_over_its_proof
from codex_review.views.wording import weakness, with_its_proof

_MOST_FINDINGS = 3


def headline(store: Store, result: Result) -> str:
    done = result.round
    if done is None:
        return f"The {result.phase} review failed, so nothing was approved. {one_line(result.message, 200)}"
    if result.by_waiver:
        waived = [each for each in result.sections[Standing.NON_BLOCKING] if each.status == "waived"]
        verdict = f"The {result.phase} is APPROVED by your waiver. The reviewer had requested changes."
        return f"{verdict}{_limit_of_approval(store, result)}\nWaived: {_listed(waived)}"
    title = f"{result.phase.capitalize()} review {result.iteration}/{result.limit}"
    if result.is_single:
        title = f"Single {result.phase} review"
    line = f"{title} by {done.reviewer}: {result.status}.{_tally(result)}{_limit_of_approval(store, result)}"
    if weaker := weakness(done.sandbox):
        line += f" It was {weaker}."
    if done.check and not done.check.passed:
        line += f" The check {check_outcome(done.check)}."
    if blockers := result.sections[Standing.BLOCKING]:
        return f"{line}\nBlocking: {_listed(blockers)}"
    return line


def _tally(result: Result) -> str:
    others = [each for each in result.sections[Standing.NON_BLOCKING] if each.status == "open"]
    doubtful = [each for each in result.settled if is_fixed_over_its_proof(each)]
    groups = {
        "fixed": [each for each in result.settled if each.status == "fixed" and each not in doubtful],
        "ruled fixed with a proof that still fails": doubtful,
        "withdrawn": [each for each in result.settled if each.status == "withdrawn"],
        "waived": [each for each in result.sections[Standing.NON_BLOCKING] if each.status == "waived"],
        "non-blocking": others,
        "pre-existing": result.sections[Standing.PRE_EXISTING],
    }
    parts = [f"{len(findings)} {label}" for label, findings in groups.items() if findings]
    return f" Findings: {', '.join(parts)}." if parts else ""


def _limit_of_approval(store: Store, result: Result) -> str:
    """The round may have been narrowed, or the work edited since."""
    if result.action.kind not in ("finish", "finish part", "review edits"):
        return ""
    with suppress(ReviewError):  # In a shallow clone, only a round with `--base` knows where the work starts.
        if uncovered := check(store).coverage.uncovered:
            return f" It leaves {count(len(uncovered), 'changed file')} uncovered."
    return ""


def _listed(findings: list[Finding]) -> str:
    named = [with_its_proof(finding) for finding in findings[:_MOST_FINDINGS]]
    if len(findings) > _MOST_FINDINGS:
        named.append(f"and {len(findings) - _MOST_FINDINGS} more")
    return "; ".join(named)
