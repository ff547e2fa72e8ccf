"""`accept`: the user takes on themselves what no review covers. It closes no blocker, and leaves the cycle alone."""

from msgspec.structs import replace

from codex_review.approvals import ledger
from codex_review.approvals.branch import Branch
from codex_review.approvals.coverage import Coverage
from codex_review.approvals.kept import keep_versions
from codex_review.commands.check import Question, coverage_of
from codex_review.errors import ReviewError
from codex_review.git.notes import REF
from codex_review.model import commands, transitions
from codex_review.model.approval import Approval
from codex_review.model.change import ReviewedChange
from codex_review.model.record import Scope, now
from codex_review.rounds.scope import scope_of
from codex_review.secrets.masker import Masker
from codex_review.store.branch import Store
from codex_review.text import file_name


def to_accept(store: Store, branch: Branch) -> Coverage:
    """What a shared note covers has been reviewed, so the user accepts only the rest, and the note's word."""
    found = coverage_of(store, branch)
    if not (found.uncovered or found.secrets):
        raise ReviewError(
            "There is nothing to accept: no change is without an approval.",
            f"`{commands.CHECK}` says where the work stands. "
            "A blocker is the reviewer's to rule on, or yours to waive.",
        )
    if not branch.git.commit(REF):
        return found
    shared = coverage_of(store, branch, Question(notes=[REF]))
    return found if shared.withdrawn.unanswered else shared


def accept(store: Store, reason: str) -> list[str]:
    """Returns the files that were accepted."""
    store.require_writable()
    masker = Masker(store.paths.location.root)
    with store.writing("accept"), ledger.open_branch(store, store.load()) as branch:
        found = to_accept(store, branch)
        approvals = [approval for approval in found.match.approvals if approval.note]
        caveats = [finding for credit in found.credits if credit.approval.note for finding in credit.caveats]
        if found.uncovered or found.secrets:
            approvals.append(_acceptance(found, masker.mask(reason)))
        keep_versions(store.paths, branch.blobs, masker, approvals)
        ledger.update(store, lambda stored: stored.with_approvals(approvals).with_findings(caveats))
    return sorted({change.path for change in found.uncovered} | {secret.path for secret in found.secrets})


def _acceptance(found: Coverage, reason: str) -> Approval:
    approval, moment = _of_the_uncovered(found), now()
    secrets = {f"{secret.commit}:{file_name(secret.path)}": secret.blob for secret in found.secrets}
    approval = replace(approval, change=replace(approval.change, new_secrets=secrets))
    return replace(approval, id=transitions.new_id(), kind="accepted", reason=reason, at=moment.at, order=moment.order)


def _of_the_uncovered(found: Coverage) -> Approval:
    if not found.uncovered:  # The secrets are only in earlier commits.
        point = found.point.own
        base = found.branch.objects.tree(point)
        nothing = ReviewedChange(base=base, base_name=point[:12], start=point, point=point, head=found.head or "")
        return Approval(id="", branch=found.branch.name, at="", order=0, change=replace(nothing, tree=base))
    change = scope_of(found, Scope(found.point.own))
    tree = change.snapshot.tree(found.branch.objects)
    return change.approval(replace(change.reviewed, tree=tree, files=len(change.snapshot.work)))
