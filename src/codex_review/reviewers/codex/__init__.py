"""OpenAI's Codex CLI as the reviewer."""
