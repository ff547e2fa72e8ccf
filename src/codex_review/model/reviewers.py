"""The table of reviewer programs. Idle hooks import this, so it imports nothing."""

# Each name is also a package in `reviewers/`.
LABELS = {"codex": "Codex", "claude": "Claude Code"}
NAMES = tuple(LABELS)
DEFAULT = "codex"
# The one whose session CODEX_SESSION_ID and the `session_id` of state.json name.
ATTACHABLE = "codex"
