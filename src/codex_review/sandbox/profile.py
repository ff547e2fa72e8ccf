"""One choice of sandbox, as Codex's settings and as a way to run a command with no model."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from codex_review import globs, platforms
from codex_review.errors import ReviewError
from codex_review.git.command import safe_directories
from codex_review.model import commands
from codex_review.model.sandbox import DESCRIPTIONS, HIDES_NOTHING, SandboxKind
from codex_review.sandbox import installation, shell
from codex_review.sandbox.environment import command_variables, private_folder, support_folder
from codex_review.sandbox.process import Process
from codex_review.sandbox.settings.codex import UserSettings
from codex_review.sandbox.workspace import Workspace
from codex_review.secrets.environment import credential_names
from codex_review.secrets.places import outermost
from codex_review.text import as_sentence, one_line

BUILT_IN = ":read-only"

_ALLOW_NAMESPACES = (
    "It needs user namespaces, which the user can allow. On Ubuntu 24.04: "
    "`sudo apt install bubblewrap apparmor-profiles && "
    "sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && "
    "sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict`. "
    "On a CI runner: `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`. "
    "Elsewhere, install bubblewrap and set user.max_user_namespaces above 0."
)


class CodexSandbox(Struct):
    kind: SandboxKind
    program: str
    user: UserSettings
    # Codex merges profiles of one name, so ours has a name that no configuration file can know.
    profile: str = BUILT_IN
    hidden: Sequence[Path] = ()
    # If any are named, nothing else is.
    readable: Sequence[Path] = ()
    opened: Sequence[Path] = ()
    denied: Sequence[str] = ()
    obstacle: str = ""
    # What a command could do that it must not, if that is the obstacle.
    leak: str = ""

    @property
    def can_prove(self) -> bool:
        return self.kind in ("loopback", "offline", "none") and platforms.has_posix_shell()

    @property
    def description(self) -> str:
        if self.kind == "read-only" and self.profile == BUILT_IN:
            return HIDES_NOTHING
        return DESCRIPTIONS[self.kind]

    @property
    def fault(self) -> ReviewError | None:
        if self.leak:
            return not_confined(self.leak)
        if self.kind == "unavailable":
            return _no_sandbox(self.obstacle)
        return None

    def hiding(self, paths: Sequence[Path]) -> "CodexSandbox":
        return replace(self, hidden=outermost([*self.hidden, *paths]))

    def options(self, workspace: Workspace) -> list[str]:
        """What confines the commands of any Codex that is started with it."""
        settings = {"shell_environment_policy": self._environment_policy(workspace)}
        if self.kind == "none":
            return installation.as_options(settings)
        return installation.as_options(settings | self._permissions(workspace))

    def command(self, argv: Sequence[str], cwd: Path, workspace: Workspace) -> list[str]:
        if self.fault:
            raise self.fault
        if self.kind == "none":
            return self._unconfined(argv, workspace)
        if self.kind == "loopback":
            argv = ["/bin/sh", "-c", '. "$BASH_ENV"; exec "$@"', "sh", *argv]
        return self.bare_command(argv, cwd, workspace)

    def bare_command(self, argv: Sequence[str], cwd: Path, workspace: Workspace) -> list[str]:
        """The same with no start-up file, so that the probe sees the proxy."""
        options = installation.as_options(installation.distrust(workspace.root, cwd)) + self.options(workspace)
        # Without this, the command would ignore an administrator's rules, which the reviewer obeys.
        options += ["--include-managed-config", "-P", self.profile, "-C", str(cwd)]
        return [self.program, "sandbox", *options, "--", *argv]

    def start(self, argv: Sequence[str], cwd: Path, workspace: Workspace, timeout: float) -> Process:
        return installation.start(self.command(argv, cwd, workspace), workspace, timeout, cwd)

    def _permissions(self, workspace: Workspace) -> dict[str, object]:
        settings: dict[str, object] = {
            "approval_policy": "never",
            # Where an administrator forbids "never", nobody must be there to grant a request.
            "approvals_reviewer": "user",
            "default_permissions": self.profile,
            "features.network_proxy": self.kind == "loopback",
            **platforms.sandbox_settings(self.user.windows_sandbox),
        }
        if self.profile == BUILT_IN:
            return settings
        private_folder(workspace).mkdir(parents=True, exist_ok=True)
        access = dict.fromkeys(self.readable, "read") | dict.fromkeys([*self.hidden, private_folder(workspace)], "deny")
        if self.kind != "read-only":
            access |= dict.fromkeys(workspace.writable, "write")
            access[support_folder(workspace)] = "read"
        profile: dict[str, object] = {"extends": BUILT_IN, "filesystem": _entries(access)}
        if self.readable:
            profile = {"filesystem": {":minimal": "read"} | _entries(access)}
        if self.kind == "loopback":
            profile["network"] = {"enabled": True, "domains": {}}
        return settings | {f"permissions.{self.profile}": profile}

    def _environment_policy(self, workspace: Workspace) -> object:
        theirs = self.user.set_variables
        # The user's table is merged with ours, so a credential in it can only be emptied.
        emptied = dict.fromkeys(credential_names(dict(os.environ) | theirs) & theirs.keys(), "")
        return {
            "inherit": "all",
            "ignore_default_excludes": True,
            "experimental_use_profile": False,
            "include_only": [],
            "exclude": self._excluded(),
            "set": emptied | self._variables(workspace),
        }

    def _excluded(self) -> list[str]:
        prefixes = [f"{prefix}*" for prefix in installation.NOT_INHERITED]
        return sorted({*credential_names(os.environ), *self.user.excluded_variables(), *prefixes})

    def _variables(self, workspace: Workspace) -> dict[str, str]:
        startup = shell.startup_file(workspace, self.hidden)
        return safe_directories() | shell.startup_variables(startup) | command_variables(workspace)

    def _unconfined(self, argv: Sequence[str], workspace: Workspace) -> list[str]:
        command = ["env"]
        is_excluded = globs.matcher(self._excluded(), ignore_case=True)
        for name in filter(is_excluded, os.environ):
            command += ["-u", name]
        return [*command, *(f"{name}={value}" for name, value in self._variables(workspace).items()), *argv]


def _entries(access: Mapping[Path, str]) -> dict[str, object]:
    entries: dict[str, object] = {}
    for path, allowed in access.items():
        # Codex stops at an argument that is not Unicode. Given a glob for it, it at least runs no command.
        name = re.sub(r"[\ud800-\udfff]+", "*", str(path))
        if re.search(r"[\t\n\r]", name):
            # Codex ignores a path with one of these in it. A glob works, but only to deny.
            glob = re.sub(r"[][{}\\\t\n\r]", "?", name) + ("/**" if path.is_dir() else "")
            if allowed == "deny":
                entries[glob] = allowed
        elif name == str(path):
            # In this form, a name such as `app/[id]` is not taken for a glob.
            entries[name] = {".": allowed}
        else:
            entries[name] = allowed
    return entries


def _no_sandbox(said: str) -> ReviewError:
    recipe = "It needs a working Codex."
    if "Bad file descriptor" in said:
        recipe = f"An older Codex cannot hide two files with the system's bubblewrap. {installation.INSTALL}"
    elif re.search("bwrap|bubblewrap|namespace", said):
        recipe = _ALLOW_NAMESPACES
    return ReviewError(
        f"Codex's sandbox cannot start here: {as_sentence(one_line(said))}",
        f"{recipe} `{commands.DOCTOR}` checks it. "
        "In a container that is a sandbox itself, the user can set CODEX_YOLO=true in the environment.",
    )


def not_confined(ability: str) -> ReviewError:
    return ReviewError(
        f"Codex's sandbox does not hold here: the reviewer would {ability}.",
        'Ask the administrator to add `":read-only" = true` to `allowed_permission_profiles` in Codex\'s '
        f"requirements.toml, or add `--reviewer claude` to the command. `{commands.DOCTOR}` checks it.",
    )
