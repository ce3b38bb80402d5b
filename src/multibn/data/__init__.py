"""Coded tables: the data model, and reading it from the files that people have."""
