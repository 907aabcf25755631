"""From a table to series, in each layout: wide, long or transposed."""
