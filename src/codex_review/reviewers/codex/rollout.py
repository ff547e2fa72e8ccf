"""Facts that Codex keeps in a session's file but leaves out of its events."""

from pathlib import Path
from typing import Any

import msgspec

from codex_review.model.session import Tokens
from codex_review.sandbox.settings.codex import home

_TAIL_BYTES = 4 * 1024 * 1024


def phases(session_id: str) -> dict[str, str | None]:
    """Whether each recent message was commentary or a final answer. Up to 0.173, events do not say."""
    return {
        "".join(part.get("text", "") for part in payload.get("content", ())): payload.get("phase")
        for payload in _recent(session_id, b'"role":"assistant"')
        if payload.get("role") == "assistant"
    }


def total_tokens(session_id: str) -> Tokens | None:
    """What a session has used so far, also in conversations that were not reviews."""
    for payload in reversed(_recent(session_id, b'"total_token_usage"')):
        if usage := (payload.get("info") or {}).get("total_token_usage"):
            return Tokens(*(usage.get(f"{kind}_tokens", 0) for kind in ("input", "cached_input", "output")))
    return None


def model(session_id: str) -> str:
    """The model that the last turn was sent to."""
    for payload in reversed(_recent(session_id, b'"type":"turn_context"')):
        if name := payload.get("model"):
            return str(name)
    return ""


class _Line(msgspec.Struct):
    payload: dict[str, Any]


def _recent(session_id: str, marker: bytes) -> list[dict[str, Any]]:
    path = find(session_id)
    if path is None:
        return []
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _TAIL_BYTES))
        lines = [line for line in file if marker in line]
    payloads = []
    for line in lines:
        try:
            payloads.append(msgspec.json.decode(line, type=_Line).payload)
        except (msgspec.MsgspecError, ValueError):
            continue  # The first line of the tail is cut.
    return payloads


def find(session_id: str) -> Path | None:
    sessions = home() / "sessions"
    for day in sorted(sessions.glob("*/*/*"), reverse=True):
        if found := sorted(day.glob(f"rollout-*{session_id.lower()}*.jsonl")):
            return found[-1]
    return None
