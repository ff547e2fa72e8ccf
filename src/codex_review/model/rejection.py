"""A rejected plan stays rejected when its cycle is archived, or left on another branch."""

from codex_review.model.ledger import Entry, Known, Ledger


def rejecting_cycle(ledger: Ledger, claude_session: str, plan_digest: str) -> Entry | None:
    """The cycle that sent back this very plan, or this session's last one, which may have been edited since."""
    cycles = [entry for entry in ledger.entries.values() if not entry.once]
    last_own = next((entry for entry in reversed(cycles) if claude_session in entry.claude_sessions), None)
    for known in filter(_is_a_plan_blocker, ledger.findings().values()):
        if known.entry.ending == "stopped":
            continue
        if _stands_on(known, plan_digest):
            return known.entry
        is_unanswered = known.finding.status == "open" and known.entry.ending != "approved"
        if is_unanswered and last_own and known.entry.id == last_own.id:
            return known.entry
    return None


def _is_a_plan_blocker(known: Known) -> bool:
    return known.finding.phase == "plan" and known.would_block and not known.only_once


def _stands_on(known: Known, plan_digest: str) -> bool:
    """A blocker that a later plan fixed still holds for the text that had it."""
    trace = known.finding.trace
    if trace is None or trace.plan != plan_digest:
        return False
    if known.finding.status == "fixed":
        return known.entry.subject != plan_digest
    return known.finding.status == "open"
