"""Warnings and checks: one table of them, and the tests that it names."""
