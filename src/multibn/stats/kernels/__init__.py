"""Compiled counting, tests and scores. Importing any of these modules imports Numba."""
