"""A plan as the subject of a round."""

from contextlib import suppress
from pathlib import Path

from codex_review.change import kinds
from codex_review.change.request import Text
from codex_review.change.snapshot import Snapshotter
from codex_review.change.subject import Presentation
from codex_review.model.record import Round
from codex_review.model.transitions import request_file
from codex_review.prompts import prompt
from codex_review.store.reading import read_text
from codex_review.text import digest_of, unix_lines


def plan_changes(before: str, after: str) -> str | None:
    """A unified diff, or None where the texts are too long to compare quickly."""
    from difflib import unified_diff

    if not prompt.fits(before + after, 2 * prompt.WORK_BYTES):
        return None
    old, new = (unix_lines(text).removesuffix("\n").split("\n") for text in (before, after))
    return "\n".join(unified_diff(old, new, "previous plan", "this plan", lineterm=""))


class Plan:
    def __init__(self, plan: Text, root: Path, snapshotter: Snapshotter) -> None:
        self.digest = plan.digest
        self._plan = plan
        self._root = root
        self._snapshotter = snapshotter

    def cache_key(self) -> str:
        return self._snapshotter.stamp()

    def prepare(self, directory: Path, attempt: str) -> None:
        self._saved = directory / f"{attempt}.request.md"

    def show(self, previous: Round | None) -> Presentation:
        text = self._plan.text
        before = read_text(self._saved.with_name(request_file(previous))) if previous else None
        if previous and before is not None and digest_of(before) == previous.subject and not previous.unread:
            whole = f"The whole plan is in {self._saved}"
            if previous.subject == self.digest:
                return Presentation(
                    f"## The plan\n\nIt has not changed since your last review. {whole}", "", lambda _: True
                )
            changes = plan_changes(before, text)
            if changes and len(changes) < len(text) // 2:
                return Presentation(f"## Changes to the plan\n\n{prompt.fenced('diff', changes)}\n\n{whole}")
        shown = prompt.material("plan", text, self._saved, prompt.WORK_BYTES)
        return Presentation(f"## The plan\n\n{shown}", "" if prompt.fits(text, prompt.WORK_BYTES) else "the plan")

    def cited(self, path: str) -> str | bool:
        with suppress(OSError, ValueError, RuntimeError):
            file = (self._root / path).resolve()
            if file in (self._plan.path, self._saved):
                return self._plan.text
            if file.is_relative_to(self._root) and file.exists():
                readable = file.is_file() and file.stat().st_size <= kinds.LARGE_BYTES
                return file.read_text("utf-8", "replace") if readable and not kinds.is_secret(file) else True
        return False

    def close(self, has_read: bool) -> None:
        return None
