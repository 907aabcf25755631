"""Stored models: their versions, baselines, and the jobs that fit and evaluate them."""
