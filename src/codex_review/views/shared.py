"""What `check --shared` and `share` found, in words and as data."""

from codex_review.commands.shared import SharedStanding
from codex_review.text import count
from codex_review.views.coverage import coverage_data, coverage_lines

_MOST_IGNORED = 5


def shared_lines(found: SharedStanding) -> list[str]:
    first, *rest = coverage_lines(found.standing)
    own = [f"Ignored in the note on {commit[:12]}: {why}" for commit, why in found.ignored.items()][:_MOST_IGNORED]
    if len(found.ignored) > _MOST_IGNORED:
        own.append(f"Also ignored: {count(len(found.ignored) - _MOST_IGNORED, 'note')}.")
    if found.standing.action:
        return [first, *rest[:-1], *own, rest[-1]]
    trusted = [f"From the note on {commit[:12]}, which anyone who can push could write." for commit in found.notes]
    return [first, *rest, *trusted, *own]


def shared_data(found: SharedStanding) -> dict[str, object]:
    ignored = [{"commit": commit, "reason": why} for commit, why in found.ignored.items()]
    return coverage_data(found.standing) | {"notes": found.notes, "ignored_notes": ignored}
