"""Simulated worlds that break the default model, and how each method fares in them."""
