"""Where things are under `.codex-review/`. Idle hooks import this, so it imports little."""

import os
import zlib
from pathlib import Path

from codex_review.git.location import Location
from codex_review.platforms import folder_name

RECORD = "cycle.json"
OWNER = "branch.txt"
TASK = "codex-init.request.md"
OBJECTS = "objects"

_RESERVED = ("archive", "config.env")
_NAME_BYTES = 200


class Paths:
    """The places of one branch. With `once`, those of a review that stands apart from its cycle."""

    def __init__(self, location: Location, branch: str | None = None, once: bool = False) -> None:
        self.location = location
        self.branch = location.branch if branch is None else branch
        self.once = once
        self.root = location.main_checkout / ".codex-review"
        self.config = self.root / "config.env"
        self.archive = self.root / "archive"
        self.ledger = location.common_dir / "codex-review" / "ledger.json"
        self.approved_objects = self.ledger.with_name(OBJECTS)
        # No branch name starts with a dot, so these cannot be a branch's directory.
        self.stopped = self.root / ".stopped"
        self._slug = self.branch.replace("/", "-")
        shortened = folder_name(self._slug).encode()[:_NAME_BYTES].decode(errors="ignore")
        # Claude Code refuses to read a path with a digit after a tilde, which could be a Windows short name.
        self._unique = f"{shortened}~id{zlib.crc32(self.branch.encode()):08x}"
        self.run = self.root / ".run" / (self._unique + "~once" * once)
        self.staged = self.run / "staged"
        self.passes = self.run / "passes"

    @property
    def home(self) -> Path:
        """The branch's directory: its plain name, unless that is reserved or another branch has it."""
        if self.once:
            return self.run / "review"
        plain, unique = self.root / self._slug, self.root / self._unique
        unusable = self._slug.lower() in _RESERVED or len(self._slug.encode()) > _NAME_BYTES
        if unusable or folder_name(self._slug) != self._slug or os.path.lexists(unique):
            return unique
        claimed = owners(plain)
        return unique if claimed and self.branch not in claimed else plain

    @property
    def directory(self) -> Path:
        """Where the record is now. `init` swaps directories with two renames, and may die between them."""
        home = self.home
        return self.staged if not os.path.lexists(home) and os.path.isfile(self.staged / RECORD) else home

    def has_state(self) -> bool:
        return holds_state(self.directory)

    def stop_marker(self, claude_session: str) -> Path:
        return self.stopped / claude_session.encode(errors="replace")[:100].hex()


def holds_state(directory: Path) -> bool:
    return os.path.isfile(directory / RECORD) or os.path.isfile(directory / "state.json")


def owners(directory: Path) -> list[str]:
    """The branch that a directory belongs to. During `move` there are two."""
    marked = _lines(directory / OWNER)
    # The shell plugin leaves no mark. Its status page settles it only where the name has a slash.
    return marked or [
        line[10:] for line in _lines(directory / "STATUS.md") if line[:10] == "- Branch: " and "/" in line
    ]


def _lines(path: Path) -> list[str]:
    try:
        return [line.decode(errors="replace") for line in path.read_bytes().splitlines()]
    except (FileNotFoundError, NotADirectoryError):
        return []
