"""Counting, and the tests, scores and parameters that rest on it."""
