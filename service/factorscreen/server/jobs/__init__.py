"""The job engine. It knows only a job's kind and id; the handlers are injected."""
