"""What is still open, or waived, across all cycles and single reviews."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from codex_review.approvals.blockers import suspects
from codex_review.approvals.branch import Branch
from codex_review.approvals.ledger import open_branch
from codex_review.change.snapshot import take_snapshot
from codex_review.commands import standing
from codex_review.commands.contents import still_in
from codex_review.config import load_config
from codex_review.errors import ReviewError
from codex_review.git.location import find
from codex_review.git.objects import Objects, private_objects
from codex_review.git.target import find_target
from codex_review.model.finding import SEVERITIES, Finding, Status
from codex_review.model.ledger import Known, Ledger
from codex_review.secrets.masker import Masker
from codex_review.store.branch import Store


class Listed(Struct, frozen=True):
    # Under its key, and at its present place.
    finding: Finding
    # Where it was raised.
    task: str
    branch: str
    once: bool
    blocking: bool


class _Tip(Struct, frozen=True):
    commit: str
    checkout: str = ""
    is_merged: bool = False


def findings(store: Store, status: Status) -> list[Listed]:
    """Gravest first, then blockers, then the newest."""
    store.require_trusted()
    with open_branch(store, store.load()) as branch:
        known = branch.ledger.findings()
        wanted = [each for each in known.values() if each.finding.status == status and not each.finding.repeats_waived]
        present = {each.finding.key: each.finding for each in wanted if _stands_on_a_plan(each, branch.ledger)}
        present |= _with_code(store, branch, [each for each in wanted if each.finding.key not in present])
        named: dict[str, Finding] = {}
        if status == "open":
            named = _named_by_check(store, branch, [each for each in wanted if each.finding.key not in present])
        rows = [_listed(each, known[key], branch.ledger, key in named) for key, each in (named | present).items()]
    return sorted(rows, key=_rank)


def _rank(row: Listed) -> tuple[int, bool, int, str]:
    return SEVERITIES.index(row.finding.severity), not row.blocking, -row.finding.order, row.finding.key


def _listed(finding: Finding, known: Known, ledger: Ledger, is_named: bool) -> Listed:
    raised = ledger.entries.get(finding.key.partition("@")[2], known.entry)
    blocking = is_named or (finding.status == "open" and known.would_block and not known.only_once)
    shown = replace(finding, id=finding.key, status="open" if is_named else finding.status)
    return Listed(shown, raised.task, _home(known), raised.once, blocking)


def _home(known: Known) -> str:
    return known.entry.about or known.entry.branch


def _stands_on_a_plan(known: Known, ledger: Ledger) -> bool:
    """A finding on a plan has no code to lose. It goes when the plan is given up, or is reviewed anew by `once`."""
    finding, entry = known.finding, known.entry
    if finding.phase != "plan" or (finding.pre_existing and finding.blob):
        return False
    if not entry.once:
        return entry.ending in ("", "approved")
    singles = (each for each in ledger.entries.values() if each.once and not each.about and each.branch == entry.branch)
    return max(singles, key=lambda each: each.reviewed).subject == entry.subject


def _with_code(store: Store, branch: Branch, wanted: Sequence[Known]) -> dict[str, Finding]:
    """Those whose code is in what is checked out, or on their own branch if that is still to be merged."""
    wanted = [each for each in wanted if each.finding.phase == "code" or each.finding.pre_existing]
    if not wanted:
        return {}
    masker = Masker(store.paths.location.root)
    here = still_in(branch.objects, _working_tree(branch.objects), [each.finding for each in wanted], masker)
    present = {each.key: each for each in here}
    homes: dict[str, list[Finding]] = {}
    for each in wanted:
        if each.finding.key not in present and _home(each) != branch.name:
            homes.setdefault(_home(each), []).append(each.finding)
    elsewhere: dict[_Tip, list[Finding]] = {}
    for name, tip in _tips(store, branch, list(homes)).items():
        elsewhere.setdefault(tip, []).extend(homes[name])
    for tip, own in elsewhere.items():
        if tip.checkout or not tip.is_merged:
            with _content_of(branch, tip) as (objects, tree):
                present |= {each.key: each for each in still_in(objects, tree, own, masker)}
    return present


def _tips(store: Store, branch: Branch, names: list[str]) -> dict[str, _Tip]:
    """A branch that is gone may have been merged, so the target stands in for it."""
    if not names:
        return {}
    git = branch.git
    merged = set((git.maybe("for-each-ref", "--merged=HEAD", "--format=%(refname)") or "").split("\n"))
    tips = {}
    for line in git.fields("for-each-ref", "--format=%(refname) %(objectname) %(worktreepath)%00"):
        ref, commit, checkout = line.lstrip("\n").split(" ", 2)
        tips[ref] = _Tip(commit, checkout, ref in merged)
    target = None
    with suppress(ReviewError):
        target = find_target(git, branch.name, load_config(store.paths.config).base_branch)
    instead = [f"refs/heads/{target.branch}", *target.refs] if target else []
    found = {}
    for name in names:
        refs = [f"refs/heads/{name}", f"refs/remotes/{name}", f"refs/tags/{name}", name, f"refs/remotes/origin/{name}"]
        is_commit = re.fullmatch("[0-9a-f]{40,64}", name) and git.commit(name)
        ref = next((each for each in (*refs, *instead) if each in tips), "")
        if is_commit:
            found[name] = _Tip(name, is_merged=git.is_ancestor(name, "HEAD"))
        elif ref and ref != f"refs/heads/{branch.name}":
            found[name] = tips[ref]
    return found


@contextmanager
def _content_of(branch: Branch, tip: _Tip) -> Iterator[tuple[Objects, str]]:
    location = find(Path(tip.checkout)) if tip.checkout else None
    if location and location.common_dir == branch.objects.location.common_dir:
        with private_objects(location) as objects:
            yield objects, _working_tree(objects)
    else:
        yield branch.objects, tip.commit


def _working_tree(objects: Objects) -> str:
    return take_snapshot(objects, objects.git.tree(objects.git.commit("HEAD")), keep_text=True).tree(objects)


def _named_by_check(store: Store, branch: Branch, gone: Sequence[Known]) -> dict[str, Finding]:
    """A blocker outlives an edit of its line, until a reviewer has ruled on it."""
    if not suspects(branch):
        return {}
    homes = {_home(each) for each in gone if each.would_block and not each.only_once}
    found = []
    with suppress(ReviewError):  # Where `check` gives no answer, it names no blocker.
        found.append(standing.examine(store, branch, standing.Question()))
        if branch.name in homes and branch.git.commit("HEAD"):
            found.append(standing.examine(store, branch, standing.Question("HEAD")))
    if others := homes - {branch.name}:
        others &= set(branch.git.text("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads/").split("\n"))
    for name in sorted(others):
        with suppress(ReviewError):
            found += filter(None, [standing.of_branch(store, name)])
    return {blocker.key: blocker for each in found for blocker in each.coverage.blockers}
