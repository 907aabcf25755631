"""Series as people send them: their types, file readers and preparation."""
