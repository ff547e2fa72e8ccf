"""What a branch holds, for its report: the size of its change, and the cycles in which that was reviewed."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path

from msgspec import Struct

from codex_review.approvals.branch import Branch
from codex_review.approvals.coverage import Coverage
from codex_review.approvals.tracing import Edits, is_present, is_touched
from codex_review.approvals.versions import changes_of
from codex_review.git.blobs import blob_of
from codex_review.git.hunks import follow_line, hunks
from codex_review.git.objects import Change
from codex_review.model import transitions
from codex_review.model.finding import Finding
from codex_review.model.ledger import Entry
from codex_review.model.record import Cycle
from codex_review.model.step import Step, stored_path
from codex_review.store import archive
from codex_review.store.paths import Paths

_STEPS_EXAMINED = 20


class Size(Struct, frozen=True):
    files: int
    added: int
    removed: int


def own_changes(found: Coverage) -> list[Change]:
    """Without the files that need no approval, such as a plan that was sent."""
    uncovered = {change.path for change in found.uncovered}
    return [change for change in found.changes if change.path in found.replayed or change.path in uncovered]


def size_of(branch: Branch, changes: list[Change]) -> Size:
    """From the published point to the content, so a line that two tasks edited counts once."""
    objects = branch.objects
    blobs = {change.path: {side.id for side in (change.old, change.new) if side} for change in changes}
    stored = objects.sizes(chain(*blobs.values()), only_blobs=True).keys()
    readable = [change for change in changes if blobs[change.path] <= stored]
    if not readable:
        return Size(len(changes), 0, 0)
    before = objects.write_tree({change.path: change.old for change in readable})
    after = objects.write_tree({change.path: change.new for change in readable})
    listing = objects.git.text("diff-tree", "-r", "-M", "--numstat", "--no-textconv", before, after)
    rows = [line.split("\t") for line in listing.split("\n") if line]
    counted = [row for row in rows if row[0].isdigit()]
    files = len(rows) + len(changes) - len(readable)
    return Size(files, sum(int(row[0]) for row in counted), sum(int(row[1]) for row in counted))


def has_uncommitted_work(branch: Branch, found: Coverage) -> bool:
    if found.commit:
        return False
    committed = set(branch.between(found.point.commit, found.head))
    return not set(own_changes(found)) <= committed <= set(found.changes)


def present_line(branch: Branch, found: Coverage, finding: Finding) -> int | None:
    """Later tasks may have moved its line."""
    now = next((blob_of(change.new) for change in found.changes if change.path == finding.file), "")
    if not (finding.line and finding.blob and now) or finding.blob == now or finding.place == "not found":
        return finding.line
    return follow_line(hunks(branch.objects, finding.blob, now, ignore_space=True) or [], finding.line)[0]


def cycles_behind(paths: Paths, branch: Branch, found: Coverage, known: str) -> Iterator[tuple[Cycle, Path | None]]:
    """Those of the approvals, blockers and waivers, but for the one with the id `known`. Each with its directory."""
    latest = {key: each.finding for key, each in branch.ledger.findings().items()}
    steps = [each.step for each in found.approvals] + _reviewed_again(branch, found)
    wanted = {step.cycle for step in steps}
    entries = [each for each in branch.ledger.entries.values() if each.id in wanted | {known}]
    told = {finding.key for entry in entries for finding in entry.findings}
    untold = [each for each in latest.values() if each.status == "waived" and each.key not in told]
    standing = [*found.blockers, *_about(branch, found, untold)]
    wanted |= {_holder(branch, each.key) for each in standing if each.key not in told}
    entries = [each for each in branch.ledger.entries.values() if each.id in wanted - {known}]
    stored = _stored(paths, entries)
    for entry in entries:
        cycle, directory = stored.get(entry.id) or (_as_cycle(entry), None)
        yield transitions.follow_decisions(cycle, latest), directory


def _holder(branch: Branch, key: str) -> str:
    """The latest cycle that has a finding."""
    entries = [each for each in branch.ledger.entries.values() if any(one.key == key for one in each.findings)]
    return max(reversed(entries), key=lambda entry: (entry.start is not None, entry.reviewed > 0)).id


def _about(branch: Branch, found: Coverage, findings: list[Finding]) -> list[Finding]:
    """Those whose code is in the change. One that was waived in a dropped cycle is a caveat of no approval."""
    edits = Edits(branch.blobs, found.changes)
    committed = partial(branch.committed_blobs, found.point.commit, found.head)
    traced = [(each, each.trace) for each in findings if each.trace and is_touched(each.trace, edits)]
    return [each for each, trace in traced if is_present(trace, edits, branch.name, committed)]


def _reviewed_again(branch: Branch, found: Coverage) -> list[Step]:
    """Steps that `check` no longer needs, as after a conflict, though most of their lines are still in the change."""
    told = {each.step.cycle for each in found.approvals} | {"", branch.cycle.id if branch.cycle else ""}
    changed = {stored_path(change.path) for change in found.changes}
    others = [step for step in branch.steps if step.branch == branch.name and step.cycle not in told]
    present = Edits(branch.blobs, found.changes)
    steps = []
    for step in [each for each in others if not changed.isdisjoint(each.files or ())][-_STEPS_EXAMINED:]:
        then = Edits(branch.blobs, changes_of(step))
        lines = then.lines(then.by_path)
        if 2 * len(lines & present.lines(then.by_path)) >= len(lines) > 0:
            steps.append(step)
    return steps


def _stored(paths: Paths, entries: list[Entry]) -> dict[str, tuple[Cycle, Path | None]]:
    wanted = {entry.id for entry in entries}
    found: dict[str, tuple[Cycle, Path | None]] = {}
    if not wanted:
        return found
    # An archive is named by the time at which it was made.
    first = min(entry.started_at for entry in entries).replace("-", "").replace(":", "")
    for directory, cycle in archive.archived_cycles(paths):
        if cycle.id in wanted:
            found[cycle.id] = cycle, directory
        if found.keys() == wanted or directory.name < first:
            break
    if found.keys() != wanted:
        found |= {cycle.id: (cycle, directory) for directory, cycle in archive.present_cycles(paths)}
    return found


def _as_cycle(entry: Entry) -> Cycle:
    return Cycle(
        id=entry.id,
        branch=entry.branch,
        task_description=entry.task,
        started_at=entry.started_at,
        once=entry.once,
        calibrated=entry.calibrated,
        closed=entry.ending == "approved",
        approvals=entry.steps,
        findings=entry.findings,
    )
