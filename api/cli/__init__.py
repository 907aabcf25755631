"""The `factorscreen` command."""
