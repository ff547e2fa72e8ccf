"""Keeping the versions that a step names, so that it can be merged after git has dropped them."""

from collections.abc import Iterable

from codex_review.approvals.versions import changes_of
from codex_review.change.unsafe import holds_secret
from codex_review.git.blobs import Blobs
from codex_review.git.command import Git
from codex_review.model.step import Step
from codex_review.secrets.masker import Masker
from codex_review.store.paths import Paths


def keep_versions(paths: Paths, blobs: Blobs, steps: Iterable[Step], masker: Masker) -> None:
    """Only text can be merged, and no text with a credential is kept."""
    sides = {(c.path, side) for step in steps for c in changes_of(step) for side in (c.old, c.new) if side}
    sides = {(path, side) for path, side in sides if not (paths.approved_objects / side.id[:2] / side.id[2:]).exists()}
    blobs.fetch(side for _, side in sides)
    files = [(path, side.id) for path, side in sides if side.mode.startswith("100")]
    safe = {blob for path, blob in files if _may_be_kept(path, blobs.content(blob), masker)}
    if not safe:
        return
    pack = blobs.objects.git.run("pack-objects", "--quiet", "--stdout", "--window=0", stdin="\n".join(safe).encode())
    paths.approved_objects.mkdir(parents=True, exist_ok=True)
    Git(paths.location.root, GIT_OBJECT_DIRECTORY=str(paths.approved_objects)).run("unpack-objects", "-q", stdin=pack)


def _may_be_kept(path: str, content: bytes | None, masker: Masker) -> bool:
    return content is not None and b"\0" not in content and not holds_secret(masker, path, content)
