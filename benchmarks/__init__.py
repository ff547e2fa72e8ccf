"""What a cycle costs, and how quick the commands are: `make bench`."""
