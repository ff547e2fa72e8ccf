"""The files of secrets that a copy may have. A project's tests fail without its test keys, or its `.env`."""

import posixpath
import re
from collections.abc import Iterable

from codex_review.git.objects import SUBMODULE_MODE, SYMLINK_MODE, Objects
from codex_review.model.changeset import Entry
from codex_review.secrets.files import START_BYTES, is_secret_file, suspect_paths, text_of
from codex_review.secrets.known import values_in_secret_file, with_encodings
from codex_review.secrets.masker import Masker
from codex_review.secrets.places import secret_files
from codex_review.secrets.randomness import looks_generated


def published_secrets(objects: Objects, commit: str, changed: Iterable[str], masker: Masker) -> dict[str, Entry]:
    """Those that the published `commit` tracks, and that no setting denies. The masker learns their values."""
    root = objects.location.root.resolve()
    tracked = objects.listing(objects.tree(commit))
    folders: dict[str, list[str]] = {}
    for path in tracked:
        folder, slash, name = path.rpartition("/")
        folders.setdefault(folder + slash, []).append(name)
    suspects = {path for folder, names in folders.items() for path in suspect_paths(folder, names)}
    # A key can have any name.
    suspects.update(changed, (file.relative_to(root).as_posix() for file in secret_files(root)))
    entries = objects.entries(objects.tree(commit), suspects)
    entries = {path: entry for path, entry in entries.items() if entry.mode not in (SYMLINK_MODE, SUBMODULE_MODE)}
    sizes = objects.sizes(objects.present(entry.id for entry in entries.values()))
    contents = dict(objects.starts(sizes, START_BYTES))
    secrets = {}
    for path, entry in entries.items():
        content = contents.get(entry.id, b"")
        if entry.id in contents and is_secret_file(path, content[:START_BYTES]) and not masker.is_denied(path):
            masker.learn(_values_in(text_of(content), posixpath.basename(path)))
            secrets[path] = entry
    return secrets


def _values_in(text: str, name: str) -> frozenset[str]:
    """The reviewer can print this file whole, so anything random in it counts, such as the end of a webhook's URL."""
    random = filter(looks_generated, re.findall(r"[A-Za-z0-9]{12,}", "" if "-----BEGIN" in text else text))
    return with_encodings({*values_in_secret_file(text, name), *random})
