"""The files of secrets that a branch would publish. No reviewer sees one, so only the user can accept it."""

from collections.abc import Iterable, Sequence
from itertools import chain

from msgspec import Struct

from codex_review.approvals.branch import Branch
from codex_review.git.history import FILE_MODES, own_changes
from codex_review.git.tree import Tree
from codex_review.model.changeset import blob_of
from codex_review.secrets.files import START_BYTES, is_secret_file, read_start


class SecretFile(Struct, frozen=True):
    path: str
    blob: str
    # The commit that wrote it. Empty for a version in the working tree.
    commit: str = ""
    # Whether the content still has it. A push publishes it all the same.
    is_present: bool = True


def unaccepted_secrets(
    branch: Branch, tree: Tree, start: str, head: str | None, vouched: Iterable[str] = ()
) -> list[SecretFile]:
    """In the content and in each commit after `start`, but for what the `vouched` commits have."""
    found = _secret_among(branch, _versions(branch, tree, head, list(filter(None, [start, *vouched]))))
    if not found:
        return []
    # Neither an edit to a published file of secrets is news, nor a move of one.
    at_start = branch.objects.entries(branch.objects.tree(start), [secret.path for secret in found])
    earlier = [SecretFile(path, entry.id) for path, entry in at_start.items()]
    published_paths = {secret.path for secret in _secret_among(branch, earlier)}
    known_blobs = _accepted(branch) | {blob_of(change.old) for change in tree.changes.values()}
    return [secret for secret in found if secret.blob not in known_blobs and secret.path not in published_paths]


def _versions(branch: Branch, tree: Tree, head: str | None, published: list[str]) -> list[SecretFile]:
    """Each version of a file that the unpublished commits and the working tree have written."""
    present = {}
    for change in tree.changes.values():
        if change.new and change.new.mode in FILE_MODES:
            present[change.path] = change.new.id
    commits = own_changes(branch.git, head, published) if head and head not in published else []
    versions = {}
    for commit in commits:
        for path, blob in commit.blobs.items():
            if blob:
                versions[path, blob] = SecretFile(path, blob, commit.id, present.get(path) == blob)
    others = {path: blob for path, blob in present.items() if (path, blob) not in versions}
    in_head = branch.objects.entries(branch.objects.tree(head), others) if others else {}
    uncommitted = [SecretFile(path, blob) for path, blob in others.items() if blob_of(in_head.get(path)) != blob]
    return [*versions.values(), *uncommitted]


def _secret_among(branch: Branch, versions: Sequence[SecretFile]) -> list[SecretFile]:
    objects = branch.objects
    by_blob: dict[str, list[SecretFile]] = {}
    for version in versions:
        by_blob.setdefault(version.blob, []).append(version)
    secret: set[SecretFile] = set()
    for blob, content in objects.starts(objects.sizes(by_blob, only_blobs=True), START_BYTES):
        start = content[:START_BYTES]
        secret.update(version for version in by_blob.pop(blob) if start and is_secret_file(version.path, start))
    # A snapshot copies no file of secrets.
    for version in chain(*by_blob.values()):
        if is_secret_file(version.path, read_start(objects.location.root / version.path)):
            secret.add(version)
    return [version for version in versions if version in secret]


def _accepted(branch: Branch) -> set[str]:
    blobs: set[str] = set()
    for approval in branch.ledger.approvals:
        if approval.kind == "accepted":
            blobs.update(approval.change.new_secrets.values())
        if approval.kind == "accepted" or approval.note:
            blobs.update(blob_of(change.new) for change in approval.files)
    return blobs
