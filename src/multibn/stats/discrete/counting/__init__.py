"""Counting the cells of contingency tables, for both scores and tests."""
