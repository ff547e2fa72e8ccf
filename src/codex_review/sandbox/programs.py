"""Finding a reviewer's program."""

from pathlib import Path

from codex_review import platforms
from codex_review.config import Config
from codex_review.errors import ReviewError
from codex_review.git import location


def find_program(name: str, label: str, fix: str) -> str:
    here = location.find(Path.cwd())
    path = platforms.find_executable(name, here.root if here else None)
    if path is None:
        raise ReviewError(
            f"{label} is not installed: {name!r} was not found outside the repository, or cannot be run.", fix
        )
    path = platforms.behind_launcher(path)
    if platforms.is_batch_file(path):
        raise ReviewError(f"{path} is a batch file, which would run parts of its arguments as commands.", fix)
    return str(path)


def find_claude(config: Config) -> str:
    return find_program(config.claude_bin, "Claude Code", "Install it, or set CLAUDE_BIN to its executable.")
