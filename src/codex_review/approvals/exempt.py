"""New files that need no approval: a task, plan or description as it was sent to a review."""

import hashlib
from collections.abc import Collection

from codex_review.approvals.branch import Branch
from codex_review.git.tree import Tree
from codex_review.model.changeset import blob_of

_DOCUMENTS = (".md", ".txt")


def exempt_files(branch: Branch, tree: Tree, untracked: Collection[str]) -> set[str]:
    approvals = branch.ledger.approvals
    approved = {pair for approval in approvals for pair in approval.change.left_out.items()}
    sent = approved | set(branch.cycle.left_out.items() if branch.cycle else ())
    names = {path for path, _ in sent}
    exempt = set()
    for change in tree.changes.values():
        path = change.path
        if change.old or change.new is None:
            continue
        if path in names and path in untracked:
            file = branch.objects.location.root / path
            if file.is_file() and (path, _sha256(file.read_bytes())) in sent:
                exempt.add(path)
        # Once it is in git, it must be a document, and have gone with an approved change.
        elif path in names and path.lower().endswith(_DOCUMENTS):
            content = branch.blobs.content(blob_of(change.new))
            if content is not None and (path, _sha256(content)) in approved:
                exempt.add(path)
    return exempt


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
