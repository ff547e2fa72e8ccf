"""Whether the conflicts of a replay may be shown to a reviewer. Their text says "as approved", which must be true."""

from codex_review.approvals.replay import Replay
from codex_review.errors import ReviewError
from codex_review.git.history import versions_written
from codex_review.git.tree import Tree
from codex_review.model.approval import Approval
from codex_review.model.ledger import Ledger


def are_real(replay: Replay, tree: Tree, ledger: Ledger) -> bool:
    git = tree.blobs.objects.git
    chain = ledger.chain(approval.id for approval in replay.conflicting)
    points = {approval.change.point for approval in chain} - {tree.point}
    if not all(git.precedes(point, tree.point) for point in points):
        return False
    narrowed = [approval for approval in chain if approval.change.narrowed and not ledger.parents_of(approval)]
    if any(_may_hide_unreviewed_work(approval, replay, tree) for approval in narrowed):
        return False
    # Once an approved version has been published, a new edit of its lines is new work, such as the next version number.
    approved = {entry.id for entry in replay.conflicts.values() if entry}
    since = replay.conflicting[0].change.point
    return approved.isdisjoint(versions_written(git, since, tree.point, replay.conflicts))


def _may_hide_unreviewed_work(narrowed: Approval, replay: Replay, tree: Tree) -> bool:
    """Whether what `--base` left out of a round could be in a conflicted file."""
    start, point, objects = narrowed.change.start, narrowed.change.point, tree.blobs.objects
    if start == point or start == tree.point or objects.git.precedes(start, tree.point):
        return False
    changes = [change for approval in replay.conflicting for change in approval.files]
    # Either side may have renamed it.
    if not replay.conflicts.keys() <= {change.path for change in changes}:
        return True
    suspects = {*replay.conflicts, *(change.path for change in changes if change.new is None)}
    try:
        return any(change.path in suspects for change in objects.between(point, start))
    except ReviewError:  # Git has dropped the commit.
        return True
