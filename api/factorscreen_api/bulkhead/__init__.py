"""A bulkhead: the API process answers small screenings, and helper processes answer the rest.

Threads would not do. Parsing or scoring in one holds the GIL, and its memory cannot be taken back.
"""
