"""The state as `show` and `get` give it."""

from collections.abc import Sequence

from codex_review.errors import ReviewError
from codex_review.store.branch import Store
from codex_review.store.config import load_config
from codex_review.store.reading import read_verdict
from codex_review.store.record import STATE_FIELDS, Cycle


def effective_state(store: Store) -> dict[str, str | int]:
    config = load_config(store.paths.config)
    cycle = store.load() or Cycle(max_iterations=config.max_iterations)
    return cycle.state() | {"session_id": config.session_id or cycle.session_id}


def get_field(store: Store, name: str) -> str | int:
    if name == "verdict":
        return "" if store.distrust else read_verdict(store.paths.directory) or ""
    if name not in STATE_FIELDS:
        raise unknown_field(name, (*STATE_FIELDS, "verdict"))
    # Most fields need no configuration, and its parser takes a third of this command's time.
    if name != "session_id" and (cycle := store.load()):
        return cycle.state()[name]
    return effective_state(store)[name]


def unknown_field(name: str, known: Sequence[str]) -> ReviewError:
    cause = "Only a review writes the verdict." if name == "verdict" else f"There is no field {name!r}."
    return ReviewError(cause, f"Use one of: {', '.join(known)}.")
