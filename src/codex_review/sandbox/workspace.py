"""Where a sandboxed command works, and what it can ask of its sandbox."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from codex_review.errors import ReviewError
from codex_review.model.sandbox import SandboxKind
from codex_review.sandbox.process import Process

# In the shared folder. It has the wrappers of Xcode's tools, on macOS.
XCODE_FOLDER = "xcode"


class Workspace(Struct):
    """Where a reviewer works, and who hears about it."""

    root: Path
    # The writable directory. It exists, and lies outside the repository.
    scratch: Path
    # The cycle's directory, which holds the texts and diffs that a prompt points to.
    cycle_directory: Path
    log: Path
    adopt: Callable[[int], None]
    activity: Callable[[str], None]
    # The session's base instructions.
    instructions: str = ""
    # Set for the reviewer's commands and for proofs.
    variables: dict[str, str] = {}
    mask: Callable[[str], str] = str
    sandbox: "Sandbox | None" = None
    # A directory that all of a command's workspaces share, and that none of their commands may read.
    private: Path | None = None
    known_secrets: Callable[[], frozenset[str]] = frozenset
    # The files of the change that are not shown. The sandbox knows only those that the working tree has.
    withheld: Callable[[], Sequence[Path]] = list
    # Where compilers keep their caches from round to round.
    builds: Path | None = None

    @property
    def writable(self) -> list[Path]:
        return [self.scratch, self.builds] if self.builds else [self.scratch]

    @property
    def shared_folder(self) -> Path:
        """Holds the scratch directory, and what the lab's copies are made from."""
        return self.private.parent if self.private else self.scratch

    @property
    def start_folder(self) -> Path:
        """Where Codex is started. It is empty, and the same in each round."""
        return self.shared_folder / "start"


class Sandbox(Protocol):
    """What a probe found. It holds for every workspace of the repository that was probed."""

    kind: SandboxKind
    # Why no command can run, if the kind is "unavailable".
    obstacle: str
    # The paths that no reviewer may read.
    hidden: Sequence[Path]
    # The user's deny rules, as globs from the root. They also name files that only git's history has.
    denied: Sequence[str]
    # What the user has opened to the reviewer beside the repository.
    opened: Sequence[Path]

    @property
    def can_prove(self) -> bool:
        """Whether a shell script can run here and write to the scratch directory."""

    @property
    def description(self) -> str:
        """A few words for the result."""

    @property
    def fault(self) -> ReviewError | None:
        """The obstacle, with its fix."""

    def hiding(self, paths: Sequence[Path]) -> "Sandbox":
        """The same, with these hidden too."""

    def command(self, argv: Sequence[str], cwd: Path, workspace: Workspace) -> list[str]:
        """The command line that runs `argv` in the sandbox."""

    def start(self, argv: Sequence[str], cwd: Path, workspace: Workspace, timeout: float) -> Process:
        """Run a command as the reviewer would, with no model."""
