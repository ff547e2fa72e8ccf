"""Telling Claude Code about the plugin, through `claude plugin`."""

import json
import subprocess
from pathlib import Path
from typing import Any

from codex_review import __version__
from codex_review.errors import ReviewError
from codex_review.hosts.claude.install import plugin
from codex_review.model import commands

PLUGIN_ID = f"{plugin.NAME}@{plugin.NAME}"


def listed(claude: str, project: Path | None = None) -> dict[str, Any] | None:
    plugins = json.loads(_run(claude, "list", "--json", cwd=project))
    return next((entry for entry in plugins if entry["id"] == PLUGIN_ID), None)


def register(claude: str) -> None:
    _run(claude, "marketplace", "add", str(plugin.home()))
    entry = listed(claude)
    if entry is None:
        _run(claude, "install", PLUGIN_ID)
        return
    if entry.get("version") != __version__:
        _run(claude, "update", PLUGIN_ID)
    if not entry.get("enabled"):
        _run(claude, "enable", PLUGIN_ID)


def unregister(claude: str) -> None:
    if listed(claude):
        _run(claude, "uninstall", PLUGIN_ID)
    if any(each["name"] == plugin.NAME for each in json.loads(_run(claude, "marketplace", "list", "--json"))):
        _run(claude, "marketplace", "remove", plugin.NAME)


def _run(claude: str, *args: str, cwd: Path | None = None) -> str:
    """In a project, `claude plugin` would also change that project's settings."""
    fix = f"Update Claude Code or fix what it reports, then run `{commands.SETUP}` again."
    try:
        done = subprocess.run(
            [claude, "plugin", *args],
            cwd=cwd or Path.home(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=120,
        )
    except subprocess.TimeoutExpired:
        raise ReviewError(f"`claude plugin {args[0]}` gave no answer in two minutes.", fix) from None
    if done.returncode:
        raise ReviewError(f"`claude plugin {' '.join(args)}` failed: {(done.stderr or done.stdout).strip()}", fix)
    return done.stdout
