"""The user's decision on a finding, and the verdict that follows from it with no model request."""

from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from codex_review.approvals import ledger
from codex_review.approvals.branch import Branch
from codex_review.approvals.kept import keep_versions
from codex_review.commands.check import check, coverage_of
from codex_review.config import load_config
from codex_review.errors import ReviewError
from codex_review.findings import ids
from codex_review.findings.rulings import Stamp
from codex_review.findings.standing import Standing
from codex_review.findings.waivers import with_decision
from codex_review.model import transitions
from codex_review.model.action import Action, next_action
from codex_review.model.approval import Approval
from codex_review.model.finding import Event, Finding
from codex_review.model.record import Cycle, Moment, Round, now
from codex_review.rounds.request import Choice
from codex_review.rounds.result import Result, reviewed
from codex_review.rounds.scope import ScopedChange, scope_change
from codex_review.secrets.masker import Masker
from codex_review.store.branch import Store
from codex_review.store.reading import read_text
from codex_review.text import digest_of


class Decided(Struct, frozen=True):
    finding: Finding
    # The verdict that now stands in the finding's cycle, or else what comes next there, and why.
    result: Result | None = None
    action: Action | None = None
    obstacle: str = ""
    # For a blocker of another cycle, the branch whose standing may have changed.
    branch: str = ""


def decide(store: Store, name: str, reason: str, undo: bool) -> Decided:
    """Waive a finding, or with `undo` take its waiver back."""
    store.require_writable()
    masker = Masker(store.paths.location.root)
    with store.writing("waive"), ledger.open_branch(store, store.load()) as branch:
        finding, before, moment = to_decide(store, branch, name, undo), branch.cycle, now()
        decision = Stamp("", 0, moment).event("unwaived" if undo else "waived", masker.mask(reason))
        if before is None or before.finding(finding.key) is None:
            return _decide_in_ledger(store, branch, finding, decision)
        cycle, obstacle = with_decision(before, finding, decision), ""
        phase = cycle.rounds[-1].phase
        if (before.decision(phase), cycle.decision(phase)) == ("CHANGES_REQUESTED", "APPROVED"):
            cycle, obstacle = _approve(store, branch, cycle, moment, masker)
        ledger.save(store, cycle)
        if obstacle and _is_covered(store, cycle):
            return Decided(finding, branch=branch.name)
    if undo or cycle.verdict is None:
        return Decided(finding, action=next_action(cycle), obstacle=obstacle)
    return Decided(finding, result=reviewed(cycle, store.paths.directory))


def _is_covered(store: Store, cycle: Cycle) -> bool:
    """The user may have accepted what has changed since the round."""
    with suppress(ReviewError):
        return cycle.rounds[-1].phase == "code" and check(store).coverage.covered
    return False


def to_decide(store: Store, branch: Branch, name: str, undo: bool) -> Finding:
    """One that was ruled on can be waived too where it blocks, as when its fix has been undone."""
    matches = ids.candidates(name, branch.name, branch.cycle, branch.ledger, "open")
    is_closed = not undo and len(matches) == 1 and matches[0].status in ("fixed", "withdrawn")
    if is_closed and coverage_of(store, branch).standing(matches[0]) is Standing.BLOCKING:
        return matches[0]
    return ids.find(name, branch.name, branch.cycle, branch.ledger, "waived" if undo else "open")


def _decide_in_ledger(store: Store, branch: Branch, finding: Finding, decision: Event) -> Decided:
    """The finding's cycle takes the decision over, if it is still going."""
    review = branch.ledger.review_of(finding)
    if review is None:
        raise ReviewError(f"{finding.id} comes from a shared note.", "Decide on it in the clone that reviewed it.")
    ledger.update(store, lambda stored: stored.with_event(finding.key, decision))
    bears_on_check = finding.could_block and finding.phase == "code" and not review.once
    return Decided(finding, branch=review.branch if bears_on_check else "")


def _approve(store: Store, branch: Branch, cycle: Cycle, moment: Moment, masker: Masker) -> tuple[Cycle, str]:
    """The cycle, and why its last round cannot become an approval although nothing blocks it."""
    last = cycle.rounds[-1]
    change = present_change(store, branch) if last.change else None
    if obstacle := _obstacle(cycle, last, change):
        return transitions.remove_verdict(cycle), obstacle
    approval = None
    if change and last.change:
        approval = replace(_approval_of(cycle, last) or change.approval(last.change), kind="waived")
        keep_versions(store.paths, branch.blobs, masker, [approval])
    return transitions.conclude(transitions.hand_to(cycle, store.author_session), last, approval, moment), ""


def present_change(store: Store, branch: Branch) -> ScopedChange | None:
    """What a code round would be about now. None where it would be refused."""
    try:
        return scope_change(branch, Choice(), load_config(store.paths.config).base_branch)
    except ReviewError:
        return None


def _obstacle(cycle: Cycle, last: Round, change: ScopedChange | None) -> str:
    if not cycle.reviews_completed:
        return "The cycle has been reset"
    if last.unread:
        return "The reviewer did not read the part that was left to it"
    if last.change:
        is_same = change is not None and _is_what_was_reviewed(change, cycle, last)
    else:
        # A plan from stdin has no file to differ from. The gate still holds the approval to its text.
        is_same = not last.plan_path or digest_of(read_text(Path(last.plan_path)) or "") == last.subject
    return "" if is_same else f"The {last.phase} has changed since it was reviewed"


def _is_what_was_reviewed(change: ScopedChange, cycle: Cycle, last: Round) -> bool:
    assert last.change
    if change.snapshot.tree(change.coverage.branch.objects) != last.change.tree:
        return False
    return change.snapshot.base == last.change.base or _approval_of(cycle, last) is not None


def _approval_of(cycle: Cycle, done: Round) -> Approval | None:
    """It has one already where a waiver was taken back. That one stays, so the present change starts elsewhere."""
    return next((approval for approval in cycle.approvals if approval.round == done.number), None)
