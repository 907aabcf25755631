"""Structured factorisation X ≈ U V Λ of series × time (Alquier and Marie 2019)."""
