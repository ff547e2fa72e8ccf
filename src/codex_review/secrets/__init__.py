"""What a secret is, and keeping it from the reviewer and from everything that is stored or printed."""
