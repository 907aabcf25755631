"""Bytes of each format, opened into a table or an array."""
