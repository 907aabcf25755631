"""The mathematics: arrays in, frozen dataclasses out. Imports only NumPy and SciPy."""
