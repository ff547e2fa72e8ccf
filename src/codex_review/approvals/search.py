"""Choosing the approvals whose replay comes closest to a content.

Usually that is one approval with those that it rests on. The search is for tasks that were dropped, merged in or
published. Any choice is sound, since only an exact match covers anything. A poor one only means that more is reviewed.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import accumulate

from msgspec import Struct

from codex_review.approvals import conflicts
from codex_review.approvals.branch import Branch
from codex_review.approvals.replay import Replay, Replayer, patches_of
from codex_review.git.merging import without_conflicts
from codex_review.git.tree import Tree
from codex_review.model.approval import Approval
from codex_review.model.changeset import Change, Entry, blob_of

# How many approvals count on each kind of evidence, how many of those are replayed, and how many are added or dropped.
_RECENT = 12
_REPLAYED = 3
_CORRECTIONS = 40


class Match(Struct, frozen=True):
    # Oldest first.
    approvals: list[Approval]
    replay: Replay
    # From what the approvals give to the content.
    uncovered: list[Change]


class Search:
    def __init__(self, branch: Branch, tree: Tree, exempt: Collection[str] = ()) -> None:
        """`exempt` are new files that need no approval."""
        self._branch = branch.name
        self._ledger = branch.ledger
        self._tree = tree
        self._blobs = tree.blobs
        self._exempt = exempt
        self._replayer = Replayer(tree)

    def best(self) -> Match:
        nothing = self.match([])
        if not nothing.uncovered:
            return nothing
        own = [approval for approval in self._ledger.approvals if approval.branch == self._branch]
        alike, touching = self._related()
        matches = [nothing]
        # The newest of each is nearly always the one, and trying it reads no file.
        for tip in self._newest_first([*own[-1:], *alike[-1:]]):
            matches += self._matches_ending_in(tip)
            if not matches[-1].uncovered:
                return matches[-1]
        tips = self._newest_first([*own[-_RECENT:], *alike[-_RECENT:], *touching[-_RECENT:]])
        self._fetch(tips)
        for tip in sorted(tips, key=self._promise, reverse=True)[:_REPLAYED]:
            matches += self._matches_ending_in(tip)
        closest = min(matches, key=self._cost)
        return self._corrected(closest, [*tips, *alike[-_CORRECTIONS:]])

    def match(self, approvals: Sequence[Approval]) -> Match:
        tree = self._tree
        replay = self._replayer.run(approvals)
        if replay.conflicts:
            is_usable = conflicts.are_real(replay, tree, self._ledger) and self._is_this_work(replay, approvals)
        else:
            is_usable = any(entry != tree.at_point(path) for path, entry in replay.files.items())
        if approvals and not is_usable:
            return self.match([])
        uncovered = []
        for path in sorted(tree.changes.keys() | replay.files.keys()):
            change = Change(path, replay.files.get(path, tree.at_point(path)), tree.entry(path))
            if path in replay.conflicts:
                uncovered.append(_resolution(change, replay.conflicts[path]))
            elif change.old != change.new and (change.old or path not in self._exempt):
                uncovered.append(change)
        return Match(list(approvals), replay, uncovered)

    def _is_this_work(self, replay: Replay, approvals: Sequence[Approval]) -> bool:
        """An abandoned branch's approval also conflicts with new work on its lines."""
        latest_cycle = next((review.id for review in self._ledger.cycles_on(self._branch)), None)
        doubtful = {approval.id for approval in replay.conflicting}
        for approval in reversed(approvals):
            if approval.cycle == latest_cycle or self._gain(list(approval.files)) > 0:
                doubtful -= {each.id for each in self._ledger.chain([approval.id])}
            if not doubtful:
                return True
        return False

    def _related(self) -> tuple[list[Approval], list[Approval]]:
        """Those that gave a version which the content has, and those that only changed one of its files."""
        versions = {change.new for change in self._tree.changes.values() if change.new}
        alike, touching = [], []
        for approval in self._ledger.approvals:
            if any(change.new in versions for change in approval.files):
                alike.append(approval)
            elif any(change.path in self._tree.changes for change in approval.files):
                touching.append(approval)
        return alike, touching

    def _matches_ending_in(self, tip: Approval) -> list[Match]:
        """Without the approvals that have been published since, and if that is not exact, with them."""
        chain = self._ledger.chain([tip.id])
        published = self._count_published(chain)
        matches = [self.match(chain[published:])]
        if published and matches[0].uncovered:
            matches.append(self.match(chain))
        return matches

    def _count_published(self, chain: list[Approval]) -> int:
        """How many of the first ones the point seems to have."""
        if all(approval.change.point == self._tree.point for approval in chain):
            return 0
        self._fetch(chain)
        gains = [self._progress(approval.files, self._tree.at_point) for approval in chain]
        totals = [0, *accumulate(gains)]
        return totals.index(max(totals))

    def _promise(self, tip: Approval) -> int:
        patches = patches_of(self._ledger.chain([tip.id]))
        return self._gain([change for patch in patches for change in patch.changes])

    def _gain(self, changes: Collection[Change]) -> int:
        """How many of their lines the content has, and the point does not."""
        return self._progress(changes, self._tree.entry) - max(self._progress(changes, self._tree.at_point), 0)

    def _corrected(self, best: Match, others: list[Approval]) -> Match:
        """Add the approvals of a branch that was merged in, and take out those of a commit that was dropped."""
        tried: set[str] = set()
        while best.uncovered and len(tried) < _CORRECTIONS:
            approval = self._next_correction(best, others, tried)
            if approval is None:
                break
            tried.add(approval.id)
            chosen = {each.id for each in best.approvals}
            if approval.id in chosen:
                trials = [chosen - {approval.id}]
            else:
                chain = self._ledger.chain([approval.id])
                trials = [chosen | {each.id for each in chain[self._count_published(chain) :]}, chosen | {approval.id}]
            matches = [self.match(self._ledger.in_order(ids)) for ids in trials]
            best = min(best, *matches, key=self._cost)
        return best

    def _next_correction(self, best: Match, others: list[Approval], tried: set[str]) -> Approval | None:
        chosen = {approval.id for approval in best.approvals}
        differing = {change.path for change in best.uncovered}
        candidates = []
        for approval in self._newest_first([*others, *best.approvals]):
            if approval.id not in tried and not differing.isdisjoint(approval.files.by_path):
                candidates.append(approval)
        self._fetch(candidates)
        for approval in candidates:
            is_wanted = self._gain(list(approval.files)) > 0
            if is_wanted != (approval.id in chosen):
                return approval
        return None

    def _progress(self, changes: Iterable[Change], towards: Callable[[str], Entry | None]) -> int:
        """By how many lines the changes bring their files closer to some content."""
        distance = self._blobs.distance
        changes = list(changes)
        self._tree.look_up(change.path for change in changes)
        self._blobs.fetch(side for change in changes for side in (change.old, change.new, towards(change.path)))
        return sum(distance(c.old, towards(c.path)) - distance(c.new, towards(c.path)) for c in changes)

    def _cost(self, match: Match) -> tuple[int, int]:
        """About how many lines are left to review."""
        self._blobs.fetch_sides(match.uncovered)
        uncovered = Tree(self._blobs, "", match.uncovered)
        lines = 0
        for change in match.uncovered:
            if change.path in match.replay.conflicts:
                lines += self._cost_of_resolution(change, match.replay)
            elif change.path in uncovered.moved.values():
                lines += 1
            else:
                edit = uncovered.change_to(change.path) or change
                lines += self._blobs.distance(edit.old, edit.new)
        return lines, len(match.replay.conflicts)

    def _cost_of_resolution(self, change: Change, replay: Replay) -> int:
        """Choosing a side costs one line. So does each line that neither side has, and each that both have and lose."""
        if change.new in (replay.files[change.path], replay.conflicts[change.path]):
            return 1
        marked = self._blobs.content(blob_of(change.old))
        resolved = self._blobs.lines(blob_of(change.new))
        if marked is None or resolved is None:
            return self._blobs.distance(change.old, change.new)
        invented = resolved - Counter(marked.splitlines())
        lost = Counter(without_conflicts(marked).splitlines()) - resolved
        return 1 + invented.total() + lost.total()

    def _fetch(self, approvals: Iterable[Approval]) -> None:
        tree = self._tree
        changes = [change for approval in approvals for change in approval.files]
        tree.look_up(change.path for change in changes)
        self._blobs.fetch(side for c in changes for side in (c.old, c.new, tree.at_point(c.path), tree.entry(c.path)))

    def _newest_first(self, approvals: Iterable[Approval]) -> list[Approval]:
        return self._ledger.in_order(approval.id for approval in approvals)[::-1]


def _resolution(change: Change, approved: Entry | None) -> Change:
    """Where a conflict has no text and the target's side was kept, what was given up is the approved version."""
    if change.old == change.new:
        return Change(change.path, approved, change.new)
    return change
