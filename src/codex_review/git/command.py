"""Running git so that the user's settings and inherited variables change nothing."""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import IO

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
    return {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k in _KEPT}


class Git:
    def __init__(self, root: Path, **variables: str) -> None:
        self.root = root
        self._variables = variables

    def using(self, **variables: str) -> "Git":
        return Git(self.root, **self._variables | variables)

    def run(self, *args: str, stdin: bytes = b"", into: IO[bytes] | None = None) -> bytes:
        done = self._start(args, stdin, into)
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip()[-1000:]
            raise ReviewError(
                f"git failed in {self.root}: {said}", "Fix what git reports, then run the same command again."
            )
        return done.stdout

    def text(self, *args: str, stdin: bytes = b"") -> str:
        return os.fsdecode(self.run(*args, stdin=stdin)).strip()

    def fields(self, *args: str, stdin: bytes = b"") -> list[str]:
        """The output of a command that was given `-z`."""
        return os.fsdecode(self.run(*args, stdin=stdin)).split("\0")[:-1]

    def maybe(self, *args: str) -> str | None:
        """The output, or None where git answers no."""
        done = self._start(args, b"", None)
        return None if done.returncode else done.stdout.decode(errors="replace").rstrip()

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

    def _start(self, args: tuple[str, ...], stdin: bytes, into: IO[bytes] | None) -> subprocess.CompletedProcess[bytes]:
        fixed = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_REPLACE_OBJECTS": "1", "GIT_TERMINAL_PROMPT": "0"}
        try:
            return subprocess.run(
                ["git", *(part for setting in _SETTINGS for part in ("-c", setting)), *args],
                cwd=self.root,
                env=environment_without_git() | fixed | self._variables,
                input=stdin,
                stdout=into or subprocess.PIPE,
                stderr=subprocess.PIPE,
                timeout=TIMEOUT_SECONDS,
                # Ctrl-C is ours to handle: it must not break the recording of an answer that has arrived.
                start_new_session=True,
            )
        except FileNotFoundError:
            raise ReviewError("git was not found on PATH.", "Install git, then run this again.") from None
        except subprocess.TimeoutExpired:
            raise ReviewError(
                f"git gave no answer in {TIMEOUT_SECONDS} seconds.", "See whether `git status` works here."
            ) from None


def nul_separated(lines: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(line) + b"\0" for line in lines)
