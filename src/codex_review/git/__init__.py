"""Where the repository is, what changed in it, and the diff."""
