"""Between what covers a commit and the lines of a shared note, both ways."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import msgspec
from msgspec.structs import asdict, replace

from codex_review.approvals import coverage
from codex_review.approvals.branch import Branch
from codex_review.approvals.coverage import Coverage
from codex_review.approvals.credits import Credit
from codex_review.approvals.notes import Note, Notes
from codex_review.approvals.point import Point
from codex_review.approvals.withdrawals import as_finding, bears_on
from codex_review.findings.presence import has_settled_code
from codex_review.git.blobs import Blobs
from codex_review.git.remotes import commits_of
from codex_review.git.tree import Tree
from codex_review.model.approval import Approval
from codex_review.model.change import ReviewedChange
from codex_review.model.changeset import Changeset
from codex_review.model.finding import Finding, Sighting
from codex_review.model.note import Caveat, Shared, SharedApproval, SharedCheck, SharedScope, Withdrawal
from codex_review.model.proof import ProjectCheck, Reproduction, Run
from codex_review.secrets.structs import with_texts
from codex_review.text import digest_of

_T = TypeVar("_T", bound=msgspec.Struct)

# How many notes are held against the findings: those on the branch, and then the newest.
_MOST_NOTES = 100
_FACTS = ("id", "kind", "task", "reviewer", "model", "sandbox", "reason", "at")

# Makes a text fit to publish.
Public = Callable[[str], str]


def trusting(branch: Branch, notes: Notes) -> Branch:
    """The branch, with the notes' approvals before its own."""
    branch = replace(branch, withdrawals=notes.withdrawals)
    approvals: dict[str, Approval] = {}
    findings = []
    for note in notes.usable:
        approval = _approval(note, branch.name if note.commit in notes.own_commits else "")
        approvals[approval.id] = approval
        for given in note.shared.approvals:
            findings += [as_finding(caveat, given.at) for caveat in given.caveats]
    # Of two that cover the same content, the later one is chosen.
    in_order = sorted(approvals.values(), key=lambda approval: len(approval.answers))
    return replace(branch, ledger=branch.ledger.with_approvals(in_order).with_findings(findings))


def shared_of(found: Coverage, withdrawals: Sequence[Withdrawal], public: Public) -> Shared:
    decisions = [finding.users_decision for credit in found.credits for finding in credit.caveats]
    approvals = [*found.match.approvals, *(credit.approval for credit in found.credits)]
    times = [approval.order for approval in approvals] + [each.order for each in decisions if each]
    return Shared(
        order=max(times),
        point=found.point.commit,
        base=found.branch.objects.tree(found.point.commit),
        tree=found.branch.objects.tree(found.commit),
        files=Changeset.of(found.tree.changes.values()).stored,
        approvals=[_shared_approval(credit, public) for credit in found.credits],
        answers=sorted({withdrawal.id for withdrawal in withdrawals if _answers(found, withdrawal)}),
    )


def _answers(found: Coverage, withdrawal: Withdrawal) -> bool:
    """The content is covered. So it answers each one that bears on it, and each that was settled on its branch."""
    approvals, ledger = [credit.approval for credit in found.credits], found.branch.ledger
    if withdrawal.id in found.withdrawn.answered or bears_on(withdrawal, approvals, found.tree):
        return True
    for caveat in withdrawal.blockers:
        review = ledger.review_of(as_finding(caveat))
        if review is None or review.branch != found.branch.name or ledger.findings[caveat.key].status == "open":
            return False
    return True


def new_withdrawals(branch: Branch, notes: Notes, public: Public) -> list[tuple[str, Withdrawal]]:
    """For each note whose work a finding of this clone now blocks, its commit and the line that says so."""
    serious = [finding for finding in branch.ledger.findings.values() if finding.could_block]
    sightings = [sighting for finding in serious if finding.status != "waived" for sighting in finding.sightings]
    recent = notes.usable[-_MOST_NOTES:] if sightings else []
    points = {"", *commits_of(branch.git, {note.shared.point for note in recent} - {""})}
    branch.blobs.fetch(change.new for note in recent for change in Changeset(note.shared.files))
    known, new = list(notes.withdrawals), []
    for note in recent:
        shared, files = note.shared, Changeset(note.shared.files)
        if shared.point not in points:
            continue
        if note.commit not in notes.own_commits and not _may_be_about(sightings, shared, branch.blobs):
            continue
        # Somebody else's note is this branch's work only as far as its content says so.
        judged = branch if note.commit in notes.own_commits else replace(branch, name="", cycle=None)
        point = Point(shared.point, shared.point, "the note's base")
        found = coverage.of_changes(judged, point, note.commit, list(files))
        if untold := [finding for finding in found.blockers if not _is_told(finding, shared, found.tree, known)]:
            known.append(_withdrawal(shared, untold, public))
            new.append((note.commit, known[-1]))
    return new


