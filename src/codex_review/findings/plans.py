"""A rejected plan stays rejected when its cycle is archived, or left on another branch."""

from collections.abc import Iterator

from codex_review.model.finding import Finding
from codex_review.model.ledger import Ledger, Review


def rejecting_cycle(ledger: Ledger, author_session: str, plan_digest: str) -> Review | None:
    """The cycle that sent back this very plan, or this session's last one, which may have been edited since."""
    cycles = [review for review in ledger.reviews.values() if not review.once]
    last_own = next((review for review in reversed(cycles) if author_session in review.author_sessions), None)
    for finding, review in _serious(ledger):
        if review.ending == "stopped":
            continue
        # A blocker that a later plan fixed still holds for the text that had it.
        was_fixed_since = finding.status == "fixed" and review.subject != plan_digest
        if _is_about(finding, plan_digest) and (finding.status == "open" or was_fixed_since):
            return review
        if finding.status == "open" and review.ending != "approved" and review == last_own:
            return review
    return None


def blockers_of_plan(ledger: Ledger, plan_digest: str) -> list[Finding]:
    return [each for each, _ in _serious(ledger) if each.status == "open" and _is_about(each, plan_digest)]


def is_still_planned(review: Review, ledger: Ledger) -> bool:
    """A plan goes when it is given up, or is reviewed anew by `once`."""
    if not review.once:
        return review.ending in ("", "approved")
    singles = [other for other in ledger.reviews.values() if other.once and other.branch == review.branch]
    plans = [other for other in singles if not other.about]
    return max(plans, key=lambda other: other.reviewed).subject == review.subject


def _serious(ledger: Ledger) -> Iterator[tuple[Finding, Review]]:
    for finding in ledger.findings.values():
        review = ledger.review_of(finding) if finding.phase == "plan" and finding.can_block else None
        if review and not review.once:
            yield finding, review


def _is_about(finding: Finding, plan_digest: str) -> bool:
    return any(sighting.plan == plan_digest for sighting in finding.sightings)
