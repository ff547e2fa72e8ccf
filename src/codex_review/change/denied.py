"""What the user's deny rules mean for the files of a change."""

import re
from collections.abc import Collection, Sequence

from codex_review.git.blobs import Blobs
from codex_review.model.changeset import Change, blob_of
from codex_review.sandbox.deny_rules import denied_in
from codex_review.sandbox.settings import claude
from codex_review.sandbox.settings.codex import UserSettings
from codex_review.secrets.files import is_template_name
from codex_review.secrets.syntax import extension, file_name, is_hand_written, word_set

_DATA = word_set("csv tsv json jsonl ndjson xml txt log dat")
_BUILD_FILES = r"(package|composer|tsconfig.*)\.json|pom\.xml|(cmakelists|requirements.*)\.txt"


class DenyRules:
    """A change to the project's settings lets no file out, and gets none approved unseen."""

    def __init__(self, blobs: Blobs, changes: Sequence[Change], folders: Collection[str]) -> None:
        """`folders` are those of the repository whose own settings count."""
        root = blobs.objects.location.root
        endings = tuple(f"/{name}" for name in claude.PROJECT_FILES)
        edits = [change for change in changes if f"/{change.path}".endswith(endings)]
        before = {edit.path: blobs.content(blob_of(edit.old)) or b"{}" for edit in edits}
        base = [denial.pattern for denial in claude.denials(root, folders, before)]
        self._in_the_base = self._now = denied_in(root, [*base, *UserSettings().denied(root)])
        if edits:
            self._now = denied_in(root, [denial.pattern for denial in claude.denials(root, folders)])

    def covers(self, path: str) -> bool:
        return self._in_the_base(path) or self._now(path)

    def stays_uncovered(self, path: str) -> bool:
        """Whether an approval must leave out this file, if it is not shown. Data and templates are only listed."""
        is_template = is_template_name(file_name(path)) and not is_hand_written(path)
        is_denied_by_the_change = self._now(path) and not self._in_the_base(path)
        is_data = extension(path) in _DATA and not re.fullmatch(_BUILD_FILES, file_name(path))
        return is_denied_by_the_change or not (is_template or is_data)
