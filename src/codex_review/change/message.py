"""The words and layout in which a change reaches the reviewer."""

from collections.abc import Collection, Sequence
from pathlib import Path

from codex_review.change import listed, parts
from codex_review.change.commits import first_lines
from codex_review.change.diff import Diff, FilePatch
from codex_review.model.change import ReviewedChange
from codex_review.model.changeset import Change
from codex_review.prompts import prompt
from codex_review.text import count, file_name, some

_LIST_BYTES = 30_000
# Room for a part's heading, its fence and the closing remarks.
_FRAME_BYTES = 2000


class Message:
    def __init__(
        self, reviewed: ReviewedChange, changes: Sequence[Change], whole: Diff, saved: Path, approved: list[str]
    ) -> None:
        """`approved` are the files of the branch's earlier, approved work."""
        self._reviewed = reviewed
        self._whole = whole
        self._saved = saved
        self._saved_list = saved.with_suffix(".files.txt")
        self._approved = approved
        self._rows = {file_name(change.path): self._row(change) for change in changes}

    def long_list(self) -> dict[str, str]:
        """The file that has the whole list, if that is too long for a message."""
        listing = "\n".join(self._rows.values())
        if prompt.fits(listing, _LIST_BYTES // 2):  # A later round's rows are a little longer.
            return {}
        return {self._saved_list.name: listing + "\n"}

    def first(self, patches: Sequence[FilePatch], context: Sequence[str]) -> list[str]:
        """All of the change. `context` is what there is to say about its commits."""
        return self._parts([self._heading(), self._file_list(()), *context], patches)

    def later(
        self,
        patches: Sequence[FilePatch],
        context: Sequence[str],
        same: Collection[str],
        repeated: list[str],
        dropped: list[str],
        has_moved: bool,
    ) -> list[str]:
        """What is new to a session. The `repeated` files cannot be compared with the version that it last saw."""
        opening = [self._heading(), self._file_list(same), *context]
        if dropped:
            why = (
                "They may be outside the scope and still changed" if self._reviewed.paths else "They are as in the base"
            )
            opening.append(f"These are no longer part of the change: {some(dropped, limit=50)}. {why}.")
        if repeated:
            opening.append(f"These show their whole change again, not only what is new: {some(repeated)}.")
        if patches:
            opening.append("This is new since your last review:")
        elif has_moved:
            opening.append("The change's own text is as you last saw it.")
        elif not repeated:
            opening.append("There is no new diff since your last review.")
        return self._parts(opening, patches)

    def _parts(self, opening: list[str], patches: Sequence[FilePatch]) -> list[str]:
        start = prompt.join(*opening)
        texts = parts.divide(patches, prompt.WORK_BYTES - _FRAME_BYTES, len(start.encode()))
        messages = []
        for number, text in enumerate(texts, 1):
            heading = start.strip() if number == 1 else f"## The change, part {number} of {len(texts)}"
            closing = self._remarks(texts) if number == 1 else []
            messages.append(prompt.join(heading, prompt.fenced("diff", text) if text else "", *closing).strip())
        return messages

    def _remarks(self, texts: list[str]) -> list[str]:
        remarks = []
        if len(texts) > 1:
            remarks.append(f"That is part 1 of {len(texts)} of the diff. Source comes before tests and data.")
        if any("\n@@ line " in text for text in texts):
            remarks.append("`@@ line N` gives the next line's number in the new file.")
        if self._whole.undecodable:
            remarks.append(f"Not UTF-8, so some bytes are shown as `\\xNN`: {some(self._whole.undecodable, limit=3)}.")
        if set(self._whole.listed.values()) - {listed.SECRET}:
            remarks.append("Files marked [listed only] have no diff.")
        return [" ".join([*remarks, f"The whole diff is saved in {self._saved}"])]

    def _heading(self) -> str:
        reviewed = self._reviewed
        where = "The working tree holds the result. `git diff` alone would miss committed and untracked parts."
        if reviewed.is_commit:
            where = (
                f"It is the commit {reviewed.head}. The working tree may differ: use `git show {reviewed.head}:PATH`."
            )
        narrowed = f" The user limited it to {some(reviewed.paths)}." if reviewed.paths else ""
        size = f"{count(reviewed.files, 'file')}, +{reviewed.added} -{reviewed.removed}"
        start = "the approved work" if self._approved else reviewed.base_name
        sections = ["## The change", f"{size}, against {start}.{narrowed} {where}"]
        if self._approved:
            base = reviewed.start[:12] or "no commit"
            sections.append(prompt.template("approved", files=some(self._approved, limit=20), base=base))
        if reviewed.conflicts:
            sections.append(prompt.template("conflicts", files=some(reviewed.conflicts, limit=20)))
        return prompt.join(*sections).strip()

    def _file_list(self, same: Collection[str]) -> str:
        rows = [row for name, row in self._rows.items() if name not in same]
        rows += [f"as before: {name}" for name in self._rows if name in same]
        rest = f"(The whole list is in {self._saved_list})"
        return prompt.fenced("files", first_lines("\n".join(rows), _LIST_BYTES, rest))

    def _row(self, change: Change) -> str:
        row = f"{change.kind}: {file_name(change.path)}"
        reason = self._whole.listed.get(change.path)
        if reason and change.path in self._whole.no_longer_text:
            return f"{row} [listed only: {reason}; the diff shows its earlier text as removed]"
        if reason:
            return f"{row} [listed only: {reason}]"
        if change.path in self._whole.against_published:
            return f"{row} [its earlier version is not here, so any diff is against the published one, if there is one]"
        if change.path in self._whole.same_text:
            return f"{row} [its text is the same: only its encoding or storage differs]"
        return row
