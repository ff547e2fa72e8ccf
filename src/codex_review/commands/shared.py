"""`check --shared`: where a content stands if the shared notes are trusted too. It writes nothing."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from codex_review.approvals import sharing
from codex_review.approvals.branch import Branch
from codex_review.approvals.ledger import open_branch
from codex_review.approvals.notes import Note, read_notes
from codex_review.commands import standing
from codex_review.commands.standing import Question, Standing
from codex_review.git.command import Git
from codex_review.git.history import ancestry
from codex_review.git.notes import REF
from codex_review.git.target import branch_named
from codex_review.model import commands
from codex_review.model.action import Action
from codex_review.model.ledger import Entry
from codex_review.store.branch import Store

_FETCH = f"git fetch origin {REF}:{REF}"


class SharedStanding(Struct, frozen=True):
    standing: Standing
    # The commits whose notes it rests on.
    notes: list[str] = []
    # By commit, why its note does not count.
    ignored: dict[str, str] = {}


def check_shared(store: Store, question: Question) -> SharedStanding:
    store.require_trusted()
    git = Git(store.paths.location.root)
    with open_branch(store, store.load(), branch_named(git, question.revision)) as branch:
        found = examine_shared(store, branch, question, [REF])
    coverage, action = found.standing.coverage, found.standing.action
    if not coverage.uncovered or coverage.blockers or (action and action.kind == "commit"):
        return found
    advice = f"Where the work was reviewed, run `{commands.SHARE}` and the push that it prints. Then, here: {_FETCH}"
    if not git.commit(REF):
        advice = f"This clone has no shared notes. {advice}"
    return replace(found, standing=replace(found.standing, action=Action("fix error", detail=advice)))


def examine_shared(store: Store, own: Branch, question: Question, refs: Sequence[str]) -> SharedStanding:
    git = own.git
    head = git.commit("HEAD") if question.revision is None else git.named_commit(question.revision)
    point = standing.starting_point(store, own, head, question.base)
    commits = ancestry(git, [head], filter(None, [point.commit])) if head else []
    notes = read_notes(own.objects, refs, commits or [head or ""])
    on_branch = set(commits)
    steps = []
    for number, note in enumerate(notes.usable, -len(notes.usable)):
        steps.append(sharing.step_of(note, number, own.name if note.commit in on_branch else ""))
    ledger = own.ledger.including(Entry(id="shared notes", branch="", steps=steps))
    question = replace(question, point=point)
    branch = Branch(own.name, own.objects, ledger, own.cycle)
    found = standing.examine(store, branch, question)
    if found.coverage.uncovered and sharing.recover_versions(branch, found.coverage, steps):
        found = standing.examine(store, branch, question)
    by_step = {step.id: note for step, note in zip(steps, notes.usable, strict=True)}
    used = [by_step[each.step.id].commit for each in found.coverage.approvals if each.step.id in by_step]
    return SharedStanding(_spelt_out(own, found, by_step), list(dict.fromkeys(used)), notes.ignored)


def _spelt_out(branch: Branch, found: Standing, by_step: dict[str, Note]) -> Standing:
    """With each note's one step replaced by the approvals that it lists."""
    approvals = []
    for each in found.coverage.approvals:
        if note := by_step.get(each.step.id):
            approvals += sharing.approvals_in(note, each, branch.tree(found.coverage.point.commit))
        else:
            approvals.append(each)
    latest = found.latest
    if approvals:
        latest = approvals[-1].step
    elif latest and latest.id in by_step:
        latest = None
    return replace(found, coverage=replace(found.coverage, approvals=approvals), latest=latest)
