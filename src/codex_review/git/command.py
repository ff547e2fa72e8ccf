"""Running git so that the user's settings and inherited variables change nothing."""

import os
import shlex
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO

from codex_review import platforms
from codex_review.errors import ReviewError

TIMEOUT_SECONDS = 600

_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.bigFileThreshold=1m",
    "core.checkStat=default",
    "core.fsmonitor=false",
    "core.ignoreStat=false",
    "core.quotePath=false",
    "core.safecrlf=false",
    "core.splitIndex=false",
    "core.trustctime=true",
    "color.ui=never",
    "diff.suppressBlankEmpty=false",
    "index.sparse=false",
    "log.showSignature=false",
)


# These only say where git and the user's configuration are. Their ignore rules live there.
_KEPT = ("GIT_EXEC_PATH", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")


def environment_without_git() -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if not name.startswith("GIT_") or name in _KEPT}
    return kept | safe_directories()


def safe_directories() -> dict[str, str]:
    """Of the settings in the environment, those without which git refuses a checkout that another user owns."""
    settings = []
    count = os.environ.get("GIT_CONFIG_COUNT", "")
    for number in range(min(int(count), len(os.environ)) if count.isdecimal() else 0):
        key = os.environ.get(f"GIT_CONFIG_KEY_{number}", "")
        settings.append((key, os.environ.get(f"GIT_CONFIG_VALUE_{number}", "")))
    # `git -c` passes its settings on to hooks and aliases in this one.
    with suppress(ValueError):
        for word in shlex.split(os.environ.get("GIT_CONFIG_PARAMETERS", "")):
            key, _, value = word.partition("=")
            settings.append((key, value))
    folders = [value for key, value in settings if key.lower() == "safe.directory"]
    variables = {}
    for number, folder in enumerate(folders):
        variables["GIT_CONFIG_COUNT"] = str(number + 1)
        variables[f"GIT_CONFIG_KEY_{number}"] = "safe.directory"
        variables[f"GIT_CONFIG_VALUE_{number}"] = folder
    return variables


def git_program(root: Path) -> str:
    return _find_git(root, os.environ.get("PATH"))


@cache
def _find_git(root: Path, search_path: str | None) -> str:
    path = platforms.find_executable("git", root)
    if path is None:
        raise ReviewError("git was not found on PATH.", "Install git, then run this again.")
    return str(path)


class Git:
    def __init__(self, root: Path, **variables: str) -> None:
        self.root = root
        self._variables = variables

    def using(self, **variables: str) -> "Git":
        return Git(self.root, **self._variables | variables)

    def run(self, *args: str, stdin: bytes = b"", into: IO[bytes] | None = None) -> bytes:
        done = self._start(args, stdin, into)
        if done.returncode:
            raise self._failure(done)
        return done.stdout

    def text(self, *args: str, stdin: bytes = b"") -> str:
        return os.fsdecode(self.run(*args, stdin=stdin)).strip()

    def fields(self, *args: str, stdin: bytes = b"") -> list[str]:
        """The output of a command that was given `-z`."""
        return os.fsdecode(self.run(*args, stdin=stdin)).split("\0")[:-1]

    def maybe(self, *args: str) -> str | None:
        """The output, or None where git answers no."""
        done = self._start(args, b"", None)
        if b"safe.directory" in done.stderr:  # That is no answer: git has refused to look.
            raise self._failure(done)
        if done.returncode:
            return None
        return done.stdout.decode(errors="replace").rstrip()

    def search(self, *args: str) -> bytes | None:
        """The output of a command that exits 1 if it finds nothing. None where it could not look everywhere."""
        done = self._start(args, b"", None)
        return None if done.returncode > 1 or done.stderr else done.stdout

    def commit(self, name: str) -> str | None:
        return self.maybe("rev-parse", "--quiet", "--verify", "--end-of-options", f"{name}^{{commit}}")

    def named_commit(self, name: str) -> str:
        """The commit that the user named."""
        commit = self.commit(name)
        if commit is None or not commit.isalnum():
            raise ReviewError(f"git knows no commit named {name!r}.", "Give a branch, a tag or an id from `git log`.")
        return commit

    def tree(self, commit: str | None) -> str:
        """A commit's tree. Before the first commit, that is the empty tree."""
        if commit:
            return self.text("rev-parse", f"{commit}^{{tree}}")
        return self.text("hash-object", "-t", "tree", "--stdin")

    def is_ancestor(self, older: str, newer: str) -> bool:
        return older == newer or self.maybe("merge-base", "--is-ancestor", older, newer) is not None

    def precedes(self, older: str, newer: str | None) -> bool:
        """An empty name stands for the time before the first commit."""
        if not newer or older == newer:
            return False
        return not older or self.is_ancestor(older, newer)

    def _failure(self, done: subprocess.CompletedProcess[bytes]) -> ReviewError:
        said = done.stderr.decode(errors="replace").strip()[-1000:]
        return ReviewError(
            f"git failed in {self.root}: {said}", "Fix what git reports, then run the same command again."
        )

    def _start(self, args: tuple[str, ...], stdin: bytes, into: IO[bytes] | None) -> subprocess.CompletedProcess[bytes]:
        fixed = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_REPLACE_OBJECTS": "1", "GIT_TERMINAL_PROMPT": "0"}
        try:
            return subprocess.run(
                [git_program(self.root), *(part for setting in _SETTINGS for part in ("-c", setting)), *args],
                cwd=self.root,
                env=environment_without_git() | fixed | self._variables,
                input=stdin,
                stdout=into or subprocess.PIPE,
                stderr=subprocess.PIPE,
                timeout=TIMEOUT_SECONDS,
                # Ctrl-C is ours to handle: it must not break the recording of an answer that has arrived.
                start_new_session=True,
            )
        except subprocess.TimeoutExpired:
            raise ReviewError(
                f"git gave no answer in {TIMEOUT_SECONDS} seconds.", "See whether `git status` works here."
            ) from None


def nul_separated(lines: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(line) + b"\0" for line in lines)
