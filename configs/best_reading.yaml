# The open choices under which most of each paper's claims hold, from `snakemake multiverse`.
# To run the studies with them, give this file to snakemake with --configfile.
interventions:
  manipulation: random
  df: adjusted
  colliders: first
  test: g2
contexts:
  fan_in: up-to
  smoothness: 0.95
  score: bdeu
  ess: 10
  moves: joint
  smoothing: 0.5
  combine: sum
  dirichlet: 10
