"""A branch's content held against the ledger, to find the steps that cover it."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from functools import partial

from msgspec.structs import replace

from codex_review.approvals.search import Goal, Match, Search
from codex_review.git.blobs import Blobs, blob_of
from codex_review.git.history import Commit, commits_between
from codex_review.git.objects import Change, Objects
from codex_review.model.finding import Finding
from codex_review.model.ledger import Ledger
from codex_review.model.record import Cycle
from codex_review.text import file_name

_DOCUMENTS = (".md", ".txt")


class Branch:
    def __init__(self, name: str, objects: Objects, ledger: Ledger, cycle: Cycle | None) -> None:
        self.name = name
        self.objects = objects
        self.git = objects.git
        self.blobs = Blobs(objects)
        self.ledger = ledger
        self.cycle = cycle
        self.steps = ledger.steps()
        self._trees: dict[str, str] = {}
        self._commits: dict[tuple[str, str], list[Commit]] = {}

    def tree(self, commit: str | None) -> str:
        if (commit or "") not in self._trees:
            self._trees[commit or ""] = self.git.tree(commit)
        return self._trees[commit or ""]

    def between(self, older: str, newer: str | None) -> list[Change]:
        if older == (newer or ""):
            return []
        return self.objects.compare(self.tree(older), self.tree(newer))

    def precedes(self, older: str, newer: str | None) -> bool:
        """An empty name stands for the time before the first commit."""
        return bool(newer) and older != newer and (not older or self.git.is_ancestor(older, newer or ""))

    def commits(self, start: str, head: str | None) -> list[Commit]:
        if not head or start == head:
            return []
        if (start, head) not in self._commits:
            self._commits[start, head] = commits_between(self.git, start, head)
        return self._commits[start, head]

    def committed_blobs(self, start: str, head: str | None) -> set[str]:
        return {blob for commit in self.commits(start, head) for blob in commit.blobs.values() if blob}

    def goal(
        self, changes: Sequence[Change], untracked: Collection[str] = (), left_out: Mapping[str, str] | None = None
    ) -> Goal:
        """`left_out` has the files that this cycle sent as a task, a plan or a description, with their SHA-256."""
        secrets = {pair for step in self.steps for pair in step.change.new_secrets.items()}
        approved = {pair for step in self.steps for pair in step.change.left_out.items()}
        sent = approved | set((left_out or {}).items())
        names = {path for path, _ in sent}
        set_aside = set()
        for change in changes:
            if change.old or change.new is None:
                continue
            is_known_secret = (file_name(change.path), change.new.id) in secrets
            if is_known_secret or (change.path in names and self._is_as_sent(change, untracked, sent, approved)):
                set_aside.add(change.path)
        return Goal({change.path: change for change in changes}, set_aside)

    def search(self, start: str, goal: Goal) -> Search:
        return Search(self.steps, self.blobs, self.tree(start), goal)

    def cover(self, start: str, head: str | None, goal: Goal) -> Match:
        return self.search(start, goal).best(self.name, partial(self.committed_blobs, start, head))

    def named(self, finding: Finding) -> Finding:
        """Under its short id if the branch's cycle has it, and otherwise under the one that holds everywhere."""
        own = self.cycle.finding(finding.key) if self.cycle else None
        return replace(finding, id=own.id if own else finding.key)

    def _is_as_sent(
        self, change: Change, untracked: Collection[str], sent: set[tuple[str, str]], approved: set[tuple[str, str]]
    ) -> bool:
        """Once it is in git, only a document that went with an approved change may do without a step."""
        if change.path in untracked:
            file = self.objects.location.root / change.path
            return file.is_file() and (change.path, hashlib.sha256(file.read_bytes()).hexdigest()) in sent
        content = self.blobs.content(blob_of(change.new))
        if content is None or not change.path.lower().endswith(_DOCUMENTS):
            return False
        return (change.path, hashlib.sha256(content).hexdigest()) in approved
