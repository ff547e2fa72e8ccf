"""What the user's own Codex configuration says about isolation."""

import os
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

_DENIED = ("deny", "none")
_IN_THE_REPOSITORY = (":workspace_roots", ":project_roots")


def home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")


class UserSettings:
    def __init__(self) -> None:
        self._tables: dict[str, Any] = {}
        with suppress(OSError, ValueError):  # Codex names the fault when it starts.
            self._tables = tomllib.loads((home() / "config.toml").read_text(encoding="utf-8-sig"))

    @property
    def mcp_servers(self) -> list[str]:
        return list(_table(self._tables, "mcp_servers"))

    @property
    def windows_sandbox(self) -> str:
        return str(_table(self._tables, "windows").get("sandbox", ""))

    @property
    def opens_proxy(self) -> bool:
        """Whether the user gives the network proxy rules of their own, which no probe on loopback would find."""
        return bool(_table(self._tables, "features", "network_proxy").keys() - {"enabled"})

    @property
    def set_variables(self) -> dict[str, str]:
        return {name: str(value) for name, value in _table(self._tables, "shell_environment_policy", "set").items()}

    def excluded_variables(self) -> Iterator[str]:
        """The patterns that the user keeps from commands, and the names that hold a provider's key."""
        policy = _table(self._tables, "shell_environment_policy")
        if isinstance(policy.get("exclude"), list):
            yield from map(str, policy["exclude"])
        yield from (pattern for pattern, action in _table(policy, "filters").items() if action == "exclude")
        providers = _table(self._tables, "model_providers")
        for name in providers:
            yield from map(str, _table(providers, name, "env_http_headers").values())
            if key := _table(providers, name).get("env_key"):
                yield str(key)

    def denied(self, root: Path) -> Iterator[Path]:
        """The paths and globs that any of the user's permission profiles denies."""
        profiles = _table(self._tables, "permissions")
        for name in profiles:
            entries = _table(profiles, name, "filesystem")
            for place, access in entries.items():
                if place in _IN_THE_REPOSITORY:
                    base = root
                elif place.startswith(":"):
                    continue
                else:
                    base = root / os.path.expanduser(place)
                if access in _DENIED:
                    yield base
                yield from (base / below for below, each in _table(entries, place).items() if each in _DENIED)


def _table(tables: dict[str, Any], *keys: str) -> dict[str, Any]:
    for key in keys:
        found = tables.get(key)
        if not isinstance(found, dict):
            return {}
        tables = found
    return tables
