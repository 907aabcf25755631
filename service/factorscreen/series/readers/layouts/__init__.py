"""From a table to series, whichever way it lies."""
