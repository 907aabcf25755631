"""What surrounds the extraction of factors: their count, rotation, scores and diagnostics."""
