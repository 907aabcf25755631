"""Factor analysis apart from extraction: the factor count, rotation, scores and diagnostics."""
