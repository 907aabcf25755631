"""Class models of recordings: fitting, screening, baselines, evaluation and the model file."""
