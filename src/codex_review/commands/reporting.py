"""Gathering a report: a branch as `check` sees it, with every task behind it, or else one past review."""

from msgspec import Struct
from msgspec.structs import replace

from codex_review.approvals.coverage import Coverage
from codex_review.approvals.credits import Credit
from codex_review.approvals.ledger import open_branch
from codex_review.commands import branch_work
from codex_review.commands.branch_work import Size
from codex_review.commands.check import examine, place_of
from codex_review.commands.records import Record, find_cycle, last_archived
from codex_review.commands.tasks import Task
from codex_review.errors import ReviewError
from codex_review.findings.locate import located
from codex_review.findings.standing import Standing, as_it_stands, standing
from codex_review.git.command import Git
from codex_review.git.tree import Tree
from codex_review.model import commands
from codex_review.model.finding import SEVERITIES, Finding
from codex_review.model.record import Cycle
from codex_review.secrets.masker import Masker
from codex_review.store.branch import Store


class Listed(Struct, frozen=True):
    """A finding, in the latest task that has it."""

    # As its task last saw it, and at its place in the branch's present content.
    finding: Finding
    present: Finding
    task: Task
    # What commands call it now: its id in the latest cycle, and otherwise its key.
    name: str
    standing: Standing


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
    credits: list[Credit]
    # None for a single review, a named archive and a branch that is gone: `check` says nothing of those.
    coverage: Coverage | None = None
    unreviewed_before: int | None = None
    commit: str = ""
    has_uncommitted_work: bool = False
    size: Size | None = None
    # The files of the change.
    paths: list[str] = []

    def groups(self) -> dict[Standing, list[Listed]]:
        return {each: group for each in Standing if (group := self.standing_as(each))}

    def standing_as(self, wanted: Standing) -> list[Listed]:
        return [each for each in self.findings if each.standing is wanted]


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
    if report and (report.tasks or report.credits):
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
    credits = []
    for approval in [] if cycle.once else cycle.approvals:
        credits.append(Credit(approval, caveats=list(filter(None, map(cycle.finding, approval.caveats)))))
    sightings = [sighting for finding in cycle.findings for sighting in finding.sightings]
    return Report(
        name=record.name,
        branch=cycle.about or cycle.branch,
        outcome=record.outcome,
        cycle=cycle,
        tasks=tasks,
        findings=_listed(tasks, cycle, cycle.blockers("code" if cycle.closed else None), None),
        credits=credits,
        commit=change.head if change else "",
        size=Size(change.files, change.added, change.removed) if change else None,
        paths=[each.path for sighting in sightings for each in sighting.files],
    )


def _of_branch(store: Store, name: str, record: Record | None, masker: Masker) -> Report | None:
    place = place_of(store, name)
    if place is None:
        return None
    store, question = place
    cycle = record.cycle if record else Cycle(branch=name)
    with open_branch(store, store.load()) as branch:
        checked = examine(store, branch, question)
        found = checked.coverage
        earlier = branch_work.cycles_behind(store.paths, found, cycle.id)
        tasks = [Task(each, directory, masker) for each, directory in earlier]
        if record:
            tasks.append(Task(cycle, record.directory, masker))
        return Report(
            name=record.name if record else name,
            branch=name,
            outcome=_outcome(record, found),
            cycle=cycle,
            tasks=tasks,
            findings=_listed(tasks, cycle, found.all_blockers, found.tree),
            credits=found.credits,
            coverage=found,
            unreviewed_before=checked.unreviewed_before,
            commit=found.head or "",
            has_uncommitted_work=found.commit is None and bool(found.not_in_head),
            size=branch_work.size_of(found),
            paths=list(found.work_since(found.point.commit).changes),
        )


def _outcome(record: Record | None, found: Coverage) -> str:
    if record and record.outcome != "APPROVED":
        return record.outcome
    if found.covered:
        return "APPROVED"
    return "OUTDATED" if record or found.credits else "CHANGES_REQUESTED"


def _listed(tasks: list[Task], latest: Cycle, blockers: list[Finding], tree: Tree | None) -> list[Listed]:
    listed = {}
    for task in tasks:
        for finding in task.cycle.findings:
            name = finding.id if task.cycle is latest else finding.key
            stands = standing(finding, blockers)
            shown = as_it_stands(finding, stands)
            listed[finding.key] = Listed(shown, shown, task, name, stands)
    if tree:
        # One that a ruling has closed stays where that round saw it.
        unsettled = [row.finding for row in listed.values() if row.standing not in (Standing.FIXED, Standing.WITHDRAWN)]
        for present in located(unsettled, tree):
            listed[present.key] = replace(listed[present.key], present=present)
    return sorted(listed.values(), key=lambda each: SEVERITIES.index(each.finding.severity))