def _withdrawal(shared: Shared, blockers: list[Finding], public: Public) -> Withdrawal:
    approvals = [approval.id for approval in shared.approvals]
    order = max(map(_last_change, blockers))
    files = Changeset(shared.files)
    cited = [files.by_path.get(finding.file or "") for finding in blockers]
    return Withdrawal(
        id=digest_of(ascii((approvals, order, [finding.key for finding in blockers])))[:16],
        order=order,
        approvals=approvals,
        point=shared.point,
        files=Changeset.of(filter(None, cited)).stored if all(cited) else shared.files,
        blockers=[_caveat(replace(finding, status="open"), public) for finding in blockers],
    )


def _is_told(finding: Finding, shared: Shared, tree: Tree, withdrawals: list[Withdrawal]) -> bool:
    """Whether the note is withdrawn for it already, or has answered all that this clone has to say."""
    for withdrawal in withdrawals:
        if all(caveat.key != finding.key for caveat in withdrawal.blockers):
            continue
        if withdrawal.id not in shared.answers:
            if bears_on(withdrawal, shared.approvals, tree):
                return True
        elif withdrawal.order >= _last_change(finding):
            return True
    return False


def _last_change(finding: Finding) -> int:
    return max((event.order for event in finding.history), default=0)


def _may_be_about(sightings: list[Sighting], shared: Shared, blobs: Blobs) -> bool:
    """It spares most notes a search."""
    tree = Tree(blobs, shared.point, Changeset(shared.files))
    ids = {approval.id for approval in shared.approvals}
    return any(not ids.isdisjoint(each.approvals) or has_settled_code(each, tree) for each in sightings)


def _approval(note: Note, branch: str) -> Approval:
    """It begins at a published point and rests on nothing."""
    shared = note.shared
    change = ReviewedChange(
        base=shared.base, base_name="", start=shared.point, point=shared.point, head=note.commit, tree=shared.tree
    )
    of_note = Approval(
        id=digest_of(ascii(shared))[:16],
        branch=branch,
        at=shared.approvals[-1].at,
        order=shared.order,
        change=change,
        note=note.commit,
        answers=shared.answers,
    )
    listed = []
    for given in shared.approvals:
        facts = {name: getattr(given, name) for name in _FACTS}
        if given.check:
            facts["check"] = ProjectCheck(given.check.command, Reproduction(Run(given.check.outcome)))
        scope = replace(change, **asdict(given.scope))
        caveats = [caveat.key for caveat in given.caveats]
        listed.append(replace(of_note, **facts, older_base=given.older_base, change=scope, caveats=caveats))
    return replace(of_note, files=Changeset(shared.files), listed=listed)


def _shared_approval(credit: Credit, public: Public) -> SharedApproval:
    approval = credit.approval
    return SharedApproval(
        id=approval.id,
        kind=approval.kind,
        task=public(approval.task),
        reviewer=approval.reviewer,
        model=public(approval.model),
        sandbox=approval.sandbox,
        check=_shared_check(approval.check, public) if approval.check else None,
        reason=public(approval.reason),
        at=approval.at,
        older_base=credit.older_base,
        scope=with_texts(_taken(SharedScope, approval.change), public),
        caveats=[_caveat(finding, public) for finding in credit.caveats],
    )


def _shared_check(check: ProjectCheck, public: Public) -> SharedCheck:
    """A note cannot say that it passed on only a part of the work."""
    outcome = check.runs.change.outcome
    return SharedCheck(public(check.command), "not run" if outcome == "passed" and not check.passed else outcome)


def _caveat(finding: Finding, public: Public) -> Caveat:
    reason = finding.ruling() if finding.status == "waived" else ""
    file = finding.file and public(finding.file)
    return _taken(
        Caveat, finding, severity=finding.raised_as, title=public(finding.title), file=file, reason=public(reason)
    )


def _taken(shape: type[_T], source: object, **others: Any) -> _T:
    """Only the fields that `shape` names leave this clone."""
    names = [name for name in shape.__struct_fields__ if name not in others]
    return shape(**{name: getattr(source, name) for name in names}, **others)
