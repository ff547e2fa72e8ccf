"""Bringing `sh` under the output filter. Bash and zsh get there through the start-up file, and `sh` reads none."""

import shlex
from pathlib import Path

from codex_review import platforms
from codex_review.sandbox.environment import write_script
from codex_review.sandbox.shell import FILTER_VARIABLE
from codex_review.sandbox.workspace import Workspace

_SH = f"""\
set -- ${{{FILTER_VARIABLE}:+"${FILTER_VARIABLE}"}} /bin/sh "$@"
unset {FILTER_VARIABLE}
exec "$@\""""
# Codex takes /bin/sh by its path where that is the user's shell, and for any shell that it does not know.
# Bubblewrap's arguments end in `SHELL -c COMMAND`, so the third from the end is replaced.
_BWRAP = """\
[ $# -gt 3 ] && eval "shell=\\${{$(($# - 2))}}"
case ${{shell-}} in */sh)
    left=$#
    for word; do
        shift
        [ $left = 3 ] && word={sh}
        set -- "$@" "$word"
        left=$((left - 1))
    done
esac
exec {bwrap} "$@\""""


def install_shims(workspace: Workspace, codex: str) -> tuple[Path, Path]:
    """Returns a folder for the front of Codex's own PATH, and one for that of its commands, where it finds `bwrap`."""
    sh = write_script(workspace.shared_folder / "shell/sh", _SH)
    wrappers = workspace.shared_folder / "bubblewrap"
    if bwrap := _bubblewrap(workspace.root, codex):
        write_script(wrappers / "bwrap", _BWRAP.format(sh=shlex.quote(str(sh)), bwrap=shlex.quote(str(bwrap))))
    return sh.parent, wrappers


def _bubblewrap(root: Path, codex: str) -> Path | None:
    """The one that Codex would use: the system's, or else its own."""
    bundled = Path(codex).resolve().parent.parent / "codex-resources/bwrap"
    return platforms.find_executable("bwrap", root) or platforms.find_executable(str(bundled), None)
