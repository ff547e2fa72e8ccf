"""The one start-up file that the reviewer's shells read. The user's own may export credentials."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from codex_review import platforms
from codex_review.sandbox.environment import support_folder, write_support_file
from codex_review.sandbox.workspace import Workspace

# Names the filter, for the first shell of a reviewer's command only.
FILTER_VARIABLE = "CODEX_REVIEW_FILTER"

_FILTERED = f"""
if [ -n "${{{FILTER_VARIABLE}-}}" ]; then
    set -- "${FILTER_VARIABLE}" "${{BASH:-$ZSH_ARGZERO}}" -c "${{BASH_EXECUTION_STRING-$ZSH_EXECUTION_STRING}}"
    unset {FILTER_VARIABLE}
    exec "$@"
    exit 126
fi
"""
# Codex points these variables at its proxy after it has applied ours. The proxy refuses everything, also a request
# to a server that the command itself has started, and Codex then drops the command's output.
_NO_PROXY = r"""
if [ -n "${CODEX_NETWORK_PROXY_ACTIVE-}" ]; then
    unset CODEX_NETWORK_PROXY_ACTIVE $(env | sed -n 's/^\([A-Za-z_]*_[Pp][Rr][Oo][Xx][Yy]\)=.*/\1/p')
fi
"""
# `git diff` stops at a tracked file that it cannot read. A copy of the index tells it not to look.
_GIT = r"""
git() (
    case "${{1-}} $PWD/" in
    diff\ {root}/* | status\ {root}/* | --no-pager\ {root}/*)
        if copy=$(mktemp "$TMPDIR/index.XXXXXX" 2>/dev/null) &&
            cp -p "$(command git rev-parse --git-path index)" "$copy" 2>/dev/null; then
            export GIT_INDEX_FILE="$copy"
            trap 'rm -f "$copy"' EXIT
            command git --literal-pathspecs ls-files -z -- {hidden} 2>/dev/null |
                command git -c core.splitIndex=false update-index -z --assume-unchanged --stdin
        fi
    esac
    command git "$@"
)
"""


def startup_file(workspace: Workspace, hidden: Sequence[Path]) -> Path:
    script = _FILTERED + _NO_PROXY + platforms.shell_functions()
    if inside := [str(path) for path in hidden if path.is_relative_to(workspace.root)]:
        script += _GIT.format(root=shlex.quote(str(workspace.root)), hidden=shlex.join(inside))
    return write_support_file(support_folder(workspace) / ".zshenv", script.encode(errors="surrogateescape"))


def startup_variables(file: Path) -> dict[str, str]:
    # A bash that takes itself for the first shell of a remote login reads ~/.bashrc instead.
    return {"BASH_ENV": str(file), "ZDOTDIR": str(file.parent), "SHLVL": "3"}
