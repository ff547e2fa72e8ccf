"""Keeping the versions that the ledger names, so that they can be merged and compared after git has dropped them."""

from collections.abc import Iterable, Sequence

from codex_review.change.unsafe import holds_secret
from codex_review.git.blobs import Blobs
from codex_review.git.command import Git
from codex_review.model.approval import Approval
from codex_review.model.finding import Finding
from codex_review.secrets.masker import Masker
from codex_review.store.paths import Paths


def keep_versions(
    paths: Paths, blobs: Blobs, masker: Masker, approvals: Iterable[Approval], findings: Sequence[Finding] = ()
) -> None:
    """Only text can be merged, and no text with a credential is kept."""
    named = {finding.anchor.blob: finding.anchor.file for finding in findings if finding.anchor}
    changesets = [changes for approval in approvals for changes in (approval.files, approval.whole) if changes]
    for finding in findings:
        changesets += [changes for sighting in finding.sightings for changes in (sighting.files, sighting.whole)]
    for changes in {id(changes): changes for changes in changesets}.values():
        for change in changes:
            named |= {side.id: change.path for side in (change.old, change.new) if side}
    missing = [blob for blob in named if blob and not (paths.approved_objects / blob[:2] / blob[2:]).exists()]
    blobs.fetch_ids(missing)
    safe = [blob for blob in missing if _may_be_kept(named[blob], blobs.content(blob), masker)]
    if not safe:
        return
    blobs.write(safe)
    pack = blobs.objects.git.run("pack-objects", "--quiet", "--stdout", "--window=0", stdin="\n".join(safe).encode())
    paths.approved_objects.mkdir(parents=True, exist_ok=True)
    Git(paths.location.root, GIT_OBJECT_DIRECTORY=str(paths.approved_objects)).run("unpack-objects", "-q", stdin=pack)


def _may_be_kept(path: str, content: bytes | None, masker: Masker) -> bool:
    return content is not None and b"\0" not in content and not holds_secret(masker, path, content)
