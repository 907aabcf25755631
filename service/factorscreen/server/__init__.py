"""All that has state: the use cases, with the store and the jobs beneath them."""
