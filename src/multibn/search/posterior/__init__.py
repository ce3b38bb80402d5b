"""Sampling the graphs of related contexts from their posterior."""
