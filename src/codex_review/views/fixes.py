"""What was done to fix a finding, as lines of a diff."""

from bisect import bisect
from difflib import SequenceMatcher
from functools import cache

from msgspec import Struct

from codex_review.commands.reporting import Listed
from codex_review.commands.tasks import Task
from codex_review.model.finding import Finding
from codex_review.views import diff
from codex_review.views.diff import Line

_MOST_LINES = 60
_MOST_COMPARED = 5000


class Fix(Struct):
    caption: str
    lines: list[Line]


def fix_of(listed: Listed) -> Fix | None:
    finding = listed.finding
    if finding.status != "fixed" or finding.phase != "code":
        return None
    if finding.fix_diff:
        return Fix("The fix", diff.with_words_marked(diff.numbered(finding.fix_diff)))
    # The record has none where the fix is in another file, where the file holds a secret, and in format 1.
    changed = _changed_in(listed.task, _fixing_round(finding))
    if own := changed.get(finding.file or ""):
        return Fix("What changed in its file in the round that fixed it", _first(own))
    lines = [line for path, lines in changed.items() for line in (Line("name", path), *lines)]
    return Fix("What changed in the round that fixed it", _first(lines)) if lines else None


def between(earlier: list[Line], later: list[Line]) -> list[Line]:
    """From one version of a file to another, given the diff of each against the same base."""
    base = {line.old: line.text for line in (*earlier, *later) if line.old}
    old, new = _version(earlier, base), _version(later, base)
    if len(old) + len(new) > _MOST_COMPARED:
        return []
    lines = []
    matcher = SequenceMatcher(None, [text for _, text in old], [text for _, text in new])
    for group in matcher.get_grouped_opcodes(2):
        lines.append(Line("hunk", "…"))
        for tag, old_start, old_stop, new_start, new_stop in group:
            before, after = old[old_start:old_stop], new[new_start:new_stop]
            if tag == "equal":
                lines += [Line("same", text, was, now) for (was, _), (now, text) in zip(before, after, strict=True)]
            else:
                lines += [Line("del", text, old=number) for number, text in before]
                lines += [Line("add", text, new=number) for number, text in after]
    return lines[1:]


def _version(patch: list[Line], base: dict[int, str]) -> list[tuple[int, str]]:
    """The numbered lines of a patch's new side, with those of `base` that lie between its hunks."""
    lines = {line.new: line.text for line in patch if line.new}
    kept = [line for line in patch if line.kind == "same"]
    for number in base.keys() - {line.old for line in patch}:
        position = bisect(kept, number, key=lambda line: line.old)
        shift = kept[position - 1].new - kept[position - 1].old if position else 0
        lines[number + shift] = base[number]
    return sorted(lines.items())


def _fixing_round(finding: Finding) -> int:
    return max((event.round for event in finding.history if event.kind == "fixed"), default=0)


@cache
def _changed_in(task: Task, number: int) -> dict[str, list[Line]]:
    texts = task.diffs_around(number)
    if texts is None:
        return {}
    earlier, later = map(diff.patches, texts)
    paths = [path for path in earlier | later if earlier.get(path) != later.get(path)]
    return {
        path: lines
        for path in paths[:_MOST_LINES]
        if (lines := between(diff.numbered(earlier.get(path, "")), diff.numbered(later.get(path, ""))))
    }


def _first(lines: list[Line]) -> list[Line]:
    shown = diff.with_words_marked(lines[:_MOST_LINES])
    if len(lines) > len(shown):
        shown.append(Line("hunk", "and more"))
    return shown
