"""Judging methods on rows or experiments that they never saw, beside the trivial baselines."""
