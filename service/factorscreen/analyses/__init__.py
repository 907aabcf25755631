"""Analyses of a dataset, one module a kind."""
