"""Reading a cycle's directory, ours or one that the shell plugin wrote."""

from pathlib import Path
from typing import Any

import msgspec

from codex_review.errors import ReviewError
from codex_review.model import commands
from codex_review.model.finding import Phase
from codex_review.model.record import FORMAT, STATE_FIELDS, Cycle, Decision
from codex_review.store import records
from codex_review.store.paths import RECORD, SESSION, owners
from codex_review.text import decode

_DECISIONS: tuple[Decision, ...] = ("APPROVED", "CHANGES_REQUESTED")
_PHASES: dict[str, Phase] = {"plan": "plan", "implementing": "plan", "code": "code"}


class Damaged(ReviewError):
    """The record cannot be read. Archiving its directory as it is gets the branch going again."""

    def __init__(self, path: Path, reason: object) -> None:
        super().__init__(
            f"{path} is damaged ({reason}), so nothing in it is trusted.",
            f"Run `{commands.INIT}`: it archives the damaged cycle as it is and starts a new one.",
        )


def read_cycle(directory: Path) -> Cycle | None:
    for name, parse in ((RECORD, _parse_record), ("state.json", _take_over)):
        path = directory / name
        try:
            return parse(path.read_bytes(), path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except records.SPOILT as error:
            raise Damaged(path, error) from None
    return None


def _parse_record(data: bytes, path: Path) -> Cycle:
    if records.is_current(data, path, FORMAT):
        cycle = records.from_json(data, Cycle)
    else:
        from codex_review.store.migration import upgraded_cycle

        cycle = upgraded_cycle(data, path.parent)
    if reason := cycle.inconsistency():
        raise ValueError(reason)
    return cycle


def _take_over(data: bytes, path: Path) -> Cycle:
    """The shell plugin's verdict names no content, so it is carried over as a word only."""
    from codex_review.store.migration import stable_id

    state = msgspec.json.decode(data.decode("utf-8-sig"), type=dict[str, Any])
    fields = {name: state[name] for name in STATE_FIELDS if state.get(name) is not None}
    fields.setdefault("reviews_completed", fields.get("iteration", 0))
    fields["branch"] = next(iter(owners(path.parent)), path.parent.name)
    fields["id"] = stable_id(fields)
    fields["counted_phase"] = _PHASES.get(str(fields.get("phase")))
    fields["closed"] = (fields.get("phase"), fields.get("last_review_status")) == ("code", "APPROVED")
    fields["author_session"] = read_word(path.with_name(SESSION))
    status, phase = read_verdict(path.parent), _PHASES.get(read_word(path.with_name("verdict.phase")))
    if status and phase:
        fields["verdict"] = {"status": status, "phase": phase}
    return msgspec.convert(fields, Cycle, strict=False)


def read_verdict(directory: Path) -> Decision | None:
    word = read_word(directory / "verdict.txt")
    return next((decision for decision in _DECISIONS if decision == word), None)


def read_word(path: Path) -> str:
    return (read_text(path) or "").strip()


def read_text(path: Path) -> str | None:
    """A text that was stored earlier, or None if it has been removed or spoilt."""
    try:
        return decode(path.read_bytes(), path.name)
    except (OSError, ReviewError):
        return None
