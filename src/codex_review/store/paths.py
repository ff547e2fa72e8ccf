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
SESSION = "current_session.txt"

_RESERVED = ("archive", "config.env")
_NAME_BYTES = 200


class Paths:
    """The places of one branch. With `once`, those of a review that stands apart from its cycle."""

    def __init__(self, location: Location, branch: str | None = None, once: bool = False) -> None:
        self.location = location
        self.branch = location.branch if branch is None else branch
        self.once = once
        self.ledger = location.common_dir / "codex-review" / "ledger.json"
        self.approved_objects = self.ledger.with_name(OBJECTS)
        self.checks = self.ledger.with_name("checks")
        self._slug = self.branch.replace("/", "-")
        shortened = folder_name(self._slug).encode()[:_NAME_BYTES].decode(errors="ignore")
        # Claude Code refuses to read a path with a digit after a tilde, which could be a Windows short name.
        self._unique = f"{shortened}~id{zlib.crc32(self.branch.encode()):08x}"
        self.roots = _roots(location)
        self.root = next(filter(self._holds_branch, self.roots[1:]), self.roots[0])
        configs = [root / "config.env" for root in self.roots]
        self.config = next(filter(os.path.lexists, configs), configs[0])
        self.archive = self.root / "archive"
        # No branch name starts with a dot, so these cannot be a branch's directory.
        self.stopped = self.root / ".stopped"
        self.run = self.root / ".run" / (self._unique + "~once" * once)
        self.staged = self.run / "staged"
        # Beside the ledger, because a round that was just sent to the background may have no directory yet.
        self.shown = self.ledger.with_name("shown") / self._unique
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

    def stop_marker(self, author_session: str) -> Path:
        return self.stopped / author_session.encode(errors="replace")[:100].hex()

    def archived(self, name: str) -> Path:
        """The directory of an archived cycle."""
        places = (root / self.archive.name / name for root in self.roots)
        return next(filter(os.path.isdir, places), self.archive / name)

    def _holds_branch(self, root: Path) -> bool:
        places = (root / self._slug, root / self._unique, root / ".run" / self._unique / "staged")
        return any(map(holds_state, places))


def _roots(location: Location) -> list[Path]:
    """The store, and a second one that a worktree of a --separate-git-dir clone began without knowing the first."""
    store, second = location.main_checkout / ".codex-review", location.common_dir / ".codex-review"
    if second != store and os.path.isdir(second):
        return [store, second]
    return [store]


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
