"""The published point: where a branch's own work begins."""

from collections.abc import Iterator

from msgspec import Struct

from codex_review.approvals import tracing
from codex_review.approvals.branch import Branch
from codex_review.git.history import first_parent_trees
from codex_review.git.target import find_target, fork_point
from codex_review.model.step import Step, real_path

_EARLIER_POINTS = 3
_COMMITS_SEARCHED = 10_000


class Point(Struct, frozen=True):
    """Each is a commit, or empty for the time before the first one."""

    # Where the steps are replayed.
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


def earlier_points(branch: Branch, commit: str, steps: list[Step]) -> Iterator[str]:
    """Where some of `steps` began, before `commit`. The likeliest to lead to it come first."""
    tree = branch.tree(commit)
    ranked = sorted(steps, key=lambda step: (step.change.tree != tree, step.branch != branch.name))
    points = [point for point in dict.fromkeys(step.point for step in ranked) if point != commit]
    for point in points[:_EARLIER_POINTS]:
        if branch.precedes(point, commit):
            yield point


def commits_since_an_approval(branch: Branch, commit: str) -> int | None:
    """How many commits lie between `commit` and the approval before it. None where there is none."""
    if not commit:
        return None
    approved = {step.change.tree for step in branch.steps}
    trees = first_parent_trees(branch.git, commit, _COMMITS_SEARCHED)
    return next((position for position, tree in enumerate(trees) if tree in approved), None)


def _where_the_task_began(branch: Branch, head: str) -> str:
    if branch.cycle and branch.cycle.scope:
        start: str | None = branch.cycle.scope.start
    else:
        start = next((entry.start for entry in branch.ledger.cycles_on(branch.name)), head)
    if not start or start == head:
        return start or ""
    # After an amend or a reset the start is not in the history, and after `git gc` it is gone.
    return branch.git.maybe("merge-base", start, head) or ""


def _before_blockers(branch: Branch, commit: str) -> str:
    suspects = [each.finding for each in branch.suspects()]
    traces = [(each.status, each.trace) for each in suspects if each.trace and each.trace.point != commit]
    if not commit or not traces:
        return commit
    paths = {real_path(path) for _, trace in traces for path in trace.files}
    held = dict.fromkeys(paths, "") | {path: entry.id for path, entry in branch.objects.entries(commit, paths).items()}
    starts = {trace.point for status, trace in traces if status == "open" or tracing.is_restored(trace, held)}
    earliest = commit
    for start in sorted(starts):
        if branch.precedes(start, earliest):
            blockers = branch.blockers(start, commit, branch.between(start, commit))
            if any(each.trace and each.trace.point == start for each in blockers):
                earliest = start
    return earliest


def _before_approvals(branch: Branch, commit: str) -> str:
    """Each step knows the start of the run that it continues, so one move back is enough."""
    for point in earlier_points(branch, commit, branch.steps):
        match = branch.cover(point, commit, branch.goal(branch.between(point, commit)))
        if match.replay.steps and not match.uncovered:
            return point
    return commit
