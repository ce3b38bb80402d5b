"""The `Graph` type, and algorithms on its Boolean matrix.

In such a matrix, `[a, b]` alone is a → b, and together with `[b, a]` it is the undirected a – b.
"""
