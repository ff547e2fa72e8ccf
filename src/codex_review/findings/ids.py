"""Which finding an id means. F1 is the branch's own; F1@3fa9c2d0 is the same one from anywhere."""

from msgspec.structs import replace

from codex_review.errors import ReviewError
from codex_review.model import commands
from codex_review.model.finding import Finding, Status
from codex_review.model.ledger import Ledger
from codex_review.model.record import Cycle
from codex_review.text import one_line


def find(name: str, branch: str, cycle: Cycle | None, ledger: Ledger, status: Status | None) -> Finding:
    """`status` is the one that the finding must have, if any."""
    matches = candidates(name, branch, cycle, ledger, status or "open")
    fitting = [finding for finding in matches if status in (None, finding.status)]
    if len(matches) == 1 and fitting:
        return matches[0]
    if fitting:
        choices = "; ".join(f"{finding.key} ({one_line(finding.title, 80)})" for finding in matches[:10])
        raise ReviewError(f"{name} could mean more than one finding.", f"Name one of these in full: {choices}.")
    cause = f"There is no finding {name}."
    if matches:
        cause = f"{name} is not waived." if status == "waived" else f"{name} is already {matches[0].status}."
    status = status or "open"
    others = ", ".join(finding.id for finding in cycle.findings if finding.status == status) if cycle else ""
    listed = f"`{commands.FINDINGS}{' --waived' if status == 'waived' else ''}` lists those of every cycle."
    raise ReviewError(cause, f"The {status} ones in this cycle are: {others}. {listed}" if others else listed)


def candidates(name: str, branch: str, cycle: Cycle | None, ledger: Ledger, status: Status) -> list[Finding]:
    number, qualified, cycle_id = name.strip().partition("@")
    number = number.upper()
    if qualified:
        known = ledger.findings.get(f"{number}@{cycle_id.lower()}")
        return [as_known_here(known, cycle)] if known else []
    # The user reads an id off the last result, which is the cycle's or that of a single review since.
    shown = [*(cycle.findings if cycle else ()), *last_shown(branch, cycle, ledger)]
    keys = [finding.key for finding in shown if finding.id == number]
    earlier = [review for review in ledger.reviews.values() if review.branch == branch and number in review.findings]
    matches = []
    for key in dict.fromkeys(keys or [review.findings[number] for review in earlier]):
        matches.append(as_known_here(ledger.findings[key], cycle))
    if keys:
        return matches
    return [finding for finding in matches if finding.status == status] or matches


def as_known_here(finding: Finding, cycle: Cycle | None) -> Finding:
    """As the branch's cycle has it, under its short id. Otherwise it goes by its key."""
    own = cycle.finding(finding.key) if cycle else None
    return own or replace(finding, id=finding.key)


def last_shown(branch: str, cycle: Cycle | None, ledger: Ledger) -> list[Finding]:
    """The findings of the branch's last result."""
    last_round = cycle.rounds[-1].order if cycle and cycle.rounds else 0
    singles = [review for review in ledger.reviews.values() if review.once and review.branch == branch]
    newest = max(singles, key=lambda review: review.reviewed, default=None)
    if newest and newest.reviewed > last_round:
        return [replace(ledger.findings[key], id=name) for name, key in newest.findings.items()]
    return cycle.findings if cycle else []
