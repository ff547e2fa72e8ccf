"""Cross-agent review: Claude Code implements, Codex reviews the plan and the code."""

__version__ = "0.5.0"
