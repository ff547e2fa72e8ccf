"""The blobs that must not stay on disk after a round."""

from collections.abc import Mapping

from codex_review.change import content, listed
from codex_review.change.versions import Versions
from codex_review.git.objects import Objects
from codex_review.secrets.files import START_BYTES, is_secret_file
from codex_review.secrets.masker import Masker


def unsafe_blobs(objects: Objects, masker: Masker, versions: Versions, paths: Mapping[str, str]) -> set[str]:
    """Secret files, and blobs that hold a masked value. `paths` names the blobs that a snapshot copied."""
    unsafe = {each.entry.id for each in versions if each.reason == listed.SECRET or each.masks}
    scanned = {each.entry.id for each in versions if each.masks is not None}
    # A round also copies what it does not show: lock files, binaries, and work that was approved before.
    others = objects.sizes(objects.written() - scanned - unsafe, only_blobs=True)
    return unsafe | {blob for blob, data in objects.contents(others) if holds_secret(masker, paths.get(blob, ""), data)}


def holds_secret(masker: Masker, path: str, data: bytes) -> bool:
    text = content.decode(data)[0]
    return is_secret_file(path, data[:START_BYTES]) or masker.mask(text, path) != text
