"""Gathering a report: a branch as `check` sees it, with every task behind it, or else one past review."""

from msgspec import Struct
from msgspec.structs import replace

from codex_review.approvals.coverage import Approval, Coverage
from codex_review.approvals.ledger import open_branch
from codex_review.commands import branch_work, standing
from codex_review.commands.branch_work import Size
from codex_review.commands.records import Record, find_cycle, last_archived
from codex_review.commands.tasks import Task
from codex_review.errors import ReviewError
from codex_review.git.command import Git
from codex_review.model import commands, verdict
from codex_review.model.finding import SEVERITIES, Finding
from codex_review.model.record import Cycle
from codex_review.model.step import real_path
from codex_review.secrets.masker import Masker
from codex_review.store.branch import Store


class Listed(Struct, frozen=True):
    """A finding, in the latest task that has it."""

    finding: Finding
    task: Task
    # What commands call it now: its id in the latest cycle, and otherwise its key.
    name: str
    # One of `verdict.STANDINGS`.
    standing: str
    # In the branch's present content. `finding.line` is in what its task last reviewed.
    line: int | None


class Report(Struct, frozen=True, kw_only=True):
    name: str
    branch: str
    outcome: str
    # The cycle that was asked for. It is blank where the branch has none left.
    cycle: Cycle
    # Oldest first.
    tasks: list[Task]
    # Gravest first.
    findings: list[Listed]
    approvals: list[Approval]
    # None for a single review, a named archive and a branch that is gone: `check` says nothing of those.
    coverage: Coverage | None = None
    commit: str = ""
    has_uncommitted_work: bool = False
    size: Size | None = None
    # The files of the change.
    paths: list[str] = []

    def standing_as(self, title: str) -> list[Listed]:
        return [each for each in self.findings if each.standing == title]


def gather(store: Store, name: str | None) -> Report:
    store.require_trusted()
    record = find_cycle(store, name)
    masker = Masker(store.paths.location.root)
    branch = (record and record.cycle.branch) or name or store.paths.branch
    # An archive that is asked for by its own name is history. Anything else is about the branch as it is now.
    is_history = record is not None and (record.cycle.once or name == record.name != branch)
    report = None if is_history else _of_branch(store, branch, record, masker)
    if report is None and record:
        return _of_cycle(record, masker)
    if report and (report.tasks or report.approvals):
        return report
    if name and (single := last_archived(store, name)):
        return _of_cycle(single, masker)
    raise ReviewError(
        f"There is no cycle named {name!r}." if name else f"Branch {store.paths.branch} has had no review.",
        f"`{commands.HISTORY}` lists the past ones, and `{commands.ONCE}` makes one.",
    )


def any_file(store: Store, report: Report) -> str:
    """A file of the repository on which to show a finding that has none."""
    root = store.paths.location.root
    changed = next((path for path in report.paths if (root / path).is_file()), None)
    if changed:
        return changed
    tracked = Git(root).fields("ls-files", "-z", "--", ":(glob)*") or Git(root).fields("ls-files", "-z")
    return min(tracked, key=lambda path: not path.upper().startswith("README"), default="README.md")


def _of_cycle(record: Record, masker: Masker) -> Report:
    cycle, last = record.cycle, record.cycle.last_round("code")
    change = last.change if last else None
    tasks = [Task(cycle, record.directory, masker)]
    traced = [path for each in cycle.findings if each.trace for path in each.trace.files]
    return Report(
        name=record.name,
        branch=cycle.about or cycle.branch,
        outcome=record.outcome,
        cycle=cycle,
        tasks=tasks,
        findings=_listed(tasks, cycle, None),
        approvals=[] if cycle.once else [Approval(step, False) for step in cycle.approvals],
        commit=change.head if change else "",
        size=Size(change.files, change.added, change.removed) if change else None,
        paths=[real_path(path) for path in traced],
    )


def _of_branch(store: Store, name: str, record: Record | None, masker: Masker) -> Report | None:
    place = standing.place_of(store, name)
    if place is None:
        return None
    store, question = place
    cycle = record.cycle if record else Cycle(branch=name)
    with open_branch(store, store.load(), name) as branch:
        found = standing.examine(store, branch, question).coverage
        earlier = branch_work.cycles_behind(store.paths, branch, found, cycle.id)
        tasks = [Task(each, directory, masker) for each, directory in earlier]
        if record:
            tasks.append(Task(cycle, record.directory, masker))
        findings = [
            replace(each, line=branch_work.present_line(branch, found, each.finding))
            if each.finding.status in ("open", "waived")
            else each
            for each in _listed(tasks, cycle, found)
        ]
        changes = branch_work.own_changes(found)
        return Report(
            name=record.name if record else name,
            branch=name,
            outcome=_outcome(record, found),
            cycle=cycle,
            tasks=tasks,
            findings=findings,
            approvals=found.approvals,
            coverage=found,
            commit=found.head or "",
            has_uncommitted_work=branch_work.has_uncommitted_work(branch, found),
            size=branch_work.size_of(branch, changes),
            paths=[change.path for change in changes],
        )


def _outcome(record: Record | None, found: Coverage) -> str:
    if record and record.outcome != "APPROVED":
        return record.outcome
    if found.covered:
        return "APPROVED"
    return "OUTDATED" if record or found.approvals else "CHANGES_REQUESTED"


def _listed(tasks: list[Task], latest: Cycle, found: Coverage | None) -> list[Listed]:
    blocking = {each.key for each in found.blockers} if found else set()
    listed = {}
    for task in tasks:
        for finding in task.findings():
            is_latest = task.cycle is latest
            title = verdict.standing(finding, task.cycle.calibrated)
            if finding.key in blocking:
                title = "Blocking"
            elif title == "Blocking" and (not is_latest or (latest.closed and not latest.once)):
                title = "Non-blocking"  # It is about a plan, or about code that is gone.
            name = finding.id if is_latest else finding.key
            listed[finding.key] = Listed(finding, task, name, title, finding.line)
    return sorted(listed.values(), key=lambda each: SEVERITIES.index(each.finding.severity))
