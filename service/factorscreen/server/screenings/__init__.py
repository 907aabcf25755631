"""Screening: judge curves, record each answer, and read the records."""
