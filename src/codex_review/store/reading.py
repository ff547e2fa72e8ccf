"""Reading a cycle's directory, ours or one that the shell plugin wrote."""

from pathlib import Path

import msgspec

from codex_review.errors import ReviewError
from codex_review.model.record import FORMAT, STATE_FIELDS, Cycle, Outcome, Phase, Verdict
from codex_review.store.paths import RECORD, owners
from codex_review.text import decode

_OUTCOMES: tuple[Outcome, ...] = ("APPROVED", "CHANGES_REQUESTED")
_PHASES: dict[str, Phase] = {"plan": "plan", "implementing": "plan", "code": "code"}


class Damaged(ReviewError):
    """The record cannot be read. Archiving its directory as it is gets the branch going again."""

    def __init__(self, path: Path, reason: object) -> None:
        super().__init__(
            f"{path} is damaged ({reason}), so nothing in it is trusted.",
            'Run `codex-review init "TASK"`: it archives the damaged cycle as it is and starts a new one.',
        )


class _Header(msgspec.Struct):
    format: int


def read_cycle(directory: Path) -> Cycle | None:
    for name, parse in ((RECORD, _parse_record), ("state.json", _take_over)):
        path = directory / name
        try:
            return parse(path.read_bytes(), path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except (msgspec.MsgspecError, ValueError, RecursionError) as error:
            raise Damaged(path, error) from None
    return None


def _parse_record(data: bytes, path: Path) -> Cycle:
    version = msgspec.json.decode(data, type=_Header).format
    if version > FORMAT:
        raise ReviewError(
            f"{path} has format {version}, from a newer codex-review. This one reads format {FORMAT}.",
            "Upgrade it: `uv tool upgrade codex-review` or `pipx upgrade codex-review`.",
        )
    return msgspec.json.decode(data, type=Cycle)


def _take_over(data: bytes, path: Path) -> Cycle:
    """The shell plugin's verdict names no content, so it is carried over as a word only."""
    state = msgspec.json.decode(data.decode("utf-8-sig"), type=dict[str, object])
    fields = {name: state[name] for name in STATE_FIELDS if state.get(name) is not None}
    cycle = msgspec.convert({"reviews_completed": fields.get("iteration", 0)} | fields, Cycle, strict=False)
    cycle.branch = next(iter(owners(path.parent)), path.parent.name)
    cycle.counted_phase = _PHASES.get(cycle.phase)
    cycle.closed = cycle.phase == "code" and cycle.last_review_status == "APPROVED"
    cycle.claude_session = read_word(path.with_name("current_session.txt"))
    status, phase = read_verdict(path.parent), _PHASES.get(read_word(path.with_name("verdict.phase")))
    cycle.verdict = Verdict(status, phase) if status and phase else None
    return cycle


def read_verdict(directory: Path) -> Outcome | None:
    word = read_word(directory / "verdict.txt")
    return next((outcome for outcome in _OUTCOMES if outcome == word), None)


def read_word(path: Path) -> str:
    return (read_text(path) or "").strip()


def read_text(path: Path) -> str | None:
    """A text that was stored earlier, or None if it has been removed or spoilt."""
    try:
        return decode(path.read_bytes(), path.name)
    except (OSError, ReviewError):
        return None
