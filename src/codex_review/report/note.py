"""A result in plain words. The note on disk has all of it, and the frame on stdout as much as fits."""

from codex_review.model import findings as ledger
from codex_review.model.change import Names, ReviewedChange
from codex_review.model.record import Finding, Round
from codex_review.model.session import Tokens
from codex_review.store import files
from codex_review.text import clip, count, file_name, inert, one_line, some
from codex_review.workflow.result import Result


def file_note(result: Result) -> None:
    note = result.note
    assert note and result.round
    note.parent.mkdir(exist_ok=True)
    if note.exists():
        older = files.free_stem(note.parent, f"{note.stem}.earlier", ".md")
        note.rename(note.with_name(f"{older}.md"))
    lines = [f"# {result.phase.capitalize()} review {result.iteration}: {result.status}", ""]
    lines += [*facts(result), "", quoted(result.round.summary)]
    for title, findings in result.sections.items():
        lines += ["", f"## {title}", *([in_full(finding) for finding in findings] or ["None."])]
    if result.round.candidates:
        lines += ["", "## Candidates", *(f"- {line}" for line in candidates(result.round))]
    files.replace(note, "\n".join(lines) + "\n")


def quoted(text: str) -> str:
    """No line of outside text can pass for one of ours."""
    return "\n".join(f"> {line}" for line in inert(text).strip().split("\n"))


def facts(result: Result) -> list[str]:
    done = result.round
    assert done
    cost = "the stored answer to an identical request" if done.stored else spending(done.seconds, done.tokens)
    lines = [f"Reviewer: {done.reviewer} ({cost})", *(scope_lines(done.extent) if done.extent else ())]
    if done.extent and done.extent.edited_meanwhile.total:
        lines.append(f"Edited while the round ran, and not reviewed: {names(done.extent.edited_meanwhile)}")
    lines += pass_lines(done)
    for status in ("fixed", "withdrawn"):
        if ids := [finding.id for finding in result.settled if finding.status == status]:
            lines.append(f"{status.capitalize()}: {some(ids, limit=30)}")
    if result.open_elsewhere:
        lines.append(f"Still open in the other phase: {some(result.open_elsewhere, limit=30)}")
    return lines + [f"Note: {one_line(notice, 1000)}" for notice in done.notices]


def scope_lines(extent: ReviewedChange) -> list[str]:
    within = f", only {some(extent.paths)}" if extent.paths else ""
    size = f"{count(extent.files, 'file')}, +{extent.added:,} -{extent.removed:,} lines"
    extras = {
        "Listed only": extent.listed_only,
        "Not shown; left to the reviewer": extent.not_shown,
        "Not reviewed (work inside another repository)": extent.nested,
    }
    return [
        f"Scope: {size}, base {one_line(extent.base_name)}{within}",
        *(f"{title}: {names(listed)}" for title, listed in extras.items() if listed.total),
    ]


def pass_lines(done: Round) -> list[str]:
    if not done.passes:
        return []
    ran = ", ".join(f"{p.name} by {p.reviewer}{' (reused)' * p.reused}" for p in done.passes if not p.failure)
    outcomes = [each.outcome for each in done.candidates]
    tally = ", ".join(f"{outcomes.count(outcome)} {outcome}" for outcome in ("kept", "merged", "refuted"))
    return [f"Passes: {ran}. Candidates: {tally}", *failed_passes(done)]


def failed_passes(done: Round) -> list[str]:
    return [f"Pass failed: {p.name} by {p.reviewer}. {one_line(p.failure)}" for p in done.passes if p.failure]


def candidates(done: Round) -> list[str]:
    return [
        f"{each.id} ({each.source}, {each.severity}) {one_line(each.title)}: {each.outcome}"
        f"{f' as {each.finding}' if each.finding else ''}. {one_line(each.reason, 1000)}"
        for each in done.candidates
    ]


def names(listed: Names) -> str:
    return some(listed.first, listed.total)


def spending(seconds: float, tokens: Tokens) -> str:
    return f"{duration(seconds)}, {tokens.spent:,} tokens"


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{seconds:.1f} s"


def place(finding: Finding) -> str:
    if not finding.file:
        return ""
    return clip(file_name(finding.file), 300) + (f":{finding.line}" if finding.line else "")


def marks(finding: Finding) -> list[str]:
    """What the tool itself knows about a finding."""
    known = {
        "place not found": finding.place == "not found",
        "line corrected": finding.place == "corrected",
        f"ran (exit {finding.ran.exit_code if finding.ran else 0})": finding.ran is not None,
        "raised late on unchanged code": finding.late,
        f"repeats {finding.repeats}{', which the user waived' * finding.repeats_waived}": bool(finding.repeats),
        "waived by the user": finding.status == "waived",
    }
    return [mark for mark, applies in known.items() if applies]


def details(finding: Finding) -> dict[str, str]:
    upheld = ledger.upholdings(finding)
    parts = {
        "Waived": finding.last_word() if finding.status == "waived" else "",
        "Scenario": finding.scenario,
        "Fix": finding.fix,
        "Proof" if finding.ran else "Proof (not seen to run)": finding.proof or "",
        "Output": finding.ran.output if finding.ran else "",
        "Upheld": upheld[-1] if upheld and finding.status == "open" else "",
    }
    return {label: text.strip() for label, text in parts.items() if text.strip()}


def in_brief(finding: Finding) -> str:
    where = f" ({place(finding)})" if finding.file else ""
    tags = "".join(f" [{mark}]" for mark in marks(finding))
    return f"- {finding.id} [{finding.severity}] {one_line(finding.title)}{where}{tags}"


def in_full(finding: Finding, limit: int = 1_000_000) -> str:
    rows = [
        f"  {label}: " + inert(clip(text, limit)).replace("\n", "\n  > ") for label, text in details(finding).items()
    ]
    return "\n".join([in_brief(finding), *rows])
