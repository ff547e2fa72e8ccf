"""What is approved, and what a branch still lacks."""
