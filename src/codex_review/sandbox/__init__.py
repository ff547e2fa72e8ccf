"""The sandbox of reviewers and proofs: its probe, and what it hides. Codex's binary provides it, whoever reviews."""
