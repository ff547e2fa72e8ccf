"""How a cycle's findings open, repeat and close. The functions are pure."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from codex_review.model.finding import Event, EventKind, Finding, Fix, Sighting, key_of
from codex_review.model.record import Moment

LATE_FROM_REVIEW = 3

# How far from a known finding's lines a repeat of it may be.
_NEAR_LINES = 2


class Stamp(Struct, frozen=True):
    """The cycle, the round and the time at which something happens to a finding."""

    cycle: str
    round: int
    moment: Moment

    def event(self, kind: EventKind, text: str, sighting: Sighting | None = None, fix: Fix | None = None) -> Event:
        return Event(self.round, kind, text, self.moment.at, self.moment.order, self.cycle, sighting, fix)


def with_event(finding: Finding, event: Event) -> Finding:
    return finding.with_history([*finding.history, event])


def updated(findings: Sequence[Finding], changed: Finding) -> list[Finding]:
    return [changed if finding.key == changed.key else finding for finding in findings]


def carry(findings: Sequence[Finding], earlier: Finding, stamp: Stamp) -> list[Finding]:
    """Bring in a finding of another cycle. It keeps the id that it was raised under, where that is free."""
    name = earlier.key.partition("@")[0]
    if any(finding.id == name for finding in findings):
        name = _next_id(findings)
    # The work in which it was seen stays in the ledger.
    history = [replace(event, round=0, cycle="", sighting=None, fix=None) for event in earlier.history]
    arrived = replace(earlier, id=name, repeats=None, history=history)
    return [*findings, with_event(arrived, stamp.event("carried", earlier.key))]


def answer(finding: Finding, text: str, stamp: Stamp) -> Finding:
    """Keep what the author wrote about it, unless an earlier round's text said the same."""
    if text in finding.said("answered"):
        return finding
    return with_event(finding, stamp.event("answered", text))


def add(
    findings: Sequence[Finding],
    new: Finding,
    sighting: Sighting | None,
    earlier: Finding | None,
    may_be_late: bool,
    stamp: Stamp,
) -> tuple[list[Finding], str]:
    """Enter a finding that repeats `earlier`, if that is given. Returns the id that it has from now on."""
    is_news = not new.caused_by_last_change and not (earlier and earlier.status == "fixed")
    new = replace(new, repeats=None, late=may_be_late and new.severity == "important" and is_news)
    if earlier:
        new = replace(new, repeats=earlier.id, repeats_key=earlier.key, repeats_waived=earlier.excuses(new))
        if _adds_nothing(new, earlier):
            return updated(findings, with_event(earlier, stamp.event("repeated", new.title, sighting))), earlier.id
    name = _next_id(findings)
    new = replace(new, id=name, key=key_of(name, stamp.cycle))
    return [*findings, with_event(new, stamp.event("raised", new.title, sighting))], name


def repeated(new: Finding, known: Sequence[Finding]) -> Finding | None:
    """The latest of `known` that a new finding repeats, by the reviewer's word or word for word."""
    for old in reversed(known):
        if new.repeats in (old.id, old.key) or (not new.repeats and _words(new) == _words(old)):
            return old
    return None


def recalled(new: Finding, remembered: Sequence[Finding]) -> Finding | None:
    """The finding of an earlier cycle that stands in for a new one, so that nobody is asked about it twice."""
    in_file = [old for old in remembered if old.file == new.file and _may_be_same_code(new, old)]
    same_title = [old for old in in_file if old.title.casefold() == new.title.casefold()]
    old = repeated(new, in_file) or next(iter(same_title), None)
    if old and (old.excuses(new) or _adds_nothing(new, old)):
        return old
    return None


def recall(
    findings: Sequence[Finding], known: Finding, new: Finding, sighting: Sighting | None, stamp: Stamp
) -> tuple[list[Finding], str]:
    """Enter the finding of an earlier cycle in place of its repeat. Returns the id that it has here."""
    if not any(finding.key == known.key for finding in findings):
        findings = carry(findings, known, stamp)
    own = next(finding for finding in findings if finding.key == known.key)
    return updated(findings, with_event(own, stamp.event("repeated", new.title, sighting))), own.id


def _adds_nothing(new: Finding, old: Finding) -> bool:
    is_same_kind = old.status == "open" and old.phase == new.phase and new.file in (None, old.file)
    return is_same_kind and old.is_at_least(new.severity) and (old.can_block or not new.can_block)


def _may_be_same_code(new: Finding, old: Finding) -> bool:
    """The same defect in other code is a new decision. Both are on their lines in the present work."""
    if not (new.anchor and new.anchor.line and old.anchor and old.anchor.line and old.line):
        return True
    near = range(old.line - _NEAR_LINES, old.line + len(old.anchor.lines) + _NEAR_LINES)
    return any(line in near for line in new.anchor.lines)


def _words(finding: Finding) -> tuple[str | None, ...]:
    return finding.severity, finding.title, finding.file, finding.quote, finding.scenario


def _next_id(findings: Sequence[Finding]) -> str:
    return f"F{max((int(finding.id[1:]) for finding in findings), default=0) + 1}"
