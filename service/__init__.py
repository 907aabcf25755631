"""The use cases, and the series, mathematics, store and jobs beneath them."""
