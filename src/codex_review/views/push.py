"""What the pre-push hook found, in words."""

from collections.abc import Sequence

from codex_review.commands.pre_push import Examined
from codex_review.text import count, file_name, some
from codex_review.views.coverage import coverage_lines


def push_lines(examined: Sequence[Examined]) -> list[str]:
    lines = []
    for each in sorted(examined, key=lambda each: not each.passes):
        if each.passes and not each.checked.coverage.covered:
            continue
        first, *rest = coverage_lines(each.checked)
        lines += [f"codex-review: {file_name(each.ref)}: {first}", *rest]
        if each.passes and each.earlier_commits:
            lines.append(f"Not examined: {count(each.earlier_commits, 'commit')} from before the first review.")
    if refused := [each.ref for each in examined if not each.passes]:
        lines.append(f"codex-review: nothing was pushed, because of {some(refused)}.")
    return lines
