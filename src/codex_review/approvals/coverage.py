"""What `check` decides. Every view and every round's scope starts from the `Coverage` that is made here.

Some content, a commit or the working tree, is covered if all of these hold:

1. Approvals, replayed on the branch's published point, give exactly that content. A conflict equals nothing.
2. At least one approval is needed for that. Otherwise whatever had been pushed unreviewed would pass.
3. No finding blocks it, and no shared note that it rests on has been withdrawn.
4. For the working tree: it has no unreviewed work in a nested repository, and no commit has been made since the
   approval that holds only a part of it.
5. The user has accepted each new file of secrets in it, and each one in any of its unpublished commits.
6. With `--exact`: every approval was given on this very base.

The first has two exceptions. Approved work that has been published since is replayed from where it began. And a new
file needs no approval if it is a task, plan or description as it was sent. Once that text is committed, it must be a
.md or .txt file. A new file of secrets is no part of the working tree's content until it is committed.
"""

from collections.abc import Collection, Sequence

from msgspec import Struct
from msgspec.structs import replace

from codex_review.approvals import secret_files
from codex_review.approvals.branch import Branch
from codex_review.approvals.credits import Credit, credits_of
from codex_review.approvals.exempt import exempt_files
from codex_review.approvals.point import Point, earlier_points, points_before_published_work
from codex_review.approvals.search import Match, Search
from codex_review.approvals.secret_files import SecretFile
from codex_review.approvals.withdrawals import Withdrawn, withdrawn
from codex_review.change.snapshot import Snapshot, take_snapshot
from codex_review.errors import ReviewError
from codex_review.findings.blockers import Blockers
from codex_review.findings.ids import as_known_here
from codex_review.findings.locate import located
from codex_review.findings.standing import Standing, standing
from codex_review.git.tree import Tree
from codex_review.model.approval import Approval
from codex_review.model.changeset import Change, Changeset, combined
from codex_review.model.finding import Finding, by_severity


class Coverage(Struct, frozen=True, kw_only=True):
    branch: Branch
    # The commit that was asked about, or else the snapshot of the working tree.
    commit: str | None
    snapshot: Snapshot | None = None
    head: str | None
    point: Point
    # The content, as its changes from the point, and the new files in it that need no approval.
    tree: Tree
    exempt: set[str]
    match: Match
    credits: list[Credit]
    blockers: list[Finding]
    # Those that would block but for the user's waiver.
    waivers: list[Finding]
    # Where the work began in which the blockers were seen.
    rejected_points: list[str] = []
    withdrawn: Withdrawn
    secrets: list[SecretFile] = []
    # How a commit that was made since the approval differs from the approved working tree.
    miscommitted: list[Change] = []
    # Whether HEAD has all of the approved working tree.
    is_committed: bool = True
    exact: bool = False

    @property
    def covered(self) -> bool:
        faults = (self.uncovered, self.blockers, self.nested, self.secrets, self.miscommitted, self.is_inexact)
        return bool(self.credits) and not any(faults)

    @property
    def uncovered(self) -> list[Change]:
        """From what the approvals give to the content."""
        return self.match.uncovered

    @property
    def conflicts(self) -> Collection[str]:
        """The uncovered files that are so because an approval no longer applies cleanly."""
        return self.match.replay.conflicts.keys()

    @property
    def nested(self) -> list[str]:
        return self.snapshot.nested if self.snapshot else []

    @property
    def is_inexact(self) -> bool:
        return self.exact and any(credit.older_base for credit in self.credits)

    @property
    def is_empty(self) -> bool:
        """Nothing differs from the point, no approval leads to it, and nothing stands against it."""
        return not (self.credits or self.uncovered or self.nested or self.blockers or self.secrets)

    @property
    def all_blockers(self) -> list[Finding]:
        """With those of the plan, which block until the cycle's code is approved."""
        cycle = self.branch.cycle
        if cycle is None or cycle.closed:
            return self.blockers
        return cycle.blockers("plan") + self.blockers

    @property
    def not_in_head(self) -> list[Change]:
        """From HEAD to the content."""
        committed = self.branch.objects.between(self.point.commit, self.head)
        undone = [Change(change.path, change.new, change.old) for change in committed]
        differences = combined(undone, self.tree.changes.values())
        return [change for change in differences if change.old or change.path not in self.exempt]

    def standing(self, finding: Finding) -> Standing:
        return standing(finding, self.all_blockers)

    def work_since(self, commit: str) -> Tree:
        """The content's change from a commit, without the files that need no approval."""
        return _without(self.exempt, self.tree.since(commit))


def of_commit(branch: Branch, point: Point, commit: str) -> Coverage:
    return with_secrets(of_changes(branch, point, commit, branch.objects.between(point.commit, commit)), point.own)


def of_changes(branch: Branch, point: Point, commit: str, changes: Sequence[Change]) -> Coverage:
    """`changes` are from the point to the commit, which this clone need not have."""
    return _examine(branch, point, Tree(branch.blobs, point.commit, changes), commit, None)


