from tests.conftest import client, cohort_id, database_url, model, model_file, rng, server

__all__ = ["client", "cohort_id", "database_url", "model", "model_file", "rng", "server"]
