"""Keeping a hidden file out of what git prints. The sandbox hides the file, but not its versions in git's history."""

import os
import re
import subprocess
from collections.abc import Iterable

from codex_review.secrets.files import SECRET_NAME_GLOBS, TEMPLATE_GLOBS

_MARK = "hidden-from-the-reviewer"
# Git shows no line of a binary file in a diff or a search. These commands print one all the same.
_PRINTS_A_FILE = re.compile(r"\bgit\b[^\n;|&]*?\s(show|cat-file|blame|annotate)\s([^\n;|&<>]*)")
_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|[^\s"'()`])+""")


def attributes(paths: Iterable[str], globs: Iterable[str]) -> str:
    """Git attributes that make the hidden files binary. A deleted file of secrets is known by its name."""
    lines = [f"{glob} -diff {_MARK}=by-name" for glob in SECRET_NAME_GLOBS]
    lines += [f"{glob} !diff !{_MARK}" for glob in TEMPLATE_GLOBS]
    for pattern in (*(re.sub(r"[][*?\\]", r"\\\g<0>", path) for path in paths), *globs):
        quoted = pattern.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
        lines += [f'"/{quoted}{inside}" -diff {_MARK}' for inside in ("", "/**")]
    return "\n".join(lines) + "\n"


def use_attributes(file: str) -> None:
    """For every git that this process starts."""
    setting = f"core.attributesFile={file}".replace("'", "'\\''")
    os.environ["GIT_CONFIG_PARAMETERS"] = f"{os.environ.get('GIT_CONFIG_PARAMETERS', '')} '{setting}'".lstrip()


def refused_file(script: str, root: str, git: str) -> str | None:
    """The hidden file that this shell text would print whole, if any."""
    paths = set()
    for command, arguments in _PRINTS_A_FILE.findall(script):
        for word in _WORD.findall(arguments):
            _, colon, path = re.sub(r"""["']""", "", word).rpartition(":")
            if colon or command in ("blame", "annotate"):
                paths.update([os.path.normpath(path), os.path.relpath(path or ".", root)])
    asked = "\0".join(path for path in paths if not path.startswith(("..", "/")))
    if not asked:
        return None
    done = subprocess.run(
        [git, "check-attr", "-z", "--stdin", _MARK], input=os.fsencode(asked), cwd=root, capture_output=True
    )
    fields = os.fsdecode(done.stdout).split("\0")
    for path, mark in zip(fields[::3], fields[2::3], strict=False):
        if mark == "set" or (mark == "by-name" and not os.path.lexists(os.path.join(root, path))):
            return path
    return None
