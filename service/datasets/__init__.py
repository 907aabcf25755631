"""Datasets: series sent as JSON or as a file, stored whole, and read back by pages."""
