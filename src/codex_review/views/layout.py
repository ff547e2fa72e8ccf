"""Which of a report's diffs the page shows, and which of their lines."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from msgspec import Struct

from codex_review.change.plan_work import plan_changes
from codex_review.commands.reporting import Report
from codex_review.commands.tasks import Plan, Stage, Task
from codex_review.views import diff, summary
from codex_review.views.diff import FileDiff, Line

_MOST_LINES = 20_000
# A longer change opens only the files that have findings, and folds what is far from them.
_SHORT_LINES = 400
_NEAR_LINES = 12


class Part(Struct):
    lines: list[Line]
    # "shown", "folded" or "left out".
    how: str = "shown"


class ShownFile(Struct):
    anchor: str
    diff: FileDiff
    parts: list[Part] = []
    is_open: bool = False


class Change(Struct):
    task: Task
    stage: Stage
    # None where the saved diff is gone.
    files: list[ShownFile] | None
    # It is there only because it led to a fix.
    is_superseded: bool


class Revision(Struct):
    before: Plan
    after: Plan
    lines: list[Line]


def changes(report: Report) -> list[Change]:
    found = []
    shown: list[ShownFile] = []
    for task in report.tasks:
        relied_on = summary.relied_on(report, task)
        final = [task.sent_in(number) for number in (*relied_on, len(task.stages))]
        latest: dict[str, tuple[Stage, FileDiff]] = {}
        for stage, text in task.diffs(relied_on):
            files = [ShownFile(f"file-{n}", each) for n, each in enumerate(diff.by_file(text or ""), len(shown) + 1)]
            found.append(Change(task, stage, None if text is None else files, stage not in final))
            if stage in final:
                latest |= {file.diff.path: (stage, file.diff) for file in files}
            shown += files
        for listed in report.findings:
            if listed.task is task and listed.finding.phase == "code" and listed.finding.file in latest:
                stage, file_diff = latest[listed.finding.file]
                diff.pin(file_diff, listed, is_located_here=stage.round.number == listed.finding.located_in)
    room = _share_out_lines([file for change in found if not change.is_superseded for file in change.files or ()])
    for file in (file for change in found if change.is_superseded for file in change.files or ()):
        fits = len(file.diff.lines) <= room
        room -= len(file.diff.lines) if fits else 0
        file.parts = [Part(file.diff.lines, "shown" if fits else "left out")]
    return found


def revisions(plans: list[Plan]) -> list[Revision]:
    patches = [(before, after, plan_changes(before.text, after.text)) for before, after in pairwise(plans)]
    return [Revision(old, new, diff.with_words_marked(diff.numbered(patch))) for old, new, patch in patches if patch]


def _share_out_lines(files: list[ShownFile]) -> int:
    """Files with findings come first, then the short ones. The lines at a finding always show. Returns what is left."""
    is_short = sum(len(each.diff.lines) for each in files) <= _SHORT_LINES
    room = _MOST_LINES
    for file in sorted(files, key=lambda each: (not each.diff.findings, len(each.diff.lines))):
        lines = file.diff.lines
        fits = len(lines) <= room
        if fits:
            room -= len(lines)
        file.is_open = is_short or bool(file.diff.findings)
        if is_short or (fits and not file.diff.findings):
            file.parts = [Part(lines)]
        else:
            file.parts = list(_around_findings(lines, "folded" if fits else "left out"))
        for part in file.parts:
            if file.is_open and part.how == "shown":
                diff.with_words_marked(part.lines)
    return room


def _around_findings(lines: list[Line], rest: str) -> Iterator[Part]:
    pinned = [position for position, line in enumerate(lines) if line.findings]
    near = {position + offset for position in pinned for offset in range(-_NEAR_LINES, _NEAR_LINES + 1)}
    for is_near, run in groupby(enumerate(lines), lambda pair: pair[0] in near):
        part = [line for _, line in run]
        yield Part(part, "shown" if is_near or len(part) <= _NEAR_LINES else rest)
