"""The six analyses. Each has options, findings (its result), a function and a row in `kinds`."""
