"""The stateful layer: the use cases, the database store and the job engine."""
