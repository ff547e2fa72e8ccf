"""Claude Code as the author: its hooks, and the plugin's installation."""

# Claude Code gives each command that it runs its session's id.
SESSION_VARIABLE = "CLAUDE_CODE_SESSION_ID"
# Our SessionStart hook has it give them this too, which shows that hooks run.
HOOKS_VARIABLE = "CODEX_REVIEW_HOOKS"
