"""Adding our entries to the user's Claude Code settings, and taking them out again."""

import json
import os
import re
import stat
from contextlib import suppress
from pathlib import Path
from typing import Any

from codex_review.errors import ReviewError
from codex_review.hosts.claude.install import rules
from codex_review.hosts.claude.install.rules import Rules
from codex_review.model import commands
from codex_review.sandbox.settings import claude
from codex_review.store import files
from codex_review.text import decode


def path() -> Path:
    return claude.home() / "settings.json"


def to_add() -> Rules:
    return _without(rules.wanted(), _present(rules.wanted()))


def to_remove() -> Rules:
    """Only what setup itself added. An entry that the user already had stays."""
    return _present(_added())


def obsolete() -> Rules:
    """What an earlier version's setup added, and this one does not want."""
    return _without(to_remove(), rules.wanted())


def obstacle() -> str | None:
    for rule in map(str, _entries(_read(), "permissions.deny")):
        if re.search(r"codex-(review|state)", rule):
            return rule
    return None


def add() -> None:
    settings, missing, unwanted = _read(), to_add(), obsolete()
    ours = to_remove()
    for place, entries in missing.items():
        ours.setdefault(place, []).extend(entries)
    # Whenever this is killed, the receipt names every entry of ours that the settings hold.
    files.replace(_receipt(), files.as_json(ours))
    _take_out(settings, unwanted)
    for place, entries in missing.items():
        section, key = place.split(".")
        settings.setdefault(section, {}).setdefault(key, []).extend(entries)
    _write(settings)
    files.replace(_receipt(), files.as_json(_without(ours, unwanted)))


def remove() -> None:
    settings = _read()
    _take_out(settings, to_remove())
    # `claude plugin` leaves these behind, empty.
    for key in ("enabledPlugins", "extraKnownMarketplaces"):
        if settings.get(key) == {}:
            del settings[key]
    _write(settings)
    _receipt().unlink(missing_ok=True)


def _take_out(settings: dict[str, Any], unwanted: Rules) -> None:
    for place, entries in unwanted.items():
        section, key = place.split(".")
        settings[section][key] = [entry for entry in settings[section][key] if entry not in entries]
        if not settings[section][key]:
            del settings[section][key]
        if not settings[section]:
            del settings[section]


def _present(some: Rules) -> Rules:
    settings = _read()
    return _without(some, _without(some, {place: _entries(settings, place) for place in some}))


def _without(some: Rules, others: Rules) -> Rules:
    rest = {}
    for place, entries in some.items():
        if kept := [entry for entry in entries if entry not in others.get(place, ())]:
            rest[place] = kept
    return rest


def _entries(settings: dict[str, Any], place: str) -> list[Any]:
    section, key = place.split(".")
    group = settings.get(section, {})
    entries = group.get(key, []) if isinstance(group, dict) else None
    if not isinstance(entries, list):
        raise _unusable(f"{place} is not a list")
    return entries


def _receipt() -> Path:
    return claude.home() / "codex-review.added-settings.json"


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
        f"{path()} cannot be parsed ({reason}), so it was left alone.", f"Correct it, then run `{commands.SETUP}`."
    )
