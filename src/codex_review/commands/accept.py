"""The user takes on themselves what no review covers."""

from msgspec.structs import replace

from codex_review.approvals import ledger
from codex_review.approvals.branch import Branch
from codex_review.approvals.kept import keep_versions
from codex_review.commands import standing
from codex_review.config import load_config
from codex_review.errors import ReviewError
from codex_review.model import commands, transitions
from codex_review.model.ledger import Entry
from codex_review.model.record import now
from codex_review.model.step import Step
from codex_review.rounds.scoping import ScopedChange, uncovered_change
from codex_review.secrets.masker import Masker
from codex_review.store.branch import Store


def uncovered(store: Store, branch: Branch) -> ScopedChange:
    found = standing.examine(store, branch, standing.Question())
    if not found.coverage.uncovered:
        fix = (
            f"`{commands.CHECK}` says where the work stands. A blocker is the reviewer's to rule on, or yours to waive."
        )
        raise ReviewError("There is nothing to accept: no change is without an approval.", fix)
    return uncovered_change(branch, load_config(store.paths.config).base_branch)


def accept(store: Store, reason: str) -> Step:
    """It closes no blocker, and leaves the branch's cycle as it is."""
    store.require_writable()
    masker = Masker(store.paths.location.root)
    with store.writing("accept"), ledger.open_branch(store, store.load()) as branch:
        change = uncovered(store, branch)
        snapshot, moment = change.snapshot, now()
        accepted = replace(change.reviewed, tree=snapshot.tree(branch.objects), files=len(snapshot.work))
        step = change.step(accepted, moment)
        step = replace(step, id=transitions.new_id(), kind="accepted", reason=masker.mask(reason))
        keep_versions(store.paths, branch.blobs, [step], masker)
        ledger.record(store, Entry(id=step.id, branch=branch.name, started_at=moment.at, steps=[step]))
    return step
