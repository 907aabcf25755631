"""Orbit analysis: which variable leads, and the principal components behind the variables."""
