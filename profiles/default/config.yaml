# Snakemake applies this profile by itself, on top of any given with --profile.

# After a killed run, redo the jobs that were under way.
rerun-incomplete: true
show-failed-logs: true
# The jobs are short and alike, so solving for the best schedule would cost more than it saves.
scheduler: greedy
