"""The rules for findings: what blocks, and how a finding opens and closes. No input or output here."""

import re
from collections.abc import Callable, Sequence

from codex_review.errors import ReviewError
from codex_review.model.record import SEVERITIES, Cycle, Event, Finding, Outcome, Phase
from codex_review.text import clip

LATE_FROM_REVIEW = 3


def blocks(finding: Finding, calibrated: bool) -> bool:
    if finding.status != "open" or finding.pre_existing or finding.repeats_waived:
        return False
    return not calibrated or (finding.severity != "minor" and not finding.late)


def by_severity(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity))


def blockers(cycle: Cycle, phase: Phase) -> list[Finding]:
    return by_severity([f for f in cycle.findings if f.phase == phase and blocks(f, cycle.calibrated)])


def all_blockers(cycle: Cycle) -> list[Finding]:
    return blockers(cycle, "plan") + blockers(cycle, "code")


def sections(cycle: Cycle, phase: Phase) -> dict[str, list[Finding]]:
    """A result's three lists. A waiver shows in every later one, whatever its phase."""
    own = {title: [f for f in group if f.phase == phase] for title, group in by_standing(cycle).items()}
    return {
        "Blocking": own["Blocking"],
        "Non-blocking": by_severity(own["Non-blocking"] + waived(cycle)),
        "Pre-existing": own["Pre-existing"],
    }


def by_standing(cycle: Cycle) -> dict[str, list[Finding]]:
    """Every finding of the cycle, once."""
    groups: dict[str, list[Finding]] = {
        title: [] for title in ("Blocking", "Waived by the user", "Non-blocking", "Pre-existing", "Fixed", "Withdrawn")
    }
    for finding in by_severity(cycle.findings):
        if finding.status != "open":
            title = "Waived by the user" if finding.status == "waived" else finding.status.capitalize()
        elif blocks(finding, cycle.calibrated):
            title = "Blocking"
        else:
            title = "Pre-existing" if finding.pre_existing else "Non-blocking"
        groups[title].append(finding)
    return groups


def waived(cycle: Cycle) -> list[Finding]:
    return [finding for finding in cycle.findings if finding.status == "waived"]


def verdict(cycle: Cycle, phase: Phase) -> Outcome:
    return "CHANGES_REQUESTED" if blockers(cycle, phase) else "APPROVED"


def upholdings(finding: Finding) -> list[str]:
    """The reviewer's reason each time that it kept the finding open."""
    return [event.text for event in finding.history if event.kind == "upheld"]


def note_answers(cycle: Cycle, phase: Phase, number: int, text: str) -> None:
    """Keep what the author wrote about each open finding: the paragraph or list item that names its id."""
    for finding in cycle.findings:
        if finding.phase == phase and finding.status == "open":
            mentions = list(re.finditer(rf"\b{finding.id}\b", text))
            if mentions:
                start = text.rfind("\n", 0, mentions[-1].start()) + 1
                passage = re.split(r"\n(?=\s*(?:[-*#]|F\d+\b|\n))", text[start : start + 2000])[0]
                passage = clip(re.sub(rf"^[-* ]*({finding.id}\W+)?", "", passage.strip()), 600)
                if not any(event.kind == "answered" and event.text == passage for event in finding.history):
                    finding.history.append(Event(number, "answered", passage))


def apply_ruling(cycle: Cycle, phase: Phase, number: int, finding_id: str, status: str, reason: str) -> None:
    finding = find(cycle, finding_id)
    if finding is None or finding.phase != phase or finding.status != "open":
        return
    # Of two rulings on one finding the first counts, and callers put `open` first.
    if any(event.round == number and event.kind == "upheld" for event in finding.history):
        return
    if status == "open":
        finding.history.append(Event(number, "upheld", reason))
    else:
        finding.status = "fixed" if status == "fixed" else "withdrawn"
        finding.history.append(Event(number, finding.status, reason))


def add_findings(
    cycle: Cycle, number: int, raised: Sequence[Finding], review: int, seen_before: Callable[[str | None], bool]
) -> list[str]:
    """Enter a round's findings and return the id that each has in the ledger.

    `review` counts the phase's reviews, this one included. `seen_before` tells whether a file was shown
    earlier and is unchanged.
    """
    known = list(cycle.findings)
    ids = []
    for new in raised:
        earlier = next((old for old in reversed(known) if _repeats(new, old)), None)
        new.repeats = earlier.id if earlier else None
        new.repeats_waived = earlier is not None and _is_covered_by_waiver(new, earlier)
        new.late = (
            review >= LATE_FROM_REVIEW
            and new.severity == "important"
            and not new.caused_by_last_change
            and not (earlier and earlier.status == "fixed")
            and seen_before(new.file)
        )
        if earlier and _adds_nothing(new, earlier, cycle.calibrated):
            earlier.history.append(Event(number, "repeated", new.title))
            ids.append(earlier.id)
            continue
        new.id = f"F{len(cycle.findings) + 1}"
        new.history = [Event(number, "raised", new.title)]
        cycle.findings.append(new)
        ids.append(new.id)
    return ids


def _repeats(new: Finding, old: Finding) -> bool:
    if new.repeats:
        return new.repeats == old.id
    fields = ("severity", "title", "file", "quote", "scenario")
    return all(getattr(new, name) == getattr(old, name) for name in fields)


def _is_covered_by_waiver(new: Finding, old: Finding) -> bool:
    """The user accepted a risk of a certain size. A graver one needs their decision too."""
    return (old.status == "waived" or old.repeats_waived) and _is_no_graver(new, old)


def _is_no_graver(new: Finding, old: Finding) -> bool:
    return SEVERITIES.index(old.severity) <= SEVERITIES.index(new.severity)


def _adds_nothing(new: Finding, old: Finding, calibrated: bool) -> bool:
    return (
        old.status == "open"
        and old.phase == new.phase
        and new.file in (None, old.file)
        and _is_no_graver(new, old)
        and (blocks(old, calibrated) or not blocks(new, calibrated))
    )


def find(cycle: Cycle, finding_id: str) -> Finding | None:
    return next((finding for finding in cycle.findings if finding.id == finding_id), None)


def waivable(cycle: Cycle, finding_id: str) -> Finding:
    finding = find(cycle, finding_id.upper())
    if finding is None or finding.status != "open":
        standing = ", ".join(each.id for each in cycle.findings if each.status == "open")
        raise ReviewError(
            f"{finding.id} is already {finding.status}." if finding else f"There is no finding {finding_id}.",
            f"The open ones are: {standing}." if standing else "No finding is open, so there is none to waive.",
        )
    return finding


def waive(cycle: Cycle, finding_id: str, reason: str) -> Finding:
    finding = waivable(cycle, finding_id)
    finding.status = "waived"
    finding.history.append(Event(len(cycle.rounds), "waived", reason))
    for later in cycle.findings:
        if later.repeats and (earlier := find(cycle, later.repeats)):
            later.repeats_waived = _is_covered_by_waiver(later, earlier)
    cycle.last_request = ""
    return finding
