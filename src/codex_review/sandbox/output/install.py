"""Writing the filter's launcher, and what the filter must know."""

import json
import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from codex_review.git.command import git_program
from codex_review.sandbox.environment import python_command, support_folder, write_script, write_support_file
from codex_review.sandbox.output import history
from codex_review.sandbox.output.digests import digests_of
from codex_review.sandbox.workspace import Workspace


def write_settings(workspace: Workspace, hidden: Sequence[Path], denied: Sequence[str]) -> Path:
    """`denied` are the user's deny rules, as globs from the root."""
    root, folder = workspace.root, support_folder(workspace)
    inside = [path.relative_to(root).as_posix() for path in hidden if path.is_relative_to(root)]
    settings = {
        "root": str(root),
        "start": str(workspace.start_folder),
        "git": git_program(root),
        "attributes": str(write_support_file(folder / "attributes", os.fsencode(history.attributes(inside, denied)))),
        "digests": digests_of(workspace.known_secrets()),
    }
    return write_support_file(folder / "filter.json", json.dumps(settings))


def install_filter(workspace: Workspace, hidden: Sequence[Path], denied: Sequence[str]) -> Path:
    """Returns a program that runs its arguments as a command, and masks what that prints."""
    command = [*python_command("codex_review.sandbox.output"), str(write_settings(workspace, hidden, denied))]
    return write_script(support_folder(workspace) / "filter", f'exec {shlex.join(command)} "$@"')
