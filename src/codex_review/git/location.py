"""Where the repository is and which branch it is on.

Hooks ask this in every project on the machine, so it reads git's own files instead of starting git.
"""

import os
from pathlib import Path

from codex_review.errors import ReviewError

# No branch name can hold a tilde.
DETACHED = "detached~"


class Location:
    def __init__(self, root: Path, git_dir: Path) -> None:
        self.root = root
        self.git_dir = git_dir
        self.common_dir = (git_dir / _read(git_dir / "commondir")).resolve()
        self.main_checkout = self._main_checkout()
        self.branch = self._branch()

    def _main_checkout(self) -> Path:
        if self.common_dir == self.git_dir:
            return self.root
        if (noted := _read(self._note)) and self._is_main_checkout(Path(noted)):
            return Path(noted)
        if self.common_dir.name == ".git":
            return self.common_dir.parent
        settings = _read(self.common_dir / "config")
        # A submodule names its checkout in its configuration. A bare repository has none.
        if "worktree =" in settings:
            named = self._ask_git("config", "--file", str(self.common_dir / "config"), "core.worktree")
            return (self.common_dir / named).resolve()
        if "bare = true" in settings:
            return self.common_dir
        # With --separate-git-dir, git keeps no record of it. Until there is a note, look where it usually is.
        nearby = (*self.root.parents, *_folders_in(self.root.parent), *_folders_in(self.common_dir.parent))
        return next(filter(self._is_main_checkout, nearby), self.common_dir)

    def note_main_checkout(self) -> None:
        """Let the worktrees of a --separate-git-dir clone find this checkout. Only a command that writes calls it."""
        if os.path.isdir(self.main_checkout / ".git") or self.main_checkout == self.common_dir:
            return
        if _read(self._note) != str(self.main_checkout):
            self._note.parent.mkdir(exist_ok=True)
            self._note.write_bytes(os.fsencode(self.main_checkout))

    @property
    def _note(self) -> Path:
        return self.common_dir / "codex-review" / "main-checkout"

    def _is_main_checkout(self, folder: Path) -> bool:
        try:
            return git_dir_of(folder) == self.common_dir
        except OSError:
            return False

    def _branch(self) -> str:
        head = _read(self.git_dir / "HEAD").removeprefix("ref: ")
        if head == "refs/heads/.invalid":  # The reftable format keeps HEAD elsewhere.
            head = self._ask_git("symbolic-ref", "--quiet", "HEAD")
        rebased = (_read(self.git_dir / name / "head-name") for name in ("rebase-merge", "rebase-apply"))
        for ref in (head, *rebased):
            if ref.startswith("refs/heads/"):
                return ref.removeprefix("refs/heads/")
        return DETACHED + ("HEAD" if self.common_dir == self.git_dir else f"in-{self.git_dir.name}")

    def _ask_git(self, *args: str) -> str:
        from codex_review.git.command import Git

        return Git(self.root).maybe(*args) or ""


def find(start: Path) -> Location | None:
    start = start.resolve()
    for root in (start, *start.parents):
        git_dir = git_dir_of(root)
        if git_dir:
            return Location(root, git_dir)
    return None


def here() -> Location:
    location = find(Path.cwd())
    if location is None:
        raise ReviewError(
            f"{Path.cwd()} is not inside a git working tree.",
            "Change to your project's directory, or run `git init` there first.",
        )
    return location


def checkouts(folder: Path) -> list[Path]:
    """The folder, the checkout that it lies in, and that repository's main checkout, each once."""
    location = find(folder)
    if location is None:
        return [folder]
    return list(dict.fromkeys([folder, location.root, location.main_checkout]))


def git_dir_of(root: Path) -> Path | None:
    marker = root / ".git"
    git_dir = root / _read(marker).removeprefix("gitdir: ") if os.path.isfile(marker) else marker
    return git_dir.resolve() if os.path.isfile(git_dir / "HEAD") else None


def _folders_in(parent: Path) -> list[Path]:
    try:
        return sorted(parent.iterdir())
    except OSError:
        return []


def _read(path: Path) -> str:
    try:
        return path.read_bytes().decode(errors="backslashreplace").strip()
    except (FileNotFoundError, NotADirectoryError):
        return ""
