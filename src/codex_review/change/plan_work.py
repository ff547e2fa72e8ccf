"""A plan as the work of a round."""

from contextlib import suppress
from pathlib import Path

from codex_review.change import content, listed
from codex_review.change.presentation import Presentation, Source
from codex_review.change.request import Text
from codex_review.change.snapshot import stamp
from codex_review.errors import ReviewError
from codex_review.git.objects import LARGE_BYTES, Objects
from codex_review.model.record import Round
from codex_review.prompts import prompt
from codex_review.secrets.files import START_BYTES
from codex_review.secrets.masker import Masker
from codex_review.store.reading import read_text
from codex_review.text import digest_of, unix_lines

# Of a plan that is sent whole again.
_CHANGES_BYTES = 50_000


def plan_changes(before: str, after: str) -> str | None:
    """A unified diff, or None where the texts are too long to compare quickly."""
    from difflib import unified_diff

    if not prompt.fits(before + after, 2 * prompt.WORK_BYTES):
        return None
    old, new = (unix_lines(text).removesuffix("\n").split("\n") for text in (before, after))
    return "\n".join(unified_diff(old, new, "previous plan", "this plan", lineterm=""))


class PlanWork:
    def __init__(self, text: Text, objects: Objects, masker: Masker, saved: Path) -> None:
        self.digest = text.digest
        self._plan = text
        self._objects = objects
        self._masker = masker
        self._saved = saved

    def cache_key(self) -> str:
        return stamp(self._objects)

    def files(self) -> dict[str, str | bytes]:
        return {}

    def show(self, previous: Round | None, searching: bool = True) -> Presentation:
        text = self._plan.text
        whole = f"The whole plan is in {self._saved}"
        before = self._as_last_read(previous)
        if before is not None and digest_of(before) == digest_of(text):
            unchanged = f"## The plan\n\nIt has not changed since your last review. {whole}"
            return Presentation([unchanged], is_unchanged=True)
        # Its removed lines may hold a value that is only now known to be a secret.
        changes = plan_changes(self._masker.mask(before), text) if before is not None else None
        edits = f"## Changes to the plan\n\n{prompt.fenced('diff', changes)}" if changes else ""
        if changes and len(changes) < len(text) // 2:
            return Presentation([f"{edits}\n\n{whole}"])
        shown = prompt.material("plan", text, self._saved, prompt.WORK_BYTES)
        sections = [f"## The plan\n\n{shown}"]
        if changes and prompt.fits(changes, _CHANGES_BYTES):
            sections.append(edits)
        return Presentation(["\n\n".join(sections)], "" if prompt.fits(text, prompt.WORK_BYTES) else "the plan")

    def source(self, path: str) -> Source | None:
        root = self._objects.location.root
        with suppress(OSError, ValueError, RuntimeError):
            file = (root / path).resolve()
            if file in (self._plan.path, self._saved):
                return Source(self._plan.text)
            if file.is_relative_to(root) and file.exists():
                return Source(self._quotable(file, file.relative_to(root).as_posix()))
        return None

    def _as_last_read(self, previous: Round | None) -> str | None:
        if previous is None or previous.unread:
            return None
        before = read_text(self._saved.with_name(previous.request_file))
        return before if before is not None and digest_of(before) == previous.subject else None

    def _quotable(self, file: Path, path: str) -> str | None:
        if self._masker.is_denied(path) or not file.is_file() or file.stat().st_size > LARGE_BYTES:
            return None
        command = ("--literal-pathspecs", "ls-files", "-v", "-z", "--cached", "--others", "--exclude-standard")
        try:
            tags = {line[0] for line in self._objects.git.fields(*command, "--", path)}
        except ReviewError:
            return None
        # An ignored file has no tag. The other tags mark a file whose local edits git was told to overlook.
        if not tags & {"H", "M", "?"}:
            return None
        data = file.read_bytes()
        if listed.why_listed(path, data[:START_BYTES]) in (listed.SECRET, listed.BINARY):
            return None
        return content.decode(data)[0]
