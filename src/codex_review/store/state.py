"""The state as `show` and `get` give it."""

from collections.abc import Sequence

from codex_review.config import load_config
from codex_review.errors import ReviewError
from codex_review.model.record import STATE_FIELDS
from codex_review.store.branch import Store
from codex_review.store.reading import read_verdict


def effective_state(store: Store) -> dict[str, str | int]:
    cycle = store.load_or_blank()
    return cycle.state() | {"session_id": load_config(store.paths.config).session_id or cycle.session_id}


def get_field(store: Store, name: str) -> str | int:
    if name == "verdict":
        store.load()  # Beside a damaged record, the word means nothing.
        return "" if store.distrust else read_verdict(store.paths.directory) or ""
    if name not in STATE_FIELDS:
        raise unknown_field(name, (*STATE_FIELDS, "verdict"))
    return (effective_state(store) if name == "session_id" else store.load_or_blank().state())[name]


def unknown_field(name: str, known: Sequence[str]) -> ReviewError:
    cause = "Only a review writes the verdict." if name == "verdict" else f"There is no field {name!r}."
    return ReviewError(cause, f"Use one of: {', '.join(known)}.")
