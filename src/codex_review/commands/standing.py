"""Where some content stands, and what to do if it is not approved: `check`, and every view that says the same."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from codex_review.approvals import coverage
from codex_review.approvals.branch import Branch
from codex_review.approvals.coverage import Coverage
from codex_review.approvals.ledger import open_branch
from codex_review.approvals.point import Point, published_point
from codex_review.config import load_config
from codex_review.git.command import Git
from codex_review.git.location import find
from codex_review.git.target import branch_named, named_start
from codex_review.model.action import Action, Preliminary
from codex_review.model.finding import Finding
from codex_review.model.record import Cycle
from codex_review.model.step import Step, real_path
from codex_review.store.branch import Store
from codex_review.store.paths import Paths


class Question(Struct, frozen=True):
    # None for the working tree.
    revision: str | None = None
    base: str | None = None
    exact: bool = False
    # Where the work begins, for a caller that knows it better than the refs do.
    point: Point | None = None


class Standing(Struct, frozen=True):
    coverage: Coverage
    # None where the content is covered.
    action: Action | None
    cycle: Cycle | None
    # The newest approval that the content rests on, or else the branch's newest.
    latest: Step | None


def check(store: Store, question: Question | None = None) -> Standing:
    question = question or Question()
    store.require_trusted()
    name = branch_named(Git(store.paths.location.root), question.revision)
    # If this branch's record cannot be read, it may hold a later rejection.
    with open_branch(store, store.load(), name) as branch:
        return examine(store, branch, question)


def examine(store: Store, branch: Branch, question: Question) -> Standing:
    commit = None if question.revision is None else branch.git.named_commit(question.revision)
    head = branch.git.commit("HEAD")
    point = question.point or starting_point(store, branch, commit or head, question.base)
    found = coverage.of_commit(branch, point, commit) if commit else coverage.of_working_tree(branch, point)
    found = coverage.with_gap(branch, replace(found, exact=question.exact))
    steps = [each.step for each in found.approvals] or [step for step in branch.steps if step.branch == branch.name]
    action = None if found.covered else _remedy(branch, found, question, head)
    return Standing(found, action, branch.cycle, steps[-1] if steps else None)


def of_branch(store: Store, name: str) -> Standing | None:
    place = place_of(store, name)
    return check(*place) if place else None


def place_of(store: Store, name: str) -> tuple[Store, Question] | None:
    """A branch's working tree where it is checked out, or else its last commit. None where it is gone."""
    if name == store.paths.branch:
        return store, Question()
    git, ref = Git(store.paths.location.root), f"refs/heads/{name}"
    if git.maybe("show-ref", "--verify", ref) is None:
        return None
    checkout = git.text("for-each-ref", "--format=%(worktreepath)", ref)
    if location := checkout and Path(checkout).is_dir() and find(Path(checkout)):
        return Store(Paths(location)), Question()
    return store, Question(ref)


def blockers_from_elsewhere(found: Standing) -> list[Finding]:
    """Those that the branch's cycle does not have open."""
    own = {each.key for each in found.cycle.findings if each.status == "open"} if found.cycle else set()
    return [each for each in found.coverage.blockers if each.key not in own]


def may_reopen(store: Store) -> bool:
    with open_branch(store, store.load()) as branch:
        return _has_new_base(branch, examine(store, branch, Question()).coverage)


def starting_point(store: Store, branch: Branch, head: str | None, base: str | None) -> Point:
    if base is None:
        return published_point(branch, head, load_config(store.paths.config).base_branch)
    start = named_start(branch.git, base, head)
    return Point(start, start, base)


def _remedy(branch: Branch, found: Coverage, question: Question, head: str | None) -> Action:
    if found.uncommitted:
        return Action("commit")
    if found.commit == head and found.commit and _is_only_uncommitted(branch, found):
        return Action("commit")
    if found.is_empty and not found.blockers:
        return Action("nothing to check")
    if found.commit not in (None, head):
        return Action("check out", detail=question.revision or "")
    if found.nested:
        return Action("settle nested")
    return Action("review", first=_preliminary(branch, found), detail=_widening(branch, found, question))


def _is_only_uncommitted(branch: Branch, found: Coverage) -> bool:
    on_disk = coverage.of_working_tree(branch, found.point)
    return replace(on_disk, uncommitted=[]).covered and set(on_disk.changes) != set(found.changes)


def _preliminary(branch: Branch, found: Coverage) -> Preliminary:
    cycle = branch.cycle
    if cycle is None or not (cycle.session_id or cycle.sessions):
        return "init"
    return "reset" if cycle.closed and not _has_new_base(branch, found) else ""


def _has_new_base(branch: Branch, found: Coverage) -> bool:
    """A rebase or a merge is no new task, so the cycle that approved the work takes another round on it."""
    cycle = branch.cycle
    if cycle is None or not cycle.approvals or found.point.is_trunk:
        return False
    step = cycle.approvals[-1]
    if step.point == found.point.own or step.change.tree == branch.tree(found.point.own):
        return False
    unpublished = {change.path for change in found.changes}
    return not unpublished.isdisjoint(map(real_path, step.files or ()))


def _widening(branch: Branch, found: Coverage, question: Question) -> str:
    """The options without which the next round would leave out what is missing."""
    scope = branch.cycle.scope if branch.cycle else None
    options = []
    base = found.point.commit
    # All that is wrong may be a blocker on work that has been published.
    published = [each.trace.point for each in found.blockers if each.trace and not found.changes]
    if published:
        base = published[0]
    if base and (published or question.base or found.is_inexact or (scope and scope.base is not None)):
        options.append(f"--base {base[:12]}")
    if scope and scope.paths:
        options.append("--path :/")
    return " ".join(options)
