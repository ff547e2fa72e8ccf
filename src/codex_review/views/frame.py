"""A result as the plain frame that Claude and scripts read."""

from codex_review.rounds.result import Result
from codex_review.text import clip, inert, one_line
from codex_review.views import next_step, note, wording

# Claude Code cuts a failing command's output at 10,000 characters and a passing one's at about 29,000.
# Its count is of UTF-16 units, and includes what went to stderr.
_FAILING = 8_500
_PASSING = 24_000


def frame(result: Result, failing: bool) -> str:
    head = ["=== CODEX REVIEW ===", *header(result), ""]
    tail = [
        f"Next: {clip(inert(next_step.for_an_agent(result.action)), 3000)}",
        "=== END REVIEW ===",
        f"Status: {result.status}",
    ]
    room = (_FAILING if failing else _PASSING) - _size(head + tail)
    if result.round is None:
        return "\n".join([*head, _fitted(message(result), room), *tail])
    summary = _fitted(wording.quoted(result.round.summary), room // 8)
    opening = [_fitted("\n".join(note.facts(result)), room // 4), "", summary]
    if remarks := note.remarks(result):
        opening.append(_fitted("\n".join(remarks), room // 6))
    sections = _sections(result, room - _size(opening) - 1000, summary != wording.quoted(result.round.summary))
    return "\n".join([*head, *opening, *sections, "", *tail])


def header(result: Result) -> list[str]:
    return [
        f"Phase: {result.phase}",
        f"Iteration: {result.iteration}/{result.limit}",
        f"Session: {one_line(result.session, 100) or 'none'}",
    ]


def message(result: Result) -> str:
    """Later lines are indented, so that none can pass for a line of the frame."""
    return inert(note.message(result)).replace("\n", "\n  ")


def _sections(result: Result, room: int, shortened: bool) -> list[str]:
    """Blockers are served first: a line for each, then their details. The rest gets what is left."""
    lines: list[str] = []
    for standing, findings in result.sections.items():
        shown = []
        for finding in findings:
            brief = wording.in_brief(finding)
            if _size([brief]) > room:
                break
            room -= _size([brief])
            shown.append(brief)
        for position, finding in enumerate(findings[: len(shown)]):
            parts = wording.essentials(finding, result.scripts.get(finding.id))
            full = wording.with_details(finding, parts, 1500)
            if (extra := _size([full]) - _size([shown[position]])) <= room:
                room -= extra
                shown[position] = full
            shortened |= shown[position] != wording.with_details(finding, parts)
            shortened |= bool(finding.scenario) and "Scenario" not in parts and not finding.is_demoted
        if left := len(findings) - len(shown):
            shown.append(f"({left:,} more in the note)")
        lines += ["", f"## {wording.STANDINGS[standing]}", *(shown or ["None."])]
        shortened |= left > 0
    if shortened:
        lines += ["", f"The whole review is in {one_line(str(result.note), 600)}"]
    return lines


def _size(lines: list[str]) -> int:
    return sum(len(line.encode("utf-16-le")) // 2 + 1 for line in lines)


def _fitted(text: str, room: int) -> str:
    return text if _size([text]) <= room else text.encode("utf-16-le")[: 2 * room].decode("utf-16-le", "ignore") + "…"
