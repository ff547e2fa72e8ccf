"""`check`: where some content stands, and what to do if it is not approved. `approvals.coverage` decides."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from codex_review.approvals import coverage, sharing
from codex_review.approvals.branch import Branch
from codex_review.approvals.coverage import Coverage
from codex_review.approvals.credits import Credit, credits_of
from codex_review.approvals.ledger import open_branch
from codex_review.approvals.notes import Notes, read_notes
from codex_review.approvals.point import Point, published_point
from codex_review.change.denied import DenyRules
from codex_review.config import load_config
from codex_review.errors import ReviewError
from codex_review.git.command import Git
from codex_review.git.history import Commit, ancestry, commits_between, first_parent_trees
from codex_review.git.location import find
from codex_review.git.notes import REF
from codex_review.git.target import branch_named, named_start
from codex_review.model import commands
from codex_review.model.action import Action, Preliminary
from codex_review.model.changeset import blob_of
from codex_review.rounds.scope import options_to_cover
from codex_review.store.branch import Store
from codex_review.store.paths import Paths

_COMMITS_SEARCHED = 10_000
_MOST_NAMED = 40


class Question(Struct, frozen=True):
    # None for the working tree.
    revision: str | None = None
    base: str | None = None
    exact: bool = False
    # The refs whose shared notes are trusted.
    notes: Sequence[str] = ()
    # Where the work begins, for a caller that knows it better than the refs do.
    point: Point | None = None


class Checked(Struct, frozen=True, kw_only=True):
    coverage: Coverage
    # None where the content is covered.
    action: Action | None
    # The newest approval that the content rests on, or else the branch's newest.
    latest: Credit | None
    # The commits that the uncovered files come from.
    unreviewed_commits: list[Commit]
    # On a trunk, how many commits lie between the point and the approval before it.
    unreviewed_before: int | None
    notes: Notes | None


def check(store: Store, question: Question | None = None) -> Checked:
    question = question or Question()
    store.require_trusted()
    name = branch_named(Git(store.paths.location.root), question.revision)
    # If this branch's record cannot be read, it may hold a later rejection.
    with open_branch(store, store.load(), name) as branch:
        return examine(store, branch, question)


def examine(store: Store, branch: Branch, question: Question) -> Checked:
    found, notes = _cover(store, branch, question)
    own = [approval for approval in branch.ledger.approvals if approval.branch == branch.name]
    credits = found.credits or credits_of(branch, own[-1:], [], found.tree)
    return Checked(
        coverage=found,
        action=None if found.covered else _remedy(store, found, question),
        latest=credits[-1] if credits else None,
        unreviewed_commits=_unreviewed_commits(found),
        unreviewed_before=_gap(found) if found.covered and found.point.is_trunk else None,
        notes=notes,
    )


def coverage_of(store: Store, branch: Branch, question: Question | None = None) -> Coverage:
    return _cover(store, branch, question or Question())[0]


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
    return Store(Paths(store.paths.location, name)), Question(ref)


def has_new_base(found: Coverage) -> bool:
    """A rebase or a merge is no new task, so the cycle that approved the work takes another round on it."""
    cycle, point = found.branch.cycle, found.point
    if cycle is None or not cycle.approvals or point.is_trunk:
        return False
    last = cycle.approvals[-1]
    if last.change.point == point.own or last.change.tree == found.branch.objects.tree(point.own):
        return False
    return last in found.match.approvals or any(change.path in found.tree.changes for change in last.files)


def _cover(store: Store, branch: Branch, question: Question) -> tuple[Coverage, Notes | None]:
    git = branch.git
    commit = None if question.revision is None else git.named_commit(question.revision)
    head = commit or git.commit("HEAD")
    point = question.point
    if point is None and question.base is not None:
        start = named_start(git, question.base, head)
        point = Point(start, start, question.base)
    point = point or published_point(branch, head, load_config(store.paths.config).base_branch)
    notes = None
    if question.notes:
        own = ancestry(git, [head], filter(None, [point.commit])) if head else []
        notes = read_notes(branch.objects, question.notes, own or [head or ""])
        branch = sharing.trusting(branch, notes)
    found = coverage.of_commit(branch, point, commit) if commit else coverage.of_working_tree(branch, point)
    return replace(found, exact=question.exact), notes


def _remedy(store: Store, found: Coverage, question: Question) -> Action:
    git = found.branch.git
    is_checked_out = found.commit is None or found.commit == git.commit("HEAD")
    if found.secrets:
        elsewhere = f"Check out {shlex.quote(question.revision or '')} first. "
        return Action("remove secret", detail=_how_to_remove(found) if is_checked_out else elsewhere)
    if found.miscommitted:
        return Action("commit", detail=_how_to_commit(found))
    if found.commit and is_checked_out and (on_disk := _approved_but_uncommitted(found)):
        return Action("commit", detail=_how_to_commit(on_disk))
    if found.withdrawn.unanswered:
        return Action("withdrawn")
    if question.notes and found.uncovered and not found.blockers:
        advice = f"Where the work was reviewed, run `{commands.SHARE}` and the push that it prints."
        advice += f" Then, here: git fetch origin {REF}:{REF}"
        return Action("fix error", detail=advice if git.commit(REF) else f"This clone has no shared notes. {advice}")
    if found.is_empty:
        return Action("nothing to check")
    if not is_checked_out:
        return Action("check out", detail=question.revision or "")
    if found.nested:
        return Action("settle nested")
    if found.uncovered and not found.blockers and _is_all_denied(found):
        return Action("ask to accept")
    usual: Coverage | None = found
    if question.base is not None or question.point:
        try:
            usual = coverage_of(store, found.branch)
        except ReviewError:  # The clone lacks the target, so only a round with a base can be sent.
            usual = None
    return Action("review", first=_preliminary(usual or found), detail=" ".join(options_to_cover(found, usual)))


def _approved_but_uncommitted(found: Coverage) -> Coverage | None:
    on_disk = coverage.of_working_tree(found.branch, found.point)
    is_approved = replace(on_disk, miscommitted=[]).covered
    return on_disk if is_approved and on_disk.tree.changes != found.tree.changes else None


def _is_all_denied(found: Coverage) -> bool:
    paths = [change.path for change in found.uncovered]
    root = found.branch.git.root
    above = {folder for path in paths for folder in Path(path).parents}
    folders = [folder.as_posix() for folder in above if os.path.isdir(root / folder / ".claude")]
    rules = DenyRules(found.branch.blobs, list(found.tree.changes.values()), folders)
    return all(rules.covers(path) and rules.stays_uncovered(path) for path in paths)


def _how_to_commit(found: Coverage) -> str:
    """It names the files, since `git add -A` would take along a file of secrets."""
    assert found.snapshot
    paths = [change.path for change in found.not_in_head if change.path in found.snapshot.unstaged]
    words = [_as_typed(found, path) for path in paths]
    if len(words) > _MOST_NAMED:
        words = [":/", *(shlex.quote(f":(top,literal,exclude){path}") for path in sorted(found.snapshot.new_secrets))]
    staged = sorted(found.snapshot.new_secrets - found.snapshot.untracked)
    steps = [f"git reset -q -- {' '.join(_as_typed(found, path) for path in staged)}"] if staged else []
    if words:
        steps.append(f"git add -- {' '.join(words)}")
    return " && ".join([*steps, "git commit"])


def _how_to_remove(found: Coverage) -> str:
    added = {change.path for change in found.tree.changes.values() if not change.old}
    if any(secret.commit != found.head or secret.path not in added for secret in found.secrets):
        return ""
    words = " ".join(_as_typed(found, secret.path) for secret in found.secrets[:_MOST_NAMED])
    return f"Here that is: `git rm --cached -- {words} && git commit --amend --allow-empty --no-edit`. "


def _as_typed(found: Coverage, path: str) -> str:
    relative = os.path.relpath(found.branch.git.root / path)
    return shlex.quote(f"./{relative}" if relative.startswith(":") else relative)


def _preliminary(found: Coverage) -> Preliminary:
    cycle = found.branch.cycle
    if cycle is None or not (cycle.session_id or cycle.sessions):
        return "init"
    return "reset" if cycle.closed and not has_new_base(found) else ""


def _unreviewed_commits(found: Coverage) -> list[Commit]:
    """Those that wrote the uncovered files, since the last one that left each as an approval does."""
    pending = {change.path for change in found.uncovered}
    if not pending or found.head in (None, found.point.commit):
        return []
    approved = {(change.path, blob_of(change.new)) for approval in found.match.approvals for change in approval.files}
    approved |= {(change.path, change.old.id) for change in found.uncovered if change.old}
    commits = []
    for commit in commits_between(found.branch.git, found.point.commit, found.head or ""):
        # A resolution that keeps the approved version drops the target's change.
        pending -= {path for path, blob in commit.blobs.items() if (path, blob) in approved} - set(found.conflicts)
        if not pending.isdisjoint(commit.blobs):
            commits.append(commit)
    return commits


def _gap(found: Coverage) -> int | None:
    later = {approval.id for approval in found.match.approvals}
    earlier = [approval.change for approval in found.branch.ledger.approvals if approval.id not in later]
    if not found.point.commit or not earlier:
        return None
    # Where its commit has been rewritten, all that is left of an approval is where it began.
    marks = {change.tree for change in earlier} | {change.point for change in earlier}
    history = first_parent_trees(found.branch.git, found.point.commit, _COMMITS_SEARCHED)
    return next((position for position, ids in enumerate(history) if not marks.isdisjoint(ids)), None)
