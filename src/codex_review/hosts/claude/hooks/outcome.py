"""After a command, or its end in the background: show the user its round in the tool's words, not Claude's."""

import time

from msgspec import Struct

from codex_review.hosts.claude.hooks.calls import Call, calls_of
from codex_review.hosts.claude.hooks.event import Event, Reply, message
from codex_review.store import files
from codex_review.store.branch import Store
from codex_review.store.paths import Paths

_GIVE_A_RESULT = ("plan", "code", "once", "wait", "waive")
# Claude Code says how long the command took, but not how long ago it ended.
_LAG_SECONDS = 2


class _Seen(Struct, frozen=True):
    """A result up to this time, in nanoseconds, is no news to this Claude session."""

    session: str
    order: int


def handle(event: Event) -> Reply | None:
    if event.is_task_notification:
        seen = files.read_json(event.paths.shown, _Seen)
        if seen is None or seen.session != event.session:
            return None
        return _news(event.paths, seen)
    calls = [call for call in calls_of(event) if call.name in _GIVE_A_RESULT]
    paths = _place_of(calls[-1], event) if calls else None
    if paths is None:
        return None
    seen = _seen_before(event, calls, paths)
    _save(paths, seen)
    if event.text("tool_response", "backgroundTaskId"):
        return None
    return _news(paths, seen)


def _news(paths: Paths, seen: _Seen) -> Reply | None:
    from codex_review.commands.waiting import latest_result
    from codex_review.hosts.claude.hooks.headline import headline

    store = Store(paths)
    if store.distrust:
        return None
    result = latest_result(store, Store(Paths(paths.location, paths.branch, once=True)))
    if result is None or result.order <= seen.order:
        return None
    _save(paths, _Seen(seen.session, result.order))
    return message(headline(store, result))


def _place_of(call: Call, event: Event) -> Paths | None:
    """By now the line has run, so its branch is the repository's, and a `cd` in it may have moved the session."""
    paths = call._replace(branch=None).paths()
    if paths and paths.root.is_dir():
        return paths
    return event.repository


def _seen_before(event: Event, calls: list[Call], paths: Paths) -> _Seen:
    """Only what came about during the command is its result. `wait` also fetches what the session started earlier."""
    duration = event.data.get("duration_ms")
    seconds = _LAG_SECONDS + (duration / 1000 if isinstance(duration, int | float) else 0)
    started = time.time_ns() - int(seconds * 1e9)
    seen = files.read_json(paths.shown, _Seen)
    if seen is None:
        return _Seen(event.session, started)
    if seen.session == event.session and all(call.name == "wait" for call in calls):
        return seen
    return _Seen(event.session, max(seen.order, started))


def _save(paths: Paths, seen: _Seen) -> None:
    paths.shown.parent.mkdir(parents=True, exist_ok=True)
    files.replace(paths.shown, files.as_json(seen))
