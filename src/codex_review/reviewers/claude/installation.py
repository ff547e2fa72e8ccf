"""Finding the installed Claude Code."""

from codex_review.config import Config
from codex_review.sandbox.programs import find_program


def find_claude(config: Config) -> str:
    return find_program(config.claude_bin, "Claude Code", "Install it, or set CLAUDE_BIN to its executable.")
