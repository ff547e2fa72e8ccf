"""The published point: where a branch's own work begins."""

from collections.abc import Iterator
from itertools import pairwise, takewhile

from msgspec import Struct

from codex_review.approvals.branch import Branch
from codex_review.approvals.exempt import exempt_files
from codex_review.approvals.search import Search
from codex_review.findings.blockers import Blockers
from codex_review.git.history import first_parent_commits
from codex_review.git.target import find_target, fork_point
from codex_review.git.tree import Tree
from codex_review.model.approval import Approval
from codex_review.model.changeset import blob_of
from codex_review.model.finding import Finding

_EARLIER_POINTS = 3
_RECENT_APPROVALS = 12
_RECENT_COMMITS = 100


class Point(Struct, frozen=True):
    """Each is a commit, or empty for the time before the first one."""

    # Where approvals are replayed.
    commit: str
    # Where the work of this branch or task begins. It is later only on a trunk, after a run of approvals.
    own: str
    # What it was found from, such as origin/main. Empty on a trunk with no remote.
    target: str = ""

    @property
    def is_trunk(self) -> bool:
        return not self.target


def published_point(branch: Branch, head: str | None, base_branch: str) -> Point:
    if head is None:
        return Point("", "")
    target = find_target(branch.git, branch.name, base_branch)
    fork = fork_point(branch.git, head, target) if target else head
    if target and target.is_remote:
        return Point(fork, fork, target.name)
    # With no remote, committing is the only publishing there is, and it must not hide rejected code.
    if target and (target.branch != branch.name or fork != head):
        fork = _before_blockers(branch, fork)
        return Point(fork, fork, target.name)
    own = _before_blockers(branch, _where_the_task_began(branch, head))
    return Point(_before_approvals(branch, own), own)


def earlier_points(branch: Branch, commit: str, approvals: list[Approval]) -> Iterator[str]:
    """Where some of `approvals` began, before `commit`. The likeliest to lead to it come first."""
    tree = branch.objects.tree(commit)
    newest_first = approvals[::-1]
    ranked = sorted(newest_first, key=lambda each: (each.change.tree != tree, each.branch != branch.name))
    points = [point for point in dict.fromkeys(approval.change.point for approval in ranked) if point != commit]
    for point in points[:_EARLIER_POINTS]:
        if branch.git.precedes(point, commit):
            yield point


def points_before_published_work(branch: Branch, commit: str) -> list[str]:
    """Ancestors of `commit`, for as far back as its commits change only approved files. The earliest comes first.

    Approved work that was rebased and then published begins at one of them.
    """
    recent = branch.ledger.approvals[-_RECENT_APPROVALS:]
    approved = {change.path for approval in recent for change in approval.files}
    if not approved or not commit:
        return []
    commits = first_parent_commits(branch.git, commit, _RECENT_COMMITS)
    run = takewhile(lambda pair: approved.issuperset(pair[0].blobs), pairwise(commits))
    parents = [parent.id for _, parent in run]
    return list(dict.fromkeys([*parents[-1:], *reversed(parents[:_RECENT_APPROVALS])]))


def _where_the_task_began(branch: Branch, head: str) -> str:
    if branch.cycle and branch.cycle.scope:
        start: str | None = branch.cycle.scope.start
    else:
        start = next((review.start for review in branch.ledger.cycles_on(branch.name)), head)
    if not start or start == head:
        return start or ""
    # After an amend or a reset the start is not in the history, and after `git gc` it is gone.
    return branch.git.maybe("merge-base", start, head) or ""


def _before_blockers(branch: Branch, commit: str) -> str:
    """Back to where the earliest work began that a finding still blocks."""
    suspects: dict[str, list[Finding]] = {}
    committed = Tree(branch.blobs, commit, [])
    serious = [finding for finding in branch.ledger.findings.values() if finding.could_block and commit]
    committed.look_up(change.path for each in serious for sighting in each.sightings for change in sighting.files)
    for finding in serious:
        for sighting in finding.sightings:
            is_back = all(blob_of(committed.entry(change.path)) == blob_of(change.new) for change in sighting.files)
            if sighting.files and (finding.status == "open" or (finding.status == "fixed" and is_back)):
                suspects.setdefault(sighting.point, []).append(finding)
    earliest = commit
    for start in sorted(suspects):
        if branch.git.precedes(start, earliest):
            judge = Blockers(branch.ledger, branch.name, committed.since(start), commit)
            sightings = (sighting for finding in suspects[start] for sighting in judge.blocking_sightings(finding))
            if any(sighting.point == start for sighting in sightings):
                earliest = start
    return earliest


def _before_approvals(branch: Branch, commit: str) -> str:
    """Each approval knows the start of the run that it continues, so one move back is enough."""
    for point in earlier_points(branch, commit, branch.ledger.approvals):
        tree = Tree(branch.blobs, point, branch.objects.between(point, commit))
        match = Search(branch, tree, exempt_files(branch, tree, ())).best()
        if match.approvals and not match.uncovered:
            return point
    return commit
