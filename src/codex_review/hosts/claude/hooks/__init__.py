"""Claude Code's events in, decisions out."""
