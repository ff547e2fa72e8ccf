"""The files of secrets that a branch would publish. No reviewer sees one, so only the user can accept it."""

from collections.abc import Iterable, Sequence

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
    published = list(filter(None, [start, *vouched]))
    present = {
        (change.path, change.new.id) for change in tree.changes.values() if change.new and change.new.mode in FILE_MODES
    }
    written: dict[tuple[str, str], str] = {}
    if head and head not in published:
        for commit in own_changes(branch.git, head, published):
            written |= {(path, blob): commit.id for path, blob in commit.blobs.items() if blob}
    uncommitted = _uncommitted(branch, present - written.keys(), head)
    versions = [SecretFile(path, blob, commit, (path, blob) in present) for (path, blob), commit in written.items()]
    versions += [SecretFile(*version) for version in sorted(uncommitted)]
    found = _secret_among(branch, versions)
    if not found:
        return []
    accepted = _accepted(branch) | {blob_of(change.old) for change in tree.changes.values()}
    # A file that is published as one of secrets is no news.
    entries = branch.objects.entries(branch.objects.tree(start), [secret.path for secret in found])
    known = {
        secret.path for secret in _secret_among(branch, [SecretFile(path, entry.id) for path, entry in entries.items()])
    }
    return [secret for secret in found if secret.blob not in accepted and secret.path not in known]


def _uncommitted(branch: Branch, versions: set[tuple[str, str]], head: str | None) -> set[tuple[str, str]]:
    if not versions:
        return versions
    entries = branch.objects.entries(branch.objects.tree(head), [path for path, _ in versions])
    return versions - {(path, entry.id) for path, entry in entries.items()}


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
    for version in (version for absent in by_blob.values() for version in absent):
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
