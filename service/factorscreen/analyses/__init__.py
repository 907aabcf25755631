"""The six analyses. Each has options, findings, a library function and a row in `kinds`."""
