"""The user's copy of the plugin. One inside site-packages would vanish with a Python upgrade."""

import json
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

from codex_review import __version__
from codex_review.errors import ReviewError
from codex_review.sandbox.settings import claude
from codex_review.store import files

NAME = "codex-review"
SOURCE = Path(__file__).parents[3] / "plugin"


def home() -> Path:
    """A marketplace of one plugin, which Claude Code runs in place."""
    return claude.home() / NAME


def installed_version() -> str | None:
    try:
        return str(json.loads((home() / "plugin/.claude-plugin/plugin.json").read_bytes())["version"])
    except (OSError, ValueError, LookupError, TypeError):
        return None


def fault() -> str | None:
    """What is wrong with the user's copy of the plugin, if there is one."""
    version = installed_version()
    if version is None:
        return None
    if version_numbers(version) < version_numbers(__version__):
        return f"The installed plugin ({version}) is older than this command ({__version__})."
    try:
        hooks = json.loads((home() / "plugin/hooks/hooks.json").read_bytes())["hooks"]
        program = hooks["PreToolUse"][0]["hooks"][0]["command"]
        (home() / "plugin/skills/codex-review/SKILL.md").stat()
    except (OSError, ValueError, LookupError, TypeError):
        return "The installed plugin is damaged."
    if not shutil.which(program):
        return f"The plugin's hooks call {program}, which is gone, so none of them runs."
    return None


def copy() -> None:
    command = installed_command("codex-review")
    fresh, target = home() / "plugin.new", home() / "plugin"
    files.remove(fresh)
    shutil.copytree(SOURCE, fresh, copy_function=shutil.copyfile)
    _point_hooks_at(command, fresh / "hooks/hooks.json")
    _write_launchers(command, fresh / "bin")
    for script in (*fresh.glob("bin/*"), *fresh.glob("skills/*/scripts/*")):
        script.chmod(0o755)
    files.remove(target)
    files.rename(fresh, target)
    _write_marketplace()


def _point_hooks_at(command: str, file: Path) -> None:
    content = json.loads(file.read_bytes())
    for groups in content["hooks"].values():
        for group in groups:
            for hook in group["hooks"]:
                hook["command"] = command
    files.replace(file, files.as_json(content))


def _write_launchers(command: str, folder: Path) -> None:
    """Claude Code appends bin/ to PATH, which helps where it was started without the user's own PATH."""
    folder.mkdir()
    for name, words in (("codex-review", [command]), ("codex-state", [command, "state"])):
        files.replace(folder / name, f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')


def _write_marketplace() -> None:
    about = "Codex reviews Claude's plans and code."
    entry = {"name": NAME, "source": "./plugin", "description": about}
    listing = {"name": NAME, "description": about, "owner": {"name": NAME}, "plugins": [entry]}
    (home() / ".claude-plugin").mkdir(exist_ok=True)
    files.replace(home() / ".claude-plugin/marketplace.json", files.as_json(listing))


def delete() -> None:
    files.remove(home())


def installed_command(name: str) -> str:
    """Beside the running command, and unresolved: an installer's link outlives what it points to."""
    folders = (os.path.dirname(os.path.abspath(sys.argv[0])), os.path.dirname(sys.executable))
    found = shutil.which(name, path=os.pathsep.join(folders))
    if found is None:
        raise ReviewError(f"The {name} command is not installed.", "Install it with `uv tool install` or `pipx`.")
    return found


def version_numbers(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)[:3]]
