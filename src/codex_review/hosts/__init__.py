"""The programs that call this one, and installing it into them."""
