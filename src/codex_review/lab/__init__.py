"""Writable copies of the base and the change, outside the repository, and the proofs that run in them."""
