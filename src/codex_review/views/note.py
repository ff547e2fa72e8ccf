"""A result in plain words. The note on disk has all of it, and the frame on stdout as much as fits."""

from codex_review.commands.result import Result
from codex_review.model.change import Names, ReviewedChange
from codex_review.model.record import Round
from codex_review.model.session import Tokens
from codex_review.text import count, inert, one_line, some
from codex_review.views import finding

_MOST_LISTED = 12


def note(result: Result) -> str:
    done = result.round
    assert done
    lines = [f"# {result.phase.capitalize()} review {result.iteration}: {result.status}", ""]
    lines += [*facts(result), "", quoted(done.summary), *remarks(done, most=1000, limit=100_000)]
    for title, findings in result.sections.items():
        lines += ["", f"## {title}", *([finding.in_full(each) for each in findings] or ["None."])]
    if result.settled:
        lines += ["", "## Settled in this round", *map(finding.as_settled, result.settled)]
    if done.candidates:
        lines += ["", "## Candidates", *(f"- {line}" for line in candidates(done))]
    return "\n".join(lines) + "\n"


def message(result: Result) -> str:
    """Why there is no verdict."""
    if result.status != "ESCALATE":
        return result.message
    heading = f"The limit of {count(result.limit, result.phase + ' round')} is reached, so nothing was sent."
    standing = [f"Open: {each.id} [{each.severity}] {one_line(each.title, 120)}" for each in result.blockers[:10]]
    return "\n".join([heading, *round_lines(result.spent), *standing])


def quoted(text: str) -> str:
    """No line of outside text can pass for one of ours."""
    return "\n".join(f"> {line}" for line in inert(text).strip().split("\n"))


def facts(result: Result) -> list[str]:
    done = result.round
    assert done
    lines = []
    if result.by_waiver:
        lines.append("Approved by the user's waiver. The reviewer had requested changes.")
    lines.append(reviewer_line(done))
    if done.change:
        lines += scope_lines(done.change)
    lines += rule_lines(done)
    lines += pass_lines(done)
    for status in ("fixed", "withdrawn"):
        if ids := [each.id for each in result.settled if each.status == status]:
            lines.append(f"{status.capitalize()}: {some(ids, limit=30)}")
    lines += [finding.as_settled(each, 400) for each in result.settled if finding.is_fixed_over_its_proof(each)]
    if result.open_elsewhere:
        lines.append(f"Still open in the other phase: {some(result.open_elsewhere, limit=30)}")
    return lines + [f"Note: {one_line(notice, 1000)}" for notice in done.notices]


def rule_lines(done: Round) -> list[str]:
    return _listed({"Project rules": done.rules, "Project rules left out": done.rules_left_out})


def reviewer_line(done: Round) -> str:
    if done.stored:
        return f"Reviewer: {done.reviewer} (the stored answer to an identical request)"
    known = [one_line(done.model, 80), spending(done.seconds, done.tokens)]
    line = f"Reviewer: {done.reviewer} ({', '.join(filter(None, known))})"
    return f"{line}; sandbox: {done.sandbox}" if done.sandbox else line


def remarks(done: Round, most: int = _MOST_LISTED, limit: int = 300) -> list[str]:
    """What the reviewer says that it ran, what it could not verify, and what it asks."""
    lines = [f"Ran: {one_line(each, limit)}" for each in done.ran[:most]]
    lines += [f"Not verified: {one_line(each, limit)}" for each in done.unverified[:most]]
    if done.question:
        lines.append(f"Question for the user: {one_line(done.question, max(limit, 1000))}")
    return lines


def scope_lines(change: ReviewedChange) -> list[str]:
    line = f"Scope: {count(change.files, 'file')}, +{change.added:,} -{change.removed:,} lines"
    line += f", base {one_line(change.base_name)}"
    if change.paths:
        line += f", only {some(change.paths)}"
    if change.parts > 1:
        line += f", sent in {change.parts} parts"
    return [line, *limits(change)]


def limits(change: ReviewedChange) -> list[str]:
    """What a review of this change does not vouch for."""
    return _listed(
        {
            "Listed only": change.listed_only,
            "Not shown; left to the reviewer": change.not_shown,
            "Not UTF-8, so shown garbled (set working-tree-encoding in .gitattributes, or save as UTF-8)": (
                change.undecodable
            ),
            "Masked for the reviewer": change.masked,
            "A credential is about to be committed, or already is": change.credentials,
            "Not reviewed (work inside another repository)": change.nested,
            "Edited while the round ran, and not reviewed": change.edited_meanwhile,
        }
    )


def pass_lines(done: Round) -> list[str]:
    if not done.passes:
        return []
    ran = [f"{p.name} by {p.reviewer}{' (reused)' if p.reused else ''}" for p in done.passes if not p.failure]
    outcomes = [each.outcome for each in done.candidates]
    tally = ", ".join(f"{outcomes.count(outcome)} {outcome}" for outcome in ("kept", "merged", "refuted"))
    return [f"Passes: {', '.join(ran)}. Candidates: {tally}", *failed_passes(done)]


def failed_passes(done: Round) -> list[str]:
    return [f"Pass failed: {p.name} by {p.reviewer}. {one_line(p.failure)}" for p in done.passes if p.failure]


def candidates(done: Round) -> list[str]:
    return [
        f"{each.id} ({each.source}, {each.severity}) {one_line(each.title)}: {each.outcome}"
        f"{f' as {each.finding}' if each.finding else ''}. {one_line(each.reason, 1000)}"
        for each in done.candidates
    ]


def round_lines(rounds: list[Round]) -> list[str]:
    lines = []
    for done in rounds[-20:]:
        blockers = f" ({', '.join(done.blockers[:10])})" if done.blockers else ""
        summary = one_line(done.summary, 120)
        lines.append(f"{done.phase.capitalize()} round {done.iteration}: {done.verdict}{blockers}. {summary}")
    return lines


def spending(seconds: float, tokens: Tokens) -> str:
    return f"{duration(seconds)}, {tokens.spent:,} tokens"


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{seconds:.1f} s"


def _listed(lists: dict[str, Names]) -> list[str]:
    return [f"{title}: {some(names.first, names.total)}" for title, names in lists.items() if names.total]
