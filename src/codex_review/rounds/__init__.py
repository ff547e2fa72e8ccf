"""A round: prepare, run, apply."""
