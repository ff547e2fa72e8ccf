"""Judging the review prompts by what they find in planted cases: `make eval`."""
