"""Whether a push may go ahead: each ref that gives the remote a commit is held to what `check` asks."""

import re
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from codex_review.approvals.branch import Branch
from codex_review.approvals.coverage import with_secrets
from codex_review.approvals.ledger import open_branch
from codex_review.approvals.point import Point
from codex_review.commands.check import Checked, Question, examine
from codex_review.config import load_config
from codex_review.errors import ReviewError
from codex_review.git import remotes
from codex_review.git.command import Git
from codex_review.git.history import ancestry
from codex_review.git.target import Target, branch_named, find_target, fork_point
from codex_review.model import commands
from codex_review.model.action import Action
from codex_review.store.branch import Store
from codex_review.text import one_line

# What is pushed is named as the user typed it, which may hold spaces.
_LINE = re.compile(r"(.+) ([0-9a-f]{40,64}) ([^ ]+) ([0-9a-f]{40,64})")
_MOST_BRANCHES = 500
_NO_REVIEW = (
    "No commit in this history has been reviewed. If it is older than your reviews, "
    "the user can publish it once with `git push --no-verify`."
)
_OLDER_SECRET = (
    "Take the file out of the history, for example with git-filter-repo. "
    "If it is meant to be published, the user can push once with `git push --no-verify`."
)


class Update(Struct, frozen=True):
    """One line of what git tells a pre-push hook."""

    source: str
    new: str
    ref: str
    old: str


class Examined(Struct, frozen=True):
    ref: str
    checked: Checked
    # In a first push, the commits from before the first review.
    earlier_commits: int = 0

    @property
    def passes(self) -> bool:
        found = self.checked.coverage
        return found.covered or found.is_empty


def parse_updates(text: str) -> list[Update]:
    updates = []
    for line in filter(None, text.replace("\r\n", "\n").split("\n")):
        fields = _LINE.fullmatch(line)
        if fields is None:
            raise ReviewError(
                f"This is not what git gives a pre-push hook: {one_line(line, 200)}",
                f"Pass the hook's standard input on unchanged. To ask about one commit, run `{commands.CHECK} REV`.",
            )
        updates.append(Update(*fields.groups()))
    return updates


def examine_push(store: Store, remote: str, url: str, updates: Sequence[Update]) -> list[Examined]:
    """The refs that add a commit to the remote. The others need no approval."""
    sent = [each for each in updates if each.new.strip("0") and not each.ref.startswith("refs/notes/")]
    if not sent:
        return []
    git = Git(store.paths.location.root)
    there = _commits_on_remote(git, remote, url, updates)
    commits = _pushed_commits(git, sent)
    base_branch = load_config(store.paths.config).base_branch
    # No branch is named, since one that tracks only itself has published nothing by being pushed.
    target = find_target(git, "HEAD", base_branch)
    elsewhere = target.refs if target and target.is_remote else []
    added = set(ancestry(git, commits.values(), [*there.values(), *elsewhere]))
    examined = []
    passed: set[str] = set()
    # A tag comes last, since it adds nothing once its branch has passed.
    for update in sorted(sent, key=lambda update: update.ref.startswith("refs/tags/")):
        commit = commits.get(update.new)
        is_to_target = target is not None and update.ref == f"refs/heads/{target.branch}"
        if commit is None or not (commit in added or is_to_target):
            continue
        if commit in passed and update.ref.startswith("refs/tags/"):
            continue
        published = _published(target, remote, there, is_to_target) or _shared_history(git, commit, update.ref, there)
        store.require_trusted()
        with open_branch(store, store.load(), branch_named(git, _name_for(git, update.source, commit))) as branch:
            examined.append(_examine(store, branch, update, commit, published, there.get(update.ref, "")))
        if examined[-1].passes and update.ref.startswith("refs/heads/"):
            passed.add(commit)
    return examined


def _pushed_commits(git: Git, sent: Sequence[Update]) -> dict[str, str]:
    """A tag of a blob or a tree has none."""
    commits = remotes.commits_of(git, (each.new for each in sent))
    for update in sent:
        if update.new not in commits and git.maybe("cat-file", "-e", update.new) is None:
            raise ReviewError(
                f"The repository in {git.root} does not have {update.new[:12]}, which is being pushed.",
                "Push from inside the checkout that has it.",
            )
    return commits


