"""Choosing the steps whose replay comes closest to a content.

Any choice is sound, since only an exact match covers the content. A poor one only means that more is reviewed.
"""

from collections.abc import Callable, Collection, Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from codex_review.approvals.replay import Replay, Replayer
from codex_review.approvals.versions import combined, stored_files
from codex_review.git.blobs import Blobs, blob_of
from codex_review.git.objects import Change, Entry
from codex_review.model.step import Step, stored_path

# How many steps are tried on weak evidence, and how many corrections to the best choice.
_RECENT = 12
_CORRECTIONS = 40


class Goal(Struct):
    """A content, as its changes from the tree that steps are replayed on."""

    changes: dict[str, Change]
    # New files that need no step: secrets and documents that a review set aside.
    set_aside: Collection[str] = ()
    # `--path` left files out, so nothing is known of those that are not in `changes`.
    is_partial: bool = False


class Match(Struct):
    replay: Replay
    # From what the steps give to the content.
    uncovered: list[Change]


class Search:
    def __init__(self, steps: Sequence[Step], blobs: Blobs, tree: str, goal: Goal) -> None:
        """`steps` are all that are known, oldest first."""
        self._steps = steps
        self._by_id = {step.id: step for step in steps}
        self._blobs = blobs
        self._goal = goal
        self._replayer = Replayer(blobs, tree, goal.changes.values())

    def best(self, branch: str, committed: Callable[[], Collection[str]]) -> Match:
        """`committed` gives the blobs that the branch's commits have held."""
        if not self._steps or not self._goal.changes:
            return self.match([])
        exact = self._ending_in({blob_of(change.new) for change in self._goal.changes.values()})
        own = [step for step in self._steps if step.branch == branch][-_RECENT:]
        for newest in self._in_order([*exact[-1:], *own[-1:]])[::-1]:
            match = self.match(self.chain([newest]))
            if not match.uncovered:
                return match
        candidates = self._plausible([*exact, *own, *self._ending_in(committed()), *self._within_the_change(branch)])
        trials = [self.chain([step]) for step in candidates[::-1][:_RECENT]]
        matches = [self.match(steps) for steps in (*trials, self.chain(candidates), [])]
        best = self._corrected(min(matches, key=self._distance), candidates)
        return (self._squashed(trials[0]) if trials and best.uncovered else None) or best

    def match(self, steps: Sequence[Step]) -> Match:
        replay = self._replayer.run(steps)
        goal = self._goal
        paths = goal.changes.keys() if goal.is_partial else goal.changes.keys() | replay.files.keys()
        differences = [
            Change(path, replay.files.get(path, self._replayer.original(path)), self._wanted(path))
            for path in sorted(paths)
        ]
        uncovered = [each for each in differences if each.old != each.new]
        return Match(replay, [each for each in uncovered if each.old or each.path not in goal.set_aside])

    def chain(self, tips: Iterable[Step]) -> list[Step]:
        """These steps and all that they rest on."""
        found: dict[str, Step] = {}
        pending = list(tips)
        while pending:
            step = pending.pop()
            if step.id not in found:
                found[step.id] = step
                pending += [self._by_id[parent] for parent in step.parents if parent in self._by_id]
        return self._in_order(found.values())

    def _squashed(self, steps: list[Step]) -> Match | None:
        """Taken together, steps may leave alone a line that one of them edits and the target has edited too."""
        if len(steps) < 2:
            return None
        whole: list[Change] = []
        for step in steps:
            reached = {change.path: change.new for change in whole}
            if any(reached.get(change.path, change.old) != change.old for change in self._replayer.changes(step)):
                return None
            whole = combined(whole, self._replayer.changes(step))
        match = self.match([replace(steps[-1], id=f"{steps[-1].id} squashed", files=stored_files(whole))])
        return None if match.uncovered else Match(Replay(steps, match.replay.files), [])

    def _corrected(self, best: Match, candidates: list[Step]) -> Match:
        """Add the steps of a branch that was merged in, and take out those of a commit that was dropped."""
        tried: set[str] = set()
        while best.uncovered and len(tried) < _CORRECTIONS:
            chosen = best.replay.steps
            step = self._next_correction(best, candidates, tried)
            if step is None:
                break
            tried.add(step.id)
            others = [each for each in chosen if each.id != step.id]
            trials = [others] if len(others) < len(chosen) else [[*chosen, *self.chain([step])], [*chosen, step]]
            best = min(best, *(self.match(self._in_order(steps)) for steps in trials), key=self._distance)
        return best

    def _next_correction(self, best: Match, candidates: list[Step], tried: set[str]) -> Step | None:
        chosen = {step.id for step in best.replay.steps}
        differing = {stored_path(change.path) for change in best.uncovered}
        steps = [each for each in self._in_order([*candidates, *best.replay.steps]) if each.id not in tried]
        steps = [each for each in steps if not differing.isdisjoint(each.files or ())]
        self._fetch(steps)
        for step in reversed(steps):
            if step.id not in chosen or self._progress(step, self._wanted) <= 0:
                return step
        return None

    def _plausible(self, steps: list[Step]) -> list[Step]:
        """With the steps that build on them, and without those that are plainly absent or already published."""
        known = {step.id for step in steps}
        for step in self._steps:
            if not known.isdisjoint(step.parents):
                known.add(step.id)
        steps = [step for step in self._steps if step.id in known]
        self._fetch(steps)
        steps = [step for step in steps if self._progress(step, self._wanted) >= 0]
        return [step for step in steps if step.parents or self._progress(step, self._replayer.original) <= 0]

    def _progress(self, step: Step, towards: Callable[[str], Entry | None]) -> int:
        """By how many lines a step brings its files closer to some content."""
        changes = self._replayer.changes(step)
        if self._goal.is_partial:
            changes = [change for change in changes if change.path in self._goal.changes]
        distance = self._blobs.distance
        return sum(distance(c.old, towards(c.path)) - distance(c.new, towards(c.path)) for c in changes)

    def _distance(self, match: Match) -> int:
        self._blobs.fetch(side for change in match.uncovered for side in (change.old, change.new))
        return sum(self._blobs.distance(change.old, change.new) for change in match.uncovered)

    def _fetch(self, steps: list[Step]) -> None:
        self._replayer.look_up(steps)
        changes = [change for step in steps for change in self._replayer.changes(step)]
        original = self._replayer.original
        self._blobs.fetch(side for c in changes for side in (c.old, c.new, original(c.path), self._wanted(c.path)))

    def _wanted(self, path: str) -> Entry | None:
        change = self._goal.changes.get(path)
        return change.new if change else self._replayer.original(path)

    def _ending_in(self, blobs: Collection[str]) -> list[Step]:
        def ends_there(step: Step) -> bool:
            return any(after and after.partition(" ")[2] in blobs for _, after in (step.files or {}).values())

        return [step for step in self._steps if ends_there(step)]

    def _within_the_change(self, branch: str) -> list[Step]:
        """After a rebase under another name, no id may be left to know a step by. Then all its lines must be there."""
        changed = set(map(stored_path, self._goal.changes))
        steps = [step for step in self._steps if step.branch != branch and not changed.isdisjoint(step.files or ())]
        self._fetch(steps[-_RECENT:])
        return [step for step in steps[-_RECENT:] if self._progress(step, self._wanted) >= self._lines_in(step)]

    def _lines_in(self, step: Step) -> int:
        return sum(self._blobs.distance(change.old, change.new) - 1 for change in self._replayer.changes(step))

    def _in_order(self, steps: Iterable[Step]) -> list[Step]:
        return sorted({step.id: step for step in steps}.values(), key=lambda step: step.order)
