"""Views of the stored record."""