def _name_for(git: Git, source: str, commit: str) -> str:
    """The branch or tag that is pushed, where it still names this commit."""
    name = branch_named(git, source) or source.removeprefix("refs/tags/")
    return next((each for each in (name, source) if git.commit(each) == commit), commit)


def _commits_on_remote(git: Git, remote: str, url: str, updates: Sequence[Update]) -> dict[str, str]:
    """By ref. What git has just heard from the remote outranks what was last fetched."""
    refs = remotes.fetched_refs(git, remote)
    if url and not refs:
        refs = remotes.advertised_refs(git, url)
    commits = remotes.commits_of(git, [*refs.values(), *(each.old for each in updates)])
    for update in updates:
        if update.old in commits:
            refs[update.ref] = update.old
        elif not update.old.strip("0"):
            refs.pop(update.ref, None)
    return {ref: commits[name] for ref, name in refs.items() if name in commits}


def _published(target: Target | None, remote: str, there: dict[str, str], is_to_target: bool) -> Target | None:
    """The target, as this remote and the others have it. None where none has."""
    if target is None:
        return None
    tips = []
    # A fork may catch up with what upstream has published, but not upstream with a fork.
    if target.is_remote and not (is_to_target and remote == "upstream"):
        tips = [ref for ref in target.refs if ref != f"refs/remotes/{remote}/{target.branch}"]
    if tip := there.get(f"refs/heads/{target.branch}"):
        tips.append(tip)
    return Target(target.branch, tips) if tips else None


def _shared_history(git: Git, commit: str, ref: str, there: dict[str, str]) -> Target | None:
    """With no target, the work begins where it leaves the ref that is pushed to, or else the remote's branches."""
    branches = [tip for name, tip in there.items() if name.startswith("refs/heads/")]
    tips = [there[ref]] if ref in there else branches[:_MOST_BRANCHES]
    fork = git.maybe("merge-base", commit, *tips) if tips else None
    return Target("history", [fork]) if fork else None


def _examine(store: Store, branch: Branch, update: Update, commit: str, published: Target | None, old: str) -> Examined:
    """`old` is the commit that the ref has on the remote, if any."""
    git = branch.git
    revision = _name_for(git, update.source, commit)

    def examined_from(start: str, name: str) -> Examined:
        return Examined(update.ref, examine(store, branch, Question(revision, point=Point(start, start, name))))

    if published is None:
        first, earlier = _first_review(branch, commit)
        if first is not None:
            reviewed = replace(examined_from(first, "the start of the first review"), earlier_commits=earlier)
            return _with_older_secrets(reviewed, first)
        whole = examined_from("", "an empty remote")
        refusal = whole.checked.action and Action("fix error", detail=_NO_REVIEW)
        return replace(whole, checked=replace(whole.checked, action=refusal))
    start = fork_point(git, commit, published)
    whole = examined_from(start, f"the published {published.branch}")
    # What this very ref has on the remote is published too, as the commits of a release branch are.
    later = git.maybe("merge-base", commit, old) if old and not whole.checked.coverage.covered else None
    if not (later and git.precedes(start, later)):
        return whole
    rest = examined_from(later, f"the published {update.ref.removeprefix('refs/heads/')}")
    # A commit that undoes all that the ref has is a change to it, though none to the target.
    if whole.checked.coverage.is_empty:
        return rest
    if whole.checked.coverage.blockers and not rest.checked.coverage.blockers:
        return whole
    return min(whole, rest, key=lambda examined: (not examined.passes, len(examined.checked.coverage.uncovered)))


def _with_older_secrets(examined: Examined, first: str) -> Examined:
    """The commits from before the first review need no approval, but they are pushed too."""
    found = with_secrets(examined.checked.coverage, "") if first else examined.checked.coverage
    if not found.secrets:
        return examined
    action = Action("fix error", detail=_OLDER_SECRET)
    return replace(examined, checked=replace(examined.checked, coverage=found, action=action))


def _first_review(branch: Branch, commit: str) -> tuple[str | None, int]:
    """Where reviews began in a history of which nothing is published, and how many commits lie before that."""
    starts = {review.start for review in branch.ledger.reviews.values()}
    starts.update(approval.change.point for approval in branch.ledger.approvals)
    if "" in starts:
        return "", 0
    history = ancestry(branch.git, [commit])
    first = next((each for each in reversed(history) if each in starts), None)
    if first is None or first == commit:
        return None, 0
    return first, len(ancestry(branch.git, [first]))
