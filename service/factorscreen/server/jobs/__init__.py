"""The job engine. It knows a job by kind and id, and is handed the handlers."""
