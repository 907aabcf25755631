"""What the heads and cells of a table mean: roles, numbers, dates and times."""
