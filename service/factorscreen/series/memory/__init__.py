"""Arrays, pandas and Polars tables, and the keywords that describe them."""
