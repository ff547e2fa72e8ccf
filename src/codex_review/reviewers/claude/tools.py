"""Which tools Claude gets, and how its commands are put into the sandbox.

Claude Code checks permissions, but `grep -r` passes that check and prints a secret file. So every command goes
through a wrapper. Only commands that do not exist outside the sandbox are allowed beyond Claude Code's own
read-only ones: if an administrator's setting replaces the wrapper, nothing more can run.
"""

import os
import re
import shlex
from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from codex_review import platforms
from codex_review.sandbox.access import is_within
from codex_review.sandbox.environment import (
    private_folder,
    private_path,
    python_command,
    support_folder,
    write_script,
)
from codex_review.sandbox.output.install import install_filter, write_settings
from codex_review.sandbox.workspace import Sandbox, Workspace
from codex_review.secrets.environment import credential_names

SCRIPT_RUNNER = "sandboxed"

# Claude Code's command begins by loading the user's aliases and PATH, which would replace the lab's.
# The variables are named one by one, because the user's start-up files have added theirs by now.
_WRAPPER = """\
case $2 in "source "*shell-snapshots*) set -- "$1" "true ${{2#source }}" ;; esac
exec env -i {variables} {shell} "$PWD" "$2\""""
_SHELL = ("bash", "--norc", "-c", 'cd "$0" && eval "$1"')
_RUNNER = 'exec bash --norc -c "$(cat)"'


def has_shell(sandbox: Sandbox, workspace: Workspace) -> bool:
    if not platforms.has_posix_shell():
        return False
    readable = (workspace.root, workspace.cycle_directory, *sandbox.opened)
    return sandbox.can_prove or not any(is_within(path, readable) for path in sandbox.hidden)


def names(sandbox: Sandbox, workspace: Workspace, has_hooks: bool) -> str:
    """Only a hook can mask what Read and Grep return."""
    tools = ["Read", "Grep", "Glob"] if has_hooks else ["Glob"]
    if has_shell(sandbox, workspace):
        tools.append("Bash")
    return ",".join(tools)


def masking_hook(workspace: Workspace) -> dict[str, object]:
    command = [*python_command("codex_review.reviewers.claude.output_hook"), str(write_settings(workspace))]
    return hook(command) | {"matcher": "Read|Grep"}


def hook(command: list[str]) -> dict[str, object]:
    """In this form it does not go through the shell's wrapper."""
    return {"hooks": [{"type": "command", "command": command[0], "args": command[1:]}]}


def permissions(sandbox: Sandbox, workspace: Workspace) -> dict[str, list[str]]:
    denied = []
    for path in (*sandbox.hidden, private_folder(workspace)):
        literal = re.sub(r"([][*?\\])", r"\\\1", platforms.rule_path(path))
        literal = re.sub(r"[\ud800-\udfff]+", "*", literal)
        denied += [f"Read({literal})", f"Read({literal}/**)"]
    allowed = []
    if sandbox.can_prove:
        for name in (SCRIPT_RUNNER, *_lab_commands(workspace)):
            if platforms.find_executable(name, None) is None:
                allowed += [f"Bash({name})", f"Bash({name} *)"]
    return {"allow": allowed, "deny": denied}


def wrapper_variables(sandbox: Sandbox, workspace: Workspace, environment: Mapping[str, str]) -> dict[str, str]:
    """Write the wrapper for a Claude Code that has this environment, and return the variable that names it."""
    if not has_shell(sandbox, workspace):
        return {}
    shell = list(_SHELL)
    if sandbox.can_prove:
        runner = write_script(support_folder(workspace) / "bin" / SCRIPT_RUNNER, _RUNNER)
        search_path = workspace.variables.get("PATH") or environment["PATH"]
        variables = workspace.variables | {"PATH": f"{runner.parent}{os.pathsep}{search_path}"}
        shell = sandbox.command(_SHELL, workspace.root, replace(workspace, variables=variables))
    shell.insert(0, str(install_filter(workspace, sandbox.hidden, sandbox.denied)))
    withheld = credential_names(environment)
    passed = [name for name in environment if name not in withheld and _is_plain_variable(name)]
    assignments = " ".join(f'{name}="${name}"' for name in passed)
    script = _WRAPPER.format(variables=assignments, shell=shlex.join(shell))
    wrapper = write_script(private_path(workspace, "wrapper"), script)
    # Claude Code splits the value at its last " -", which must not be one in the path.
    return {"CLAUDE_CODE_SHELL_PREFIX": f"{wrapper} -c"}


def _lab_commands(workspace: Workspace) -> list[str]:
    folders = map(Path, workspace.variables.get("PATH", "").split(os.pathsep))
    lab = [folder for folder in folders if folder.is_relative_to(workspace.scratch) and folder.is_dir()]
    return [path.name for folder in lab for path in folder.iterdir() if re.fullmatch(r"[\w-]+", path.name)]


def _is_plain_variable(name: str) -> bool:
    return name.isascii() and name.isidentifier() and not name.startswith(("ANTHROPIC_", "CLAUDE", "BASH_ENV"))
