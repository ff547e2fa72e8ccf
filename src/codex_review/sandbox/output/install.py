"""Writing the filter's launcher, what the filter must know, and the `git` that goes with it."""

import json
import os
import re
import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path

from codex_review.folders import entries
from codex_review.git import location
from codex_review.git.command import git_program
from codex_review.sandbox.environment import python_command, support_folder, write_script, write_support_file
from codex_review.sandbox.output import git
from codex_review.sandbox.output.digests import digests_of
from codex_review.sandbox.workspace import XCODE_FOLDER, Workspace
from codex_review.secrets.files import SECRET_NAME_GLOBS
from codex_review.store.files import content_of

_GIT = """\
for word; do
    case $word in {printing}) exec {guarded} "$@" ;; esac
done
exec {git} "$@\""""


def write_settings(workspace: Workspace) -> Path:
    settings = {
        "root": str(workspace.root),
        "start": str(workspace.start_folder),
        "programs": str(support_folder(workspace) / "bin"),
        "digests": digests_of(workspace.known_secrets()),
    }
    return write_support_file(support_folder(workspace) / "filter.json", json.dumps(settings))


def install_filter(workspace: Workspace, hidden: Sequence[Path], denied: Sequence[str]) -> Path:
    """Returns a program that runs its arguments as a command, and masks what that prints.

    `denied` are the user's deny rules, as globs from the root.
    """
    if here := location.find(workspace.root):
        inside = [path for path in (*hidden, *workspace.withheld()) if path.is_relative_to(here.root)]
        _install_git(workspace, here.common_dir, _attributes([path.relative_to(here.root) for path in inside], denied))
    command = [*python_command("codex_review.sandbox.output"), str(write_settings(workspace))]
    return write_script(support_folder(workspace) / "filter", f'exec {shlex.join(command)} "$@"')


def _attributes(paths: Iterable[Path], globs: Iterable[str]) -> bytes:
    """A file of secrets that was deleted long ago is known only by its name."""
    patterns = list(SECRET_NAME_GLOBS)
    for glob in (*(re.sub(r"[][*?\\]", r"\\\g<0>", path.as_posix()) for path in paths), *globs):
        quoted = glob.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
        patterns += [f'"/{quoted}"', f'"/{quoted}/**"']
    return os.fsencode("".join(f"\n{pattern} -diff {git.MARK}" for pattern in patterns))


def _install_git(workspace: Workspace, common_dir: Path, attributes: bytes) -> None:
    """Only `info/attributes` outranks the project's own, and the user's repository is not ours to write to."""
    shadow = support_folder(workspace) / "git"
    write_support_file(shadow / "info/attributes", content_of(common_dir / "info/attributes") + attributes)
    for folder in ("", "info"):
        for entry in entries(common_dir / folder):
            if not os.path.lexists(shadow / folder / entry.name):
                (shadow / folder / entry.name).symlink_to(entry.path)
    wrapper = workspace.shared_folder / XCODE_FOLDER / "git"
    real = str(wrapper) if wrapper.exists() else git_program(workspace.root)
    guarded = shlex.join([*python_command(git.__name__), real, str(common_dir), str(shadow)])
    script = _GIT.format(printing="|".join(git.PRINTING), guarded=guarded, git=shlex.quote(real))
    write_script(support_folder(workspace) / "bin/git", script)
