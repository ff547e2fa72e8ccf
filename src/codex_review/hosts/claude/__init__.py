"""Claude Code as the author: its hooks, and the plugin's installation."""
