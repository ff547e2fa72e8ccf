"""From what the author asked for to the subject of a round."""

import copy
import shlex
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct

from codex_review.approvals import scope
from codex_review.change.code import CodeChange
from codex_review.change.plan import Plan
from codex_review.change.request import Text
from codex_review.change.snapshot import Snapshotter, snapshot_of_commit
from codex_review.change.subject import Subject
from codex_review.git.base import current_base
from codex_review.model.change import ReviewedChange
from codex_review.model.record import Cycle, Phase, ReviewerName, Scope
from codex_review.store.paths import Paths


class Request(Struct, kw_only=True):
    phase: Phase
    text: Text
    limit: int | None = None
    base: str | None = None
    paths: tuple[str, ...] = ()
    commit: str | None = None
    # Stands in for the task, in a review that has no cycle.
    focus: str = ""
    deep: bool = False
    reviewers: tuple[ReviewerName, ...] = ()

    def as_command(self) -> str:
        """The command that sends this again. A long text that has no file goes on stdin."""
        words = ["codex-review", self.phase]
        short = len(self.text.text) <= 500 and self.text.text.isprintable() and self.text.text[0] != "-"
        if self.text.path or self.phase == "plan" or not short:
            words += ["--plan-file" if self.phase == "plan" else "--description-file", str(self.text.path or "-")]
        else:
            words.append(self.text.text)
        words += ["--base", self.base] if self.base else []
        words += [part for path in self.paths for part in ("--path", path)]
        return shlex.join(words + (["--reviewer", self.reviewers[0]] if self.reviewers else []))


@contextmanager
def open_subject(
    paths: Paths, cycle: Cycle, request: Request, large_ids: dict[str, str], writing: bool = True
) -> Iterator[Subject]:
    """Applies the request's scope to `cycle`, in memory, and refuses a change that is empty or too large."""
    cycle.left_out = cycle.left_out | request.text.left_out(paths.location.root)
    if request.phase == "code" and not request.commit:
        cycle.scope = scope.chosen_scope(paths, cycle.scope, request.base, request.paths)
    span = cycle.scope or Scope("", "")
    with scope.cycle_objects(paths, writing) as objects:
        snapshotter = Snapshotter(objects, span.paths, cycle.left_out, large_ids)
        if request.phase == "plan":
            yield Plan(request.text, paths.location.root, snapshotter)
            return
        if request.commit:
            base, name = objects.git.tree(span.start), span.start[:12] or "no commit"
            snapshot = snapshot_of_commit(objects, base, request.commit, span.paths)
        else:
            base, name = current_base(objects.git, paths.branch, span.start, span.fork)
            snapshot = snapshotter.take(base, keep_text=writing)
        if not snapshot.changes:
            raise scope.nothing_to_review(objects.git, name, span, snapshot.nested)
        extent = ReviewedChange(base=base, base_name=name, start=span.start, head=snapshot.head or "")
        extent.paths, extent.left_out = span.paths, cycle.left_out
        change = CodeChange(objects, snapshot, extent, None if request.commit else snapshotter)
        try:
            yield change
        finally:
            change.settle()


def preflight(paths: Paths, cycle: Cycle, request: Request, large_ids: dict[str, str]) -> None:
    """Taking a branch's lock for the first time creates directories, which a refusal must not leave behind."""
    if request.phase == "code" and not paths.run.exists():
        with open_subject(paths, copy.copy(cycle), request, large_ids, writing=False):
            pass
