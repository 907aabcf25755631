"""Class models: fitting, versions, baselines, evaluation, and export."""
