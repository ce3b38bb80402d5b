"""Two real knock-out screens, on which the experiments themselves judge each graph."""
