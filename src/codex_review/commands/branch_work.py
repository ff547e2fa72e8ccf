"""What a branch holds, for its report: the size of its change, and the cycles in which that was reviewed."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from codex_review.approvals.coverage import Coverage
from codex_review.findings.waivers import with_decisions_in
from codex_review.model.ledger import Ledger, Review
from codex_review.model.record import Cycle
from codex_review.store import archive
from codex_review.store.paths import Paths


class Size(Struct, frozen=True):
    files: int
    added: int
    removed: int


def size_of(found: Coverage) -> Size:
    """From the published point to the content, so a line that two tasks edited counts once."""
    objects = found.branch.objects
    changes = list(found.work_since(found.point.commit).changes.values())
    blobs = {change.path: {side.id for side in (change.old, change.new) if side} for change in changes}
    stored = objects.sizes(chain(*blobs.values()), only_blobs=True).keys()
    readable = [change for change in changes if blobs[change.path] <= stored]
    if not readable:
        return Size(len(changes), 0, 0)
    listing = objects.git.text("diff-tree", "-r", "-M", "--numstat", "--no-textconv", *objects.two_trees(readable))
    rows = [line.split("\t") for line in listing.split("\n") if line]
    counted = [row for row in rows if row[0].isdigit()]
    files = len(rows) + len(changes) - len(readable)
    return Size(files, sum(int(row[0]) for row in counted), sum(int(row[1]) for row in counted))


def cycles_behind(paths: Paths, found: Coverage, known: str) -> Iterator[tuple[Cycle, Path | None]]:
    """Those that its approvals, waivers and blockers name, but for the one with the id `known`."""
    ledger = found.branch.ledger
    wanted = {known} | {approval.cycle for credit in found.credits for approval in (credit.approval, *credit.includes)}
    told = {key for name in wanted if name in ledger.reviews for key in ledger.reviews[name].findings.values()}
    for finding in [*found.blockers, *found.waivers]:
        review = ledger.review_of(finding)
        if review and finding.key not in told:
            wanted.add(review.id)
    reviews = [review for review in ledger.reviews.values() if review.id in wanted - {known}]
    stored = _stored(paths, reviews)
    for review in reviews:
        cycle, directory = stored.get(review.id) or (_as_cycle(review, ledger), None)
        yield with_decisions_in(ledger, cycle), directory


def _stored(paths: Paths, reviews: list[Review]) -> dict[str, tuple[Cycle, Path | None]]:
    wanted = {review.id for review in reviews}
    found: dict[str, tuple[Cycle, Path | None]] = {}
    if not wanted:
        return found
    # An archive is named by the time at which it was made.
    first = min(review.started_at for review in reviews).replace("-", "").replace(":", "")
    for directory, cycle in archive.archived_cycles(paths):
        if cycle.id in wanted:
            found[cycle.id] = cycle, directory
        if found.keys() == wanted or directory.name < first:
            break
    if found.keys() != wanted:
        found |= {cycle.id: (cycle, directory) for directory, cycle in archive.present_cycles(paths)}
    return found


def _as_cycle(review: Review, ledger: Ledger) -> Cycle:
    findings = []
    for name, key in review.findings.items():
        history = [replace(event, round=0) for event in ledger.findings[key].history]
        findings.append(replace(ledger.findings[key], id=name, history=history))
    return Cycle(
        id=review.id,
        branch=review.branch,
        task_description=review.task,
        started_at=review.started_at,
        once=review.once,
        closed=review.ending == "approved",
        approvals=[approval for approval in ledger.approvals if approval.cycle == review.id],
        findings=findings,
    )
