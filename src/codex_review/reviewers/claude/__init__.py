"""Claude Code as a reviewer."""
