"""OpenAI's Codex CLI: a reviewer, and the sandbox of every reviewer."""
