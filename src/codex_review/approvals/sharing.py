"""Between the approvals that cover a commit and the form in which they are shared."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from codex_review.approvals.branch import Branch
from codex_review.approvals.coverage import Approval, Coverage
from codex_review.approvals.notes import Note
from codex_review.approvals.versions import changes_of, stored_files
from codex_review.git.merging import merge_file
from codex_review.git.objects import Entry
from codex_review.model.change import ReviewedChange
from codex_review.model.finding import Event, Finding
from codex_review.model.shared import Caveat, Given, Scope, Shared
from codex_review.model.step import Step
from codex_review.secrets.structs import with_texts

_T = TypeVar("_T", bound=msgspec.Struct)

# How many notes from before a rebase are worked back, and from how many versions of each file.
_MOST_NOTES = 12
_MOST_VERSIONS = 8


def shared_of(branch: Branch, found: Coverage, public: Callable[[str], str]) -> Shared:
    """`public` makes a text fit to publish."""
    steps = [each.step for each in found.approvals]
    return Shared(
        order=max([*(step.order for step in steps), *(each.order for step in steps for each in step.caveats)]),
        point=found.point.commit,
        base=branch.tree(found.point.commit),
        tree=branch.tree(found.commit),
        files=stored_files(found.changes),
        approvals=[_given(each, public) for each in found.approvals],
    )


def step_of(note: Note, number: int, branch: str) -> Step:
    """It begins at a published point and rests on nothing, so it comes before every step of this clone."""
    shared = note.shared
    last = shared.approvals[-1]
    # With no base to match, it counts as carried wherever it is replayed.
    base = "" if any(each.older_base for each in shared.approvals) else shared.base
    change = ReviewedChange(
        base=base, base_name="", start=shared.point, point=shared.point, head=note.commit, tree=shared.tree
    )
    return Step(id=f"note {number}", branch=branch, at=last.at, order=number, change=change, files=shared.files)


def approvals_in(note: Note, whole: Approval, base: str) -> list[Approval]:
    """Those that a note's one step stands for. `base` is the tree that it was replayed on."""
    has_moved = whole.is_carried and note.shared.base != base
    approvals = []
    for given in note.shared.approvals:
        step = replace(
            whole.step,
            kind=given.kind,
            task=given.task,
            reviewer=given.reviewer,
            model=given.model,
            reason=given.reason,
            at=given.at,
            order=note.shared.order,
            change=replace(whole.step.change, **msgspec.structs.asdict(given.scope)),
            caveats=[_finding(each, given.at) for each in given.caveats],
        )
        approvals.append(Approval(step, has_moved or given.older_base))
    return approvals


def recover_versions(branch: Branch, found: Coverage, steps: Sequence[Step]) -> bool:
    """After a rebase, no clone has the shared version of a file that the target changed too.

    Taking the target's change out of the rebased file gives it back, into `branch.blobs`. Returns whether any was.
    """
    present = {change.path: change for change in found.changes}
    uncovered = {change.path for change in found.uncovered}
    changes = [changes_of(step) for step in steps]
    fitting = [each for each in changes if all(change.path in present for change in each)][-_MOST_NOTES:]
    wanted = [change for each in fitting for change in each if change.path in uncovered]
    readable = branch.objects.sizes(change.new.id for change in wanted if change.new)
    recovered = False
    for change in wanted:
        now = present[change.path]
        if not (change.old and change.new and now.old and now.new) or change.new.id in readable:
            continue
        committed = (commit.blobs.get(change.path) for commit in branch.commits(found.point.commit, found.head))
        for blob in [*dict.fromkeys(filter(None, [now.new.id, *committed]))][:_MOST_VERSIONS]:
            merged = merge_file(branch.blobs, change.path, Entry(now.new.mode, blob), now.old, change.old)
            if merged and merged.id == change.new.id:
                recovered = True
                break
    return recovered


def _given(approval: Approval, public: Callable[[str], str]) -> Given:
    step = approval.step
    return Given(
        kind=step.kind,
        task=public(step.task),
        reviewer=step.reviewer,
        model=public(step.model),
        reason=public(step.reason),
        at=step.at,
        older_base=approval.is_carried,
        scope=with_texts(_taken(Scope, step.change), public),
        caveats=[_caveat(each, public) for each in step.caveats],
    )


def _caveat(finding: Finding, public: Callable[[str], str]) -> Caveat:
    reason = finding.ruling() if finding.status == "waived" else ""
    file = finding.file and public(finding.file)
    return _taken(Caveat, finding, title=public(finding.title), file=file, reason=public(reason))


def _finding(caveat: Caveat, at: str) -> Finding:
    fields = msgspec.structs.asdict(caveat)
    reason = fields.pop("reason")
    history = [Event(0, "waived", reason, at)] if caveat.status == "waived" else []
    return Finding(id=caveat.key, history=history, **fields)


def _taken(shape: type[_T], source: object, **others: Any) -> _T:
    """Only the fields that `shape` names leave this clone."""
    names = [name for name in shape.__struct_fields__ if name not in others]
    return shape(**{name: getattr(source, name) for name in names}, **others)
