"""The files of secrets that a branch would publish. No reviewer sees one, so only the user can accept it."""

from collections.abc import Mapping, Sequence
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from codex_review.approvals.branch import Branch
from codex_review.approvals.credits import Credit
from codex_review.git.history import FILE_MODES, own_changes
from codex_review.git.tree import Tree
from codex_review.model.approval import Approval
from codex_review.model.change import Names
from codex_review.model.changeset import blob_of
from codex_review.secrets.files import START_BYTES, is_secret_file, read_start, text_of
from codex_review.secrets.known import values_in_secret_file
from codex_review.text import file_name


class SecretFile(Struct, frozen=True):
    path: str
    blob: str
    # The commit that wrote it. Empty for a version in the working tree.
    commit: str = ""
    # Whether the content still has it. A push publishes it all the same.
    is_present: bool = True

    @property
    def name(self) -> str:
        """As an acceptance names this version, also in a shared note."""
        return f"{file_name(self.path)} ({self.blob[:10]})"


def new_secret_files(branch: Branch, tree: Tree, start: str, head: str | None) -> list[SecretFile]:
    """In the content, and in each commit after `start`."""
    found = _secret_among(branch, _versions(branch, tree, start, head))
    if not found:
        return []
    at_start = branch.objects.entries(branch.objects.tree(start), [version.path for version in found])
    published = _secret_among(branch, [SecretFile(path, entry.id) for path, entry in at_start.items()])
    # A move of a published one is no news. Nor is an edit, unless it brings the file's first credential.
    moved = {blob_of(change.old) for change in tree.changes.values()}
    had_credential = {version.path: _has_credential(version, content) for version, content in published.items()}
    new = []
    for version, content in found.items():
        is_an_edit = version.path in had_credential
        is_news = not is_an_edit or (_has_credential(version, content) and not had_credential[version.path])
        if is_news and version.blob not in moved:
            new.append(version)
    return new


def acceptance_of(secret: SecretFile, branch: Branch) -> Approval | None:
    for approval in branch.ledger.approvals:
        if approval.kind == "accepted" and not approval.note:
            blobs = {*approval.change.new_secrets.values(), *(blob_of(change.new) for change in approval.files)}
            if secret.blob in blobs:
                return approval
    return None


def is_accepted_in_a_note(secret: SecretFile, branch: Branch) -> bool:
    shared = (listed for approval in branch.ledger.approvals for listed in approval.listed)
    return any(listed.kind == "accepted" and secret.name in listed.change.credentials.first for listed in shared)


def with_acceptances(credits: Sequence[Credit], accepted: Mapping[SecretFile, Approval]) -> list[Credit]:
    """Each acceptance names its files of secrets. One of a file that is only in the history is no credit until here."""
    if not accepted:
        return list(credits)
    by_id = {credit.approval.id: credit for credit in credits}
    for acceptance in {approval.id: approval for approval in accepted.values()}.values():
        names = sorted({secret.name for secret, approval in accepted.items() if approval is acceptance})
        named = replace(acceptance, change=replace(acceptance.change, credentials=Names(names, len(names))))
        by_id[acceptance.id] = replace(by_id.get(acceptance.id, Credit(named)), approval=named)
    return list(by_id.values())


def _has_credential(version: SecretFile, content: bytes) -> bool:
    return any(values_in_secret_file(text_of(content), version.path))


def _versions(branch: Branch, tree: Tree, start: str, head: str | None) -> list[SecretFile]:
    """Each version of a file that the unpublished commits and the working tree have written."""
    present = {}
    for change in tree.changes.values():
        if change.new and change.new.mode in FILE_MODES:
            present[change.path] = change.new.id
    commits = own_changes(branch.git, start, head) if head and head != start else []
    versions = {}
    for commit in commits:
        for path, blob in commit.blobs.items():
            if blob:
                versions[path, blob] = SecretFile(path, blob, commit.id, present.get(path) == blob)
    others = {path: blob for path, blob in present.items() if (path, blob) not in versions}
    in_head = branch.objects.entries(branch.objects.tree(head), others) if others else {}
    uncommitted = [SecretFile(path, blob) for path, blob in others.items() if blob_of(in_head.get(path)) != blob]
    return [*versions.values(), *uncommitted]


def _secret_among(branch: Branch, versions: Sequence[SecretFile]) -> dict[SecretFile, bytes]:
    """Each with its start."""
    objects = branch.objects
    by_blob: dict[str, list[SecretFile]] = {}
    for version in versions:
        by_blob.setdefault(version.blob, []).append(version)
    secret: dict[SecretFile, bytes] = {}
    for blob, content in objects.starts(objects.sizes(by_blob, only_blobs=True), START_BYTES):
        start = content[:START_BYTES]
        secret |= {version: start for version in by_blob.pop(blob) if start and is_secret_file(version.path, start)}
    # A snapshot copies no file of secrets.
    for version in chain(*by_blob.values()):
        start = read_start(objects.location.root / version.path)
        if is_secret_file(version.path, start):
            secret[version] = start
    return {version: secret[version] for version in versions if version in secret}
