"""Factor loadings from a correlation matrix, by three extractions."""

from factorscreen.methods.extraction.factors import (
    Extraction,
    Factors,
    check_factors,
    extract,
    most_factors,
)

__all__ = ["Extraction", "Factors", "check_factors", "extract", "most_factors"]
