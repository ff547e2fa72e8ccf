"""The user's decision on a finding, and the verdict that follows from it with no model request."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from codex_review.approvals import ledger
from codex_review.approvals.branch import Branch
from codex_review.approvals.kept import keep_versions
from codex_review.commands import naming, standing
from codex_review.commands.result import Result, reviewed
from codex_review.config import load_config
from codex_review.errors import ReviewError
from codex_review.model import rulings, transitions, verdict
from codex_review.model.action import Action, next_action
from codex_review.model.finding import Finding
from codex_review.model.ledger import Known
from codex_review.model.record import Cycle, Round, now
from codex_review.model.step import Step
from codex_review.rounds.request import Choice
from codex_review.rounds.scoping import ScopedChange, scope_change
from codex_review.secrets.masker import Masker
from codex_review.store.branch import Store, claude_session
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
    reason = masker.mask(reason)
    with store.writing("waive"), ledger.open_branch(store, store.load()) as branch:
        known = to_decide(store, branch, name, undo)
        own = branch.cycle and branch.cycle.finding(known.finding.key)
        if branch.cycle is None or not own:
            return _decide_in_ledger(store, branch, known, reason, undo)
        if undo:
            cycle = transitions.take_back_waiver(branch.cycle, own, reason, now())
            ledger.save(store, cycle)
            return Decided(own, action=next_action(cycle))
        cycle, obstacle = _waive(store, branch, branch.cycle, own, reason, masker)
        ledger.save(store, cycle)
    if cycle.verdict is None:
        return Decided(own, action=next_action(cycle), obstacle=obstacle)
    return Decided(own, result=reviewed(cycle, store.paths.directory))


def to_decide(store: Store, branch: Branch, name: str, undo: bool) -> Known:
    """A fixed finding can be waived too where its code is back, since `check` then fails on it."""
    matches = naming.candidates(name, branch.name, branch.cycle, branch.ledger, "open")
    if not undo and [each.finding.status for each in matches] == ["fixed"]:
        blockers = standing.examine(store, branch, standing.Question()).coverage.blockers
        if any(each.key == matches[0].finding.key for each in blockers):
            return matches[0]
    return naming.find(name, branch.name, branch.cycle, branch.ledger, "waived" if undo else "open")


def _decide_in_ledger(store: Store, branch: Branch, known: Known, reason: str, undo: bool) -> Decided:
    """The decision gets an entry of its own, which the finding's cycle takes over if it is still going."""
    latest = branch.ledger.findings()
    change = rulings.reopen if undo else rulings.waive
    occasion = rulings.Occasion(known.entry.id, 0, now())
    changed: dict[str, Finding] = {}
    # Its repeats follow it, in each cycle that has had it.
    for entry in branch.ledger.entries.values():
        if any(each.key == known.finding.key for each in entry.findings):
            before = [replace(latest[each.key].finding, id=each.id, repeats=each.repeats) for each in entry.findings]
            own = next(each for each in before if each.key == known.finding.key)
            for new in change(before, own, reason, occasion):
                if new not in before:
                    stored = latest[new.key].finding
                    changed[new.key] = replace(new, id=stored.id, repeats=stored.repeats)
    entries = [
        replace(latest[key].entry, id=f"decision {key}", start=None, reviewed=0, steps=[], findings=[finding])
        for key, finding in changed.items()
    ]
    ledger.record(store, *entries)
    bears_on_check = known.would_block and not known.only_once and known.finding.phase == "code"
    return Decided(replace(known.finding, id=known.finding.key), branch=known.entry.branch if bears_on_check else "")


def _waive(
    store: Store, branch: Branch, before: Cycle, finding: Finding, reason: str, masker: Masker
) -> tuple[Cycle, str]:
    """The cycle, and why its last round cannot become an approval although nothing blocks it."""
    moment, last = now(), before.rounds[-1]
    cycle = transitions.waive(before, finding, reason, moment)
    if verdict.decide(before, last.phase) == "APPROVED" or verdict.decide(cycle, last.phase) != "APPROVED":
        return cycle, ""
    change = _present_change(store, branch, cycle) if last.change else None
    if obstacle := _obstacle(cycle, last, change):
        return transitions.remove_verdict(cycle), obstacle
    step = None
    if change and last.change:
        step = _approval_of(cycle, last) or change.step(last.change, moment)
        step = replace(step, kind="waived", at=moment.at, order=moment.order)
        keep_versions(store.paths, branch.blobs, [step], masker)
    return transitions.conclude(transitions.hand_to(cycle, claude_session()), last, step, moment), ""


def _present_change(store: Store, branch: Branch, cycle: Cycle) -> ScopedChange | None:
    try:
        return scope_change(branch, Choice(), load_config(store.paths.config).base_branch, cycle.left_out)
    except ReviewError:  # It is empty, or too large, so it is not what was reviewed.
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
    if change.snapshot.tree(change.branch.objects) != last.change.tree:
        return False
    return change.snapshot.base == last.change.base or _approval_of(cycle, last) is not None


def _approval_of(cycle: Cycle, done: Round) -> Step | None:
    """It has one already where a waiver was taken back. That step stays, so the present change starts elsewhere."""
    return next((step for step in cycle.approvals if step.round == done.number), None)
