"""Stored models: their versions and their personal baselines."""
