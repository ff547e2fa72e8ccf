"""Where a finding stands. Every view asks here, and only prints the answer."""

from collections.abc import Iterable
from enum import Enum, auto

from codex_review.model.finding import Event, Finding, by_severity


class Standing(Enum):
    """In the order in which they are listed."""

    BLOCKING = auto()
    WAIVED = auto()
    NON_BLOCKING = auto()
    PRE_EXISTING = auto()
    FIXED = auto()
    WITHDRAWN = auto()


FIX_UNDONE = "The code is as it was before the fix."
_SETTLED = {"waived": Standing.WAIVED, "fixed": Standing.FIXED, "withdrawn": Standing.WITHDRAWN}


def standing(finding: Finding, blockers: Iterable[Finding]) -> Standing:
    """`blockers` are those of the work in question: a coverage's, or for a round's own result its cycle's."""
    if any(blocker.key == finding.key for blocker in blockers):
        return Standing.BLOCKING
    if finding.status != "open":
        return _SETTLED[finding.status]
    return Standing.PRE_EXISTING if finding.pre_existing else Standing.NON_BLOCKING


def as_it_stands(finding: Finding, stands: Standing) -> Finding:
    """A demoted finding that blocks is shown as the next round will reopen it."""
    if not (stands is Standing.BLOCKING and finding.is_demoted):
        return finding
    return finding.with_history([*finding.history, Event(0, "reopened", FIX_UNDONE, at="")])


def by_standing(findings: Iterable[Finding], blockers: list[Finding]) -> dict[Standing, list[Finding]]:
    groups: dict[Standing, list[Finding]] = {each: [] for each in Standing}
    for finding in by_severity(findings):
        groups[standing(finding, blockers)].append(finding)
    return groups
