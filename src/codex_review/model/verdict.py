"""What blocks, and so what the verdict is. Nothing else decides it."""

from collections.abc import Iterable

from codex_review.model.finding import SEVERITIES, Finding, Phase
from codex_review.model.record import Cycle, Decision

STANDINGS = ("Blocking", "Waived by the user", "Non-blocking", "Pre-existing", "Fixed", "Withdrawn")


def would_block(finding: Finding, calibrated: bool) -> bool:
    """Whether it blocks for as long as it is open."""
    if finding.pre_existing or finding.repeats_waived:
        return False
    return not calibrated or (finding.severity != "minor" and not finding.late)


def blocks(finding: Finding, calibrated: bool) -> bool:
    return finding.status == "open" and would_block(finding, calibrated)


def blockers(cycle: Cycle, phase: Phase) -> list[Finding]:
    return by_severity(each for each in cycle.findings if each.phase == phase and blocks(each, cycle.calibrated))


def all_blockers(cycle: Cycle) -> list[Finding]:
    return blockers(cycle, "plan") + blockers(cycle, "code")


def decide(cycle: Cycle, phase: Phase) -> Decision:
    return "CHANGES_REQUESTED" if blockers(cycle, phase) else "APPROVED"


def by_severity(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity))


def standing(finding: Finding, calibrated: bool) -> str:
    if finding.status == "waived":
        return "Waived by the user"
    if finding.status != "open":
        return finding.status.capitalize()
    if blocks(finding, calibrated):
        return "Blocking"
    return "Pre-existing" if finding.pre_existing else "Non-blocking"


def by_standing(cycle: Cycle) -> dict[str, list[Finding]]:
    """Every finding of the cycle, once."""
    groups: dict[str, list[Finding]] = {title: [] for title in STANDINGS}
    for finding in by_severity(cycle.findings):
        groups[standing(finding, cycle.calibrated)].append(finding)
    return groups


def sections(cycle: Cycle, phase: Phase) -> dict[str, list[Finding]]:
    """A result's three lists. A waiver shows in every later one, whatever its phase."""
    own = {title: [each for each in group if each.phase == phase] for title, group in by_standing(cycle).items()}
    return {
        "Blocking": own["Blocking"],
        "Non-blocking": by_severity(own["Non-blocking"] + waived(cycle)),
        "Pre-existing": own["Pre-existing"],
    }


def waived(cycle: Cycle) -> list[Finding]:
    return [finding for finding in cycle.findings if finding.status == "waived"]


def caveats(cycle: Cycle) -> list[Finding]:
    """What whoever relies on a code approval should know: waivers, and serious findings that are still open."""
    serious = [each for each in cycle.findings if each.status == "open" and each.severity != "minor"]
    return by_severity(waived(cycle) + serious)
