"""Starting the installed Codex, with settings that outrank its configuration files."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from codex_review.config import Config
from codex_review.git import location
from codex_review.model import commands
from codex_review.sandbox.environment import program_environment
from codex_review.sandbox.process import Process
from codex_review.sandbox.programs import find_program
from codex_review.sandbox.workspace import Workspace

INSTALL = (
    "Have the user run `npm install -g @openai/codex@latest` (or set CODEX_BIN to the executable), "
    f"then `{commands.DOCTOR}`."
)
SHORT_SECONDS = 60
# The other vendor's keys, and the session of the Claude that is the author.
NOT_INHERITED = ("ANTHROPIC_", "CLAUDE")


def find_codex(config: Config) -> str:
    return find_program(config.codex_bin, "Codex", INSTALL)


def start(
    argv: Sequence[str],
    workspace: Workspace,
    timeout: float = SHORT_SECONDS,
    cwd: Path | None = None,
    shims: Path | None = None,
) -> Process:
    environment = program_environment(workspace.root, NOT_INHERITED)
    if shims:
        environment["PATH"] = f"{shims}{os.pathsep}{environment['PATH']}"
    return Process(argv, environment, cwd or workspace.root, workspace.adopt, timeout)


def as_options(settings: Mapping[str, object]) -> list[str]:
    options = []
    for key, value in settings.items():
        options += ["-c", f"{key}={_toml(value)}"]
    return options


def distrust(*folders: Path) -> dict[str, object]:
    """In a trusted project Codex obeys `.codex/config.toml`, which the change under review can edit."""
    untrusted = {str(each): {"trust_level": "untrusted"} for folder in folders for each in location.checkouts(folder)}
    return {"projects": untrusted}


def _toml(value: object) -> str:
    if isinstance(value, Mapping):
        return "{" + ",".join(f"{_toml(key)}={_toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_toml, value)) + "]"
    # TOML's strings and booleans are JSON's, except that DEL must be escaped.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
