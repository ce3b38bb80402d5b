"""The method `screen`: a graph from how experiments move the means.

Within one condition, cells covary mostly through cell state and depth, and readings are noisy. Both
average out of a mean. In every experiment but its own, a gene's mean shift is the sum of its
parents' shifts times their slopes. That is a regression over experiments, which needs no acyclicity
(Hyttinen, Eberhardt and Hoyer 2012).
"""
