"""The work under review: its snapshot, and what is shown of it."""
