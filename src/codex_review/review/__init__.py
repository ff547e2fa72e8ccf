"""A round, and the rules that turn a reviewer's answer into a verdict."""
