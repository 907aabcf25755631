"""Benchmarks through a real server, with one API process."""
