"""What keeps Claude Code from running the plugin's hooks."""

import os
from pathlib import Path

from codex_review import platforms
from codex_review.errors import ReviewError
from codex_review.hosts.claude import HOOKS_VARIABLE, SESSION_VARIABLE
from codex_review.hosts.claude.install import plugin
from codex_review.sandbox.settings import claude

# The first version that gives a hook its `args`, and the first in which auto mode cannot overrule a hook's question.
_RUNS_HOOKS = (2, 1, 139)
_ALWAYS_ASKS = (2, 1, 211)
_NO_HOOKS = "none of our hooks runs: there is no plan gate, and you are not asked before a waiver"
_POLICIES = {
    "disableAllHooks": _NO_HOOKS,
    "allowManagedHooksOnly": _NO_HOOKS,
    "allowManagedPermissionRulesOnly": "our permission rules do not count, and each round needs your consent",
}


def require_version(version: str) -> str:
    """Returns what there is to say about a version that will do."""
    numbers = tuple(plugin.version_numbers(version))
    if numbers < _RUNS_HOOKS:
        raise ReviewError(f"Claude Code {version} is so old that {_NO_HOOKS}.", "Run `claude update`.")
    if numbers < _ALWAYS_ASKS:
        return f"Claude Code {version} runs them, but its auto mode can answer in your place. Run `claude update`"
    return f"Claude Code {version} runs them"


def refuse_policies(project: Path) -> None:
    for path in claude.policy_files():
        for key in filter(claude.settings_in(path).get, _POLICIES):
            fix = "Ask your administrator to take it out, or to add the plugin's hooks and rules to that file."
            raise ReviewError(f"{path} sets {key}, so {_POLICIES[key]}.", fix)
    projects = [folder / name for folder in (project, Path.cwd()) for name in claude.PROJECT_FILES]
    values = {
        path: claude.settings_in(path).get("disableAllHooks") for path in (claude.home() / "settings.json", *projects)
    }
    # The last file that has the setting decides.
    deciding = [path for path, value in values.items() if value is not None]
    if deciding and values[deciding[-1]]:
        raise ReviewError(f"{deciding[-1]} sets disableAllHooks, so {_NO_HOOKS}.", "Remove it there.")


def silent_hooks() -> ReviewError | None:
    """A policy can also come from a server. Then the only sign is a Claude session in which no hook left its mark."""
    is_under_claude = SESSION_VARIABLE in os.environ and platforms.has_posix_shell()
    if not is_under_claude or HOOKS_VARIABLE in os.environ or plugin.installed_version() is None:
        return None
    return ReviewError(
        f"In this Claude session, {_NO_HOOKS}.",
        "Have the user restart Claude Code. If that does not help, a setting or a policy has turned hooks off.",
    )
