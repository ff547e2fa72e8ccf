"""A result in plain words. The note on disk has all of it, and the frame on stdout as much as fits."""

from codex_review.findings.standing import Standing
from codex_review.rounds.result import Result
from codex_review.text import count, one_line, some
from codex_review.views import wording
from codex_review.views.proofs import is_fixed_over_its_proof

_MOST_RAN = 3
_BY_WAIVER = "Approved by the user's waiver. The reviewer had requested changes."


def note(result: Result) -> str:
    done = result.round
    assert done
    lines = [f"# {result.phase.capitalize()} review {result.iteration}: {result.status}", ""]
    lines += [
        *facts(result),
        "",
        wording.quoted(done.summary),
        *wording.ran_lines(done),
        *wording.remarks(done, most=1000, limit=100_000),
    ]
    for standing, findings in result.sections.items():
        described = [wording.with_details(finding, wording.details(finding)) for finding in findings]
        lines += ["", f"## {wording.STANDINGS[standing]}", *(described or ["None."])]
    if done.check and not done.check.passed:
        lines += ["", "## The check's output", wording.quoted(done.check.runs.change.output)]
    if result.settled:
        lines += ["", "## Settled in this round", *map(wording.as_settled, result.settled)]
    if done.candidates:
        lines += ["", "## Candidates", *(f"- {line}" for line in wording.candidates(done))]
    return "\n".join(lines) + "\n"


def message(result: Result) -> str:
    """Why there is no verdict."""
    if result.status != "ESCALATE":
        return result.message
    heading = f"The limit of {count(result.limit, result.phase + ' round')} is reached, so nothing was sent."
    standing = [f"Open: {wording.named(finding)}" for finding in result.blockers[:10]]
    return "\n".join([heading, *wording.round_lines(result.spent), *standing])


def standing_after_a_waiver(result: Result) -> str:
    if blockers := result.sections[Standing.BLOCKING]:
        return f"Still blocking: {some([finding.id for finding in blockers], limit=30)}"
    return _BY_WAIVER if result.by_waiver else f"The {result.phase} stays approved."


def remarks(result: Result) -> list[str]:
    """Blockers have their proofs. With none, what the reviewer ran is all that there is to go by."""
    done = result.round
    assert done
    ran = [] if done.blockers else wording.ran_lines(done, _MOST_RAN, 200)
    return [*ran, *wording.remarks(done)]


def facts(result: Result) -> list[str]:
    done = result.round
    assert done
    lines = []
    if result.by_waiver:
        lines.append(_BY_WAIVER)
    lines.append(wording.reviewer_line(done))
    if done.change:
        lines += wording.scope_lines(done.change)
    lines += wording.check_lines(done)
    lines += wording.rule_lines(done)
    lines += wording.pass_lines(done)
    for status in ("fixed", "withdrawn"):
        if ids := [each.id for each in result.settled if each.status == status]:
            lines.append(f"{status.capitalize()}: {some(ids, limit=30)}")
    lines += [wording.as_settled(each, 400) for each in result.settled if is_fixed_over_its_proof(each)]
    if result.open_elsewhere:
        lines.append(f"Still open in the other phase: {some(result.open_elsewhere, limit=30)}")
    return lines + [f"Note: {one_line(notice, 1000)}" for notice in done.notices]
