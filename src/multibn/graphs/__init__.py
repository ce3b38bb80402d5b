"""Graphs as boolean matrices: `graph[a, b]` alone is a → b, and with `graph[b, a]` it is a – b."""
