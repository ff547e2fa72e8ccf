"""The entries that the workflow needs in the user's Claude Code settings."""

import json
import os
import re
import stat
from contextlib import suppress
from pathlib import Path
from typing import Any

from codex_review.errors import ReviewError
from codex_review.install import plugin
from codex_review.store import files
from codex_review.text import decode

Rules = dict[str, list[str]]

_STATE = ("show", "dir", "get *", "move *", "set phase *")
# `history` is exact, because with more arguments it can prune.
_ALLOWED = (
    *(f"codex-review {name} *" for name in ("init", "plan", "code", "once", "wait", "status", "check", "report")),
    *("codex-review history", "codex-review history --json", "codex-review doctor"),
    *(f"{program} {words}" for program in ("codex-state", "codex-review state") for words in _STATE),
)
# These are the user's decisions, by whatever path the command is called.
_ASKED = [
    f"{program} {name}*"
    for name in ("waive", "stop", "setup")
    for program in ("codex-review", "*/codex-review", "*/codex-review.sh")
]


def wanted() -> Rules:
    skill = re.sub(r"^(\w):", lambda drive: f"/{drive[1].lower()}", (plugin.home() / "plugin/skills").as_posix())
    return {
        "permissions.allow": [*(f"Bash({command})" for command in _ALLOWED), f"Read(/{skill}/**)"],
        "permissions.ask": [f"Bash({command})" for command in _ASKED],
        "sandbox.excludedCommands": ["codex-review *", "codex-state *"],
    }


def path() -> Path:
    return plugin.claude_directory() / "settings.json"


def to_add() -> Rules:
    present = _read()
    return _select(wanted(), present, keep_if_present=False)


def obstacle() -> str | None:
    present = _read()
    denied = [
        str(rule) for rule in _entries(present, "permissions.deny") if re.search(r"codex-(review|state)", str(rule))
    ]
    return "disableAllHooks" if present.get("disableAllHooks") else next(iter(denied), None)


def to_remove() -> Rules:
    """Only what setup itself added. An entry that the user already had stays."""
    return _select(_added(), _read(), keep_if_present=True)


def add() -> None:
    settings, missing, needed, added = _read(), to_add(), wanted(), _added()
    obsolete = {place: [e for e in entries if e not in needed.get(place, ())] for place, entries in to_remove().items()}
    ours = {
        place: [e for e in entries if e in missing.get(place, []) + added.get(place, [])]
        for place, entries in needed.items()
    }
    files.replace(_receipt(), files.as_json(ours))
    _take_out(settings, obsolete)
    for place, entries in missing.items():
        section, key = place.split(".")
        settings.setdefault(section, {}).setdefault(key, []).extend(entries)
    _write(settings)


def remove() -> None:
    settings = _read()
    _take_out(settings, to_remove())
    # `claude plugin` leaves these behind, empty.
    for key in ("enabledPlugins", "extraKnownMarketplaces"):
        if settings.get(key) == {}:
            del settings[key]
    _write(settings)
    _receipt().unlink(missing_ok=True)


def _take_out(settings: dict[str, Any], rules: Rules) -> None:
    for place, entries in rules.items():
        section, key = place.split(".")
        settings[section][key] = [entry for entry in settings[section][key] if entry not in entries]
        if not settings[section][key]:
            del settings[section][key]
        if not settings[section]:
            del settings[section]


def _select(rules: Rules, settings: dict[str, Any], keep_if_present: bool) -> Rules:
    chosen = {
        place: [entry for entry in entries if (entry in _entries(settings, place)) == keep_if_present]
        for place, entries in rules.items()
    }
    return {place: entries for place, entries in chosen.items() if entries}


def _entries(settings: dict[str, Any], place: str) -> list[Any]:
    section, key = place.split(".")
    group = settings.get(section, {})
    entries = group.get(key, []) if isinstance(group, dict) else None
    if not isinstance(entries, list):
        raise _unusable(f"{place} is not a list")
    return entries


def _receipt() -> Path:
    return plugin.claude_directory() / "codex-review.added-settings.json"


def _added() -> Rules:
    with suppress(OSError, ValueError):
        return dict(json.loads(_receipt().read_bytes()))
    return {}


def _read() -> dict[str, Any]:
    text = decode(path().read_bytes(), str(path())) if path().exists() else ""
    try:
        settings = json.loads(text.strip() or "{}")
    except ValueError as error:
        raise _unusable(error) from None
    if not isinstance(settings, dict):
        raise _unusable("it is not a JSON object")
    return settings


def _write(settings: dict[str, Any]) -> None:
    if settings == _read():
        return
    # The file may be a link into the user's dotfiles, and may hold keys that only they can read.
    target = Path(os.path.realpath(path()))
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else 0o600
    files.replace(target, json.dumps(settings, indent=2, ensure_ascii=False) + "\n", durable=True, mode=mode)


def _unusable(reason: object) -> ReviewError:
    return ReviewError(
        f"{path()} cannot be parsed ({reason}), so it was left alone.", "Correct it, then run `codex-review setup`."
    )
