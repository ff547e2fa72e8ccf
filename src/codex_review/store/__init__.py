"""The `.codex-review/` directory."""
