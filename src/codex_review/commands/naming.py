"""Which finding an id means. F1 is the branch's own; F1@3fa9c2d0 is the same one from anywhere."""

from msgspec.structs import replace

from codex_review.errors import ReviewError
from codex_review.model import commands
from codex_review.model.finding import Finding, Status
from codex_review.model.ledger import Known, Ledger
from codex_review.model.record import Cycle
from codex_review.text import one_line


def find(name: str, branch: str, cycle: Cycle | None, ledger: Ledger, status: Status | None) -> Known:
    """`status` is the one that the finding must have, if any."""
    matches = candidates(name, branch, cycle, ledger, status or "open")
    fitting = [each for each in matches if status in (None, each.finding.status)]
    if len(matches) == 1 and fitting:
        return matches[0]
    if fitting:
        choices = "; ".join(f"{each.finding.key} ({one_line(each.finding.title, 80)})" for each in matches[:10])
        raise ReviewError(f"{name} could mean more than one finding.", f"Name one of these in full: {choices}.")
    cause = f"There is no finding {name}."
    if matches:
        found = matches[0].finding
        cause = f"{name} is not waived." if status == "waived" else f"{name} is already {found.status}."
    status = status or "open"
    others = ", ".join(each.id for each in cycle.findings if each.status == status) if cycle else ""
    listed = f"`{commands.FINDINGS}{' --waived' if status == 'waived' else ''}` lists those of every cycle."
    raise ReviewError(cause, f"The {status} ones in this cycle are: {others}. {listed}" if others else listed)


def candidates(name: str, branch: str, cycle: Cycle | None, ledger: Ledger, status: Status) -> list[Known]:
    number, qualified, cycle_id = name.strip().partition("@")
    known = ledger.findings()
    if cycle:
        known |= {each.key: Known(each, ledger.entries[cycle.id]) for each in cycle.findings}
    if qualified:
        key = f"{number.upper()}@{cycle_id.lower()}"
        return [known[key]] if key in known else []
    # The user reads an id off the last result, which is the cycle's or that of a single review since.
    shown = [*(cycle.findings if cycle else ()), *last_shown(branch, cycle, ledger)]
    keys = dict.fromkeys(each.key for each in shown if each.id == number.upper())
    if keys:
        return [known[key] for key in keys]
    earlier = [each for each in known.values() if (each.entry.branch, each.finding.id) == (branch, number.upper())]
    return [each for each in earlier if each.finding.status == status] or earlier


def last_shown(branch: str, cycle: Cycle | None, ledger: Ledger) -> list[Finding]:
    """The findings of the branch's last result."""
    last_round = cycle.rounds[-1].order if cycle and cycle.rounds else 0
    singles = [entry for entry in ledger.entries.values() if entry.once and entry.branch == branch]
    newest = max(singles, key=lambda entry: entry.reviewed, default=None)
    if newest and newest.reviewed > last_round:
        latest = ledger.findings()
        return [replace(latest[each.key].finding, id=each.id) for each in newest.findings]
    return cycle.findings if cycle else []
