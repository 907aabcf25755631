"""A table, and what its cells and heads mean: numbers, dates, times and names."""
