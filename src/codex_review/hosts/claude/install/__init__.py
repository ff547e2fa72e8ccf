"""Putting the plugin into Claude Code, and checking the installation."""
