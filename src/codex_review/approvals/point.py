"""The published point: where a branch's own work begins."""

from collections.abc import Collection, Iterator
from itertools import pairwise, takewhile

from msgspec import Struct

from codex_review.approvals import tracing
from codex_review.approvals.blockers import blockers, suspects
from codex_review.approvals.branch import Branch
from codex_review.git.history import first_parent_commits, first_parent_trees
from codex_review.git.target import find_target, fork_point
from codex_review.model.step import Step, real_path

_EARLIER_POINTS = 3
_RECENT_STEPS = 12
_RECENT_COMMITS = 100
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


def points_before_published_work(branch: Branch, commit: str) -> list[str]:
    """Ancestors of `commit`, for as far back as its commits change only approved files. The earliest comes first.

    Approved work that was rebased and then published begins at one of them.
    """
    approved = {real_path(path) for step in branch.steps[-_RECENT_STEPS:] for path in step.files or ()}
    if not approved or not commit:
        return []
    commits = first_parent_commits(branch.git, commit, _RECENT_COMMITS)
    run = takewhile(lambda pair: approved.issuperset(pair[0].blobs), pairwise(commits))
    parents = [parent.id for _, parent in run]
    return list(dict.fromkeys([*parents[-1:], *parents[:_RECENT_STEPS][::-1]]))


def commits_since_an_approval(branch: Branch, commit: str, later: Collection[str]) -> int | None:
    """How many commits lie between `commit` and the approval before it, if any. `later` are the steps after it."""
    earlier = [step for step in branch.steps if step.id not in later]
    if not commit or not earlier:
        return None
    # Where its commit has been rewritten, all that is left of an approval is where it began.
    marks = {step.change.tree for step in earlier} | {step.point for step in earlier}
    history = first_parent_trees(branch.git, commit, _COMMITS_SEARCHED)
    return next((position for position, ids in enumerate(history) if not marks.isdisjoint(ids)), None)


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
    traces = [(each.status, each.trace) for each in suspects(branch) if each.trace and each.trace.point != commit]
    if not commit or not traces:
        return commit
    paths = {real_path(path) for _, trace in traces for path in trace.files}
    held = dict.fromkeys(paths, "") | {path: entry.id for path, entry in branch.objects.entries(commit, paths).items()}
    restored = {trace.point for _, trace in traces if trace.fixed_in_place and tracing.is_restored(trace, held)}
    starts = restored | {trace.point for status, trace in traces if status == "open"}
    earliest = commit
    for start in sorted(starts):
        if branch.precedes(start, earliest):
            standing = blockers(branch, start, commit, branch.between(start, commit))
            if any(each.trace and each.trace.point == start for each in standing):
                earliest = start
    return earliest


def _before_approvals(branch: Branch, commit: str) -> str:
    """Each step knows the start of the run that it continues, so one move back is enough."""
    for point in earlier_points(branch, commit, branch.steps):
        match = branch.cover(point, commit, branch.goal(branch.between(point, commit)))
        if match.replay.steps and not match.uncovered:
            return point
    return commit
