"""What the reviewer is told, and the shape of its answer."""
