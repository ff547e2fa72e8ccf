"""Masking what the reviewer's commands print, before its program sees it."""
