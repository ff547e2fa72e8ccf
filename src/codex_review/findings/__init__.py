"""Findings: their ids, where their code is, how they open and close, and what they block."""