def of_working_tree(branch: Branch, point: Point, pathspecs: Sequence[str] = ()) -> Coverage:
    snapshot = take_snapshot(branch.objects, branch.objects.tree(point.commit), pathspecs, keep_text=True)
    branch.blobs.on_disk |= snapshot.large
    found = _examine(branch, point, Tree(branch.blobs, point.commit, snapshot.work), None, snapshot)
    found = with_secrets(found, point.own)
    if not found.covered:
        return found
    lacking = found.not_in_head
    if lacking and _was_committed_since(found, lacking):
        return replace(found, miscommitted=lacking)
    return replace(found, is_committed=not lacking)


def with_secrets(found: Coverage, start: str) -> Coverage:
    """With the new files of secrets since `start`: the accepted ones among the credits, and the others as faults."""
    accepted, unaccepted = {}, []
    for secret in secret_files.new_secret_files(found.branch, found.tree, start, found.head):
        if acceptance := secret_files.acceptance_of(secret, found.branch):
            accepted[secret] = acceptance
        elif not secret_files.is_accepted_in_a_note(secret, found.branch):
            unaccepted.append(secret)
    return replace(found, secrets=unaccepted, credits=secret_files.with_acceptances(found.credits, accepted))


def _examine(branch: Branch, point: Point, tree: Tree, commit: str | None, snapshot: Snapshot | None) -> Coverage:
    exempt = exempt_files(branch, tree, snapshot.untracked if snapshot else ())
    match = Search(branch, tree, exempt).best()
    if match.uncovered or not match.approvals:
        tree, match = _from_an_earlier_point(branch, tree, exempt, match) or (tree, match)
        point = replace(point, commit=tree.point)
    # On a trunk, what earlier tasks have committed is published, although their approvals are still listed.
    work = _without(exempt, tree.since(point.own) if point.is_trunk else tree)
    head = snapshot.head if snapshot else commit
    judge = Blockers(branch.ledger, branch.name, work, head, match.approvals, is_covered=not match.uncovered)
    blockers = judge.findings()
    known_here = located([as_known_here(finding, branch.cycle) for finding in blockers], tree)
    by_notes = withdrawn(branch, match.approvals, work)
    waivers = list({finding.key: finding for finding in judge.waived() + by_notes.waivers}.values())
    return Coverage(
        branch=branch,
        commit=commit,
        snapshot=snapshot,
        head=head,
        point=point,
        tree=tree,
        exempt=exempt,
        match=match,
        credits=credits_of(branch, match.approvals, waivers, tree),
        blockers=by_severity(known_here + by_notes.blockers),
        waivers=waivers,
        rejected_points=[sighting.point for finding in blockers for sighting in judge.blocking_sightings(finding)],
        withdrawn=by_notes,
    )


def _from_an_earlier_point(branch: Branch, tree: Tree, exempt: set[str], match: Match) -> tuple[Tree, Match] | None:
    """Part of the approved work, or all of it, may have been published since."""
    candidates = [approval for approval in branch.ledger.approvals if _could_end_in(approval, tree, match)]
    points = list(earlier_points(branch, tree.point, candidates))
    if not match.uncovered:
        points += points_before_published_work(branch, tree.point)
    for point in points:
        wider = tree.since(point)
        other = Search(branch, wider, exempt).best()
        if other.uncovered or not other.approvals:
            continue
        # What was published must be the approved work itself. If it is another's, this content undoes it.
        reviewed_at = other.approvals[-1].change.head
        if not match.uncovered or (reviewed_at and branch.git.is_ancestor(tree.point, reviewed_at)):
            return wider, other
    return None


def _could_end_in(approval: Approval, tree: Tree, match: Match) -> bool:
    """Whether it could be the last of a run of approvals that gives this content."""
    if not match.uncovered:
        return True
    if all(change.path not in approval.files.by_path for change in match.uncovered):
        return False
    return all(tree.changes.get(change.path, change).new == change.new for change in approval.files)


def _was_committed_since(found: Coverage, lacking: list[Change]) -> bool:
    """Whether HEAD was made since the files that it lacks were approved, and is not approved as it is."""
    branch, approvals = found.branch, found.match.approvals
    paths = {change.path for change in lacking}
    latest = {path: approval for approval in approvals for path in approval.files.by_path if path in paths}
    ids = [latest.get(path, approvals[-1]).id for path in paths]
    earlier = [approval for approval in branch.ledger.in_order(ids) if approval.change.head != found.head]
    if not (earlier and found.head):
        return False
    head = of_commit(branch, found.point, found.head)
    if not (head.uncovered or head.blockers):
        return False
    # A rebase or a new message makes a new commit of what was already committed when the approval was given.
    last = earlier[-1]
    try:
        then = Changeset.of(branch.objects.between(last.change.point, last.change.head))
    except ReviewError:
        return True
    return bool(Search(branch, head.tree, head.exempt).match([replace(last, files=then, whole=None)]).uncovered)


def _without(exempt: set[str], tree: Tree) -> Tree:
    if not exempt:
        return tree
    return Tree(tree.blobs, tree.point, [change for change in tree.changes.values() if change.path not in exempt])
