"""`findings`: what is still open, or waived, across all cycles and single reviews."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from codex_review.approvals.branch import Branch
from codex_review.approvals.coverage import Coverage
from codex_review.approvals.ledger import open_branch
from codex_review.commands.check import Question, coverage_of, place_of
from codex_review.config import load_config
from codex_review.errors import ReviewError
from codex_review.findings.locate import located
from codex_review.findings.plans import is_still_planned
from codex_review.findings.presence import has_any_of
from codex_review.findings.standing import Standing, as_it_stands, standing
from codex_review.git.target import find_target
from codex_review.git.tree import Tree
from codex_review.model.finding import SEVERITIES, Finding, Status
from codex_review.model.ledger import Ledger, Review
from codex_review.store.branch import Store


class Row(Struct, frozen=True):
    # Under its key, and at its present place.
    finding: Finding
    standing: Standing
    # Where it was raised.
    task: str
    branch: str
    once: bool


def findings(store: Store, status: Status) -> list[Row]:
    """Gravest first, then blockers, then the newest."""
    store.require_trusted()
    with open_branch(store, store.load()) as branch:
        ledger = branch.ledger
        homes: dict[str, list[Finding]] = {}
        for finding in ledger.findings.values():
            review = ledger.review_of(finding)
            if review and finding.status == status and not finding.repeats_waived:
                homes.setdefault(_home(review), []).append(finding)
        wanted = [finding for same_home in homes.values() for finding in same_home]
        rows = _rows_in(_coverage(store, branch, Question()), wanted, status)
        for home, same_home in homes.items():
            # One that is listed already may still block its own branch.
            rest = [each for each in same_home if each.key not in rows or _may_block_elsewhere(rows[each.key])]
            if rest and home != branch.name:
                elsewhere = _rows_at_home(store, branch, home, rest, status)
                rows = elsewhere | rows | {key: row for key, row in elsewhere.items() if _is_blocking(row)}
    newest_first = sorted((rows[key] for key in ledger.findings if key in rows), key=_recency, reverse=True)
    return sorted(newest_first, key=lambda row: (SEVERITIES.index(row.finding.severity), not _is_blocking(row)))


def _rows_in(found: Coverage, wanted: list[Finding], status: Status) -> dict[str, Row]:
    """All that `check` and `status` name there, and those of `wanted` whose code is there."""
    ledger, cycle = found.branch.ledger, found.branch.cycle
    named = [finding for finding in cycle.findings if finding.status == status] if cycle else []
    named = [finding for finding in named if not finding.repeats_waived]
    if status == "open":
        named += [replace(finding, status="open") for finding in found.blockers]
    listed = [*_with_code(wanted, found.tree, ledger), *located(named, found.tree)]
    return {finding.key: _row(finding, found.standing(finding), ledger) for finding in listed}


def _rows_at_home(store: Store, branch: Branch, home: str, wanted: list[Finding], status: Status) -> dict[str, Row]:
    """On their own branch, until that is merged. For a branch that is gone, the target stands in."""
    git = branch.git
    if place := place_of(store, home):
        store, question = place
        if question.revision and git.is_ancestor(question.revision, "HEAD"):
            return {}
        with suppress(ReviewError), open_branch(store, store.load()) as other:
            return _rows_in(_coverage(store, other, question), wanted, status)
    target = None
    with suppress(ReviewError):
        target = find_target(git, branch.name, load_config(store.paths.config).base_branch)
    names = [home, f"origin/{home}", *([target.branch, *target.refs] if target else ())]
    commit = next(filter(None, map(git.commit, names)), None)
    if commit is None or git.is_ancestor(commit, "HEAD"):
        return {}
    listed = _with_code(wanted, Tree(branch.blobs, commit, []), branch.ledger)
    return {finding.key: _row(finding, standing(finding, []), branch.ledger) for finding in listed}


def _coverage(store: Store, branch: Branch, question: Question) -> Coverage:
    try:
        return coverage_of(store, branch, question)
    except ReviewError:  # A clone may lack the target. Its findings still have their code.
        return coverage_of(store, branch, replace(question, base=question.revision or "HEAD"))


def _with_code(findings: list[Finding], tree: Tree, ledger: Ledger) -> Iterator[Finding]:
    """Once a cycle has ended, nobody rules on its findings, so one whose lines were rewritten drops out."""
    unplaced = [finding for finding in findings if not (finding.anchor and finding.anchor.file)]
    seen = [change for finding in unplaced for sighting in finding.sightings[-1:] for change in sighting.files]
    tree.look_up(change.path for change in seen)
    tree.blobs.fetch(side for change in seen for side in (change.old, change.new, tree.entry(change.path)))
    for finding in located(findings, tree):
        review = ledger.review_of(finding)
        if finding.phase == "plan":
            is_there = review is not None and is_still_planned(review, ledger)
        elif finding.anchor and finding.anchor.file:
            is_there = finding.code_state == "same" or (finding.code_state == "changed" and not finding.anchor.line)
        else:
            is_there = any(has_any_of(sighting, tree) for sighting in finding.sightings[-1:])
        if is_there:
            yield finding


def _row(finding: Finding, stands: Standing, ledger: Ledger) -> Row:
    latest = ledger.review_of(finding)
    assert latest
    raised = ledger.reviews.get(finding.key.partition("@")[2], latest)
    return Row(replace(as_it_stands(finding, stands), id=finding.key), stands, raised.task, _home(raised), raised.once)


def _home(review: Review) -> str:
    return review.about or review.branch


def _recency(row: Row) -> tuple[str, int]:
    latest = row.finding.history[-1]
    return latest.at, latest.order


def _is_blocking(row: Row) -> bool:
    return row.standing is Standing.BLOCKING


def _may_block_elsewhere(row: Row) -> bool:
    return row.finding.needs_ruling and not _is_blocking(row)
