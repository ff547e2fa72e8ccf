"""How findings open, repeat and close. Each function takes a cycle's findings and returns them changed."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from codex_review.model.finding import SEVERITIES, Event, EventKind, Finding, key_of
from codex_review.model.record import Moment
from codex_review.model.verdict import blocks

LATE_FROM_REVIEW = 3


class Occasion(Struct, frozen=True):
    """The round in which something happens to a finding."""

    cycle: str
    round: int
    moment: Moment
    calibrated: bool = True


def with_event(finding: Finding, kind: EventKind, text: str, occasion: Occasion) -> Finding:
    event = Event(occasion.round, kind, text, occasion.moment.at)
    return replace(finding, history=[*finding.history, event], order=occasion.moment.order)


def updated(findings: Sequence[Finding], changed: Finding) -> list[Finding]:
    return [changed if each.id == changed.id else each for each in findings]


def next_id(findings: Sequence[Finding]) -> str:
    return f"F{max((int(each.id[1:]) for each in findings), default=0) + 1}"


def carry(findings: Sequence[Finding], earlier: Finding, occasion: Occasion) -> list[Finding]:
    """Bring in a finding of another cycle. It keeps its id where that is free."""
    is_taken = any(each.id == earlier.id for each in findings)
    arrived = replace(
        earlier,
        id=next_id(findings) if is_taken else earlier.id,
        repeats=None,
        history=[replace(event, round=0) for event in earlier.history],
    )
    return [*findings, with_event(arrived, "carried", earlier.key, occasion)]


def answer(finding: Finding, text: str, occasion: Occasion) -> Finding:
    """Keep what the author wrote about it, unless an earlier round's text said the same."""
    if text in finding.said("answered"):
        return finding
    return with_event(finding, "answered", text, occasion)


def rule(finding: Finding, status: str, reason: str, occasion: Occasion) -> Finding:
    if status == "fixed":
        return with_event(replace(finding, status="fixed"), "fixed", reason, occasion)
    if status == "withdrawn":
        return with_event(replace(finding, status="withdrawn", fix_diff=""), "withdrawn", reason, occasion)
    return with_event(replace(finding, fix_diff=""), "upheld", reason, occasion)


def add(
    findings: Sequence[Finding], new: Finding, earlier: Finding | None, may_be_late: bool, occasion: Occasion
) -> tuple[list[Finding], str]:
    """Enter a finding that repeats `earlier`, if that is given. Returns the id that it has from now on."""
    has_come_back = earlier is not None and earlier.status == "fixed"
    new = replace(
        new,
        repeats=earlier.id if earlier else None,
        repeats_waived=earlier is not None and is_covered_by_waiver(new, earlier),
        late=may_be_late and new.severity == "important" and not new.caused_by_last_change and not has_come_back,
    )
    if earlier and adds_nothing(new, earlier, occasion.calibrated):
        return updated(findings, with_event(earlier, "repeated", new.title, occasion)), earlier.id
    name = next_id(findings)
    new = replace(new, id=name, key=key_of(name, occasion.cycle))
    return [*findings, with_event(new, "raised", new.title, occasion)], name


def repeated(new: Finding, known: Sequence[Finding]) -> Finding | None:
    """The latest of `known` that a new finding repeats, by the reviewer's word or word for word."""
    for old in reversed(known):
        if new.repeats:
            if new.repeats in (old.id, old.key):
                return old
        elif all(
            getattr(new, name) == getattr(old, name) for name in ("severity", "title", "file", "quote", "scenario")
        ):
            return old
    return None


def recalled(new: Finding, remembered: Sequence[Finding], calibrated: bool) -> Finding | None:
    """The finding of an earlier cycle that stands in for a new one, so that nobody is asked about it twice."""
    in_file = [old for old in remembered if old.file == new.file and _may_be_same_code(new, old)]
    same_title = [old for old in in_file if old.title.casefold() == new.title.casefold()]
    old = repeated(new, in_file) or next(iter(same_title), None)
    if old is None:
        return None
    return old if is_covered_by_waiver(new, old) or adds_nothing(new, old, calibrated) else None


def recall(findings: Sequence[Finding], known: Finding, new: Finding, occasion: Occasion) -> tuple[list[Finding], str]:
    """Enter the finding of an earlier cycle in place of its repeat. Returns the id that it has here."""
    if not any(each.key == known.key for each in findings):
        if new.place in ("confirmed", "corrected"):
            known = replace(known, line=new.line, blob=new.blob, excerpt=new.excerpt, displaced=False)
        findings = carry(findings, replace(known, trace=new.trace), occasion)
    own = next(each for each in findings if each.key == known.key)
    return updated(findings, with_event(own, "repeated", new.title, occasion)), own.id


def waive(findings: Sequence[Finding], finding: Finding, reason: str, occasion: Occasion) -> list[Finding]:
    waived = with_event(replace(finding, status="waived"), "waived", reason, occasion)
    return _with_repeats_settled(updated(findings, waived), occasion)


def reopen(findings: Sequence[Finding], finding: Finding, reason: str, occasion: Occasion) -> list[Finding]:
    reopened = with_event(replace(finding, status="open", fix_diff=""), "reopened", reason, occasion)
    return _with_repeats_settled(updated(findings, reopened), occasion)


def is_covered_by_waiver(new: Finding, old: Finding) -> bool:
    """The user accepted a risk of a certain size. A graver one needs their decision too."""
    return (old.status == "waived" or old.repeats_waived) and _is_no_graver(new, old)


def adds_nothing(new: Finding, old: Finding, calibrated: bool) -> bool:
    return (
        old.status == "open"
        and old.phase == new.phase
        and new.file in (None, old.file)
        and _is_no_graver(new, old)
        and (blocks(old, calibrated) or not blocks(new, calibrated))
    )


def _may_be_same_code(new: Finding, old: Finding) -> bool:
    """The same defect in other code is a new decision. Both are on their lines in the present work."""
    if not (new.code and new.line and old.code and old.line):
        return True
    return not set(_cited_lines(new)).isdisjoint(_cited_lines(old, margin=2))


def _cited_lines(finding: Finding, margin: int = 0) -> range:
    first = finding.line or 0
    return range(first - margin, first + finding.code.count("\n") + 1 + margin)


def _is_no_graver(new: Finding, old: Finding) -> bool:
    return SEVERITIES.index(old.severity) <= SEVERITIES.index(new.severity)


def _with_repeats_settled(findings: Sequence[Finding], occasion: Occasion) -> list[Finding]:
    """A waiver extends to the findings that repeat it, and so does taking it back."""
    settled: dict[str, Finding] = {}
    for finding in findings:
        earlier = settled.get(finding.repeats or "")
        if earlier and finding.repeats_waived != is_covered_by_waiver(finding, earlier):
            finding = replace(finding, repeats_waived=not finding.repeats_waived, order=occasion.moment.order)
        settled[finding.id] = finding
    return list(settled.values())
