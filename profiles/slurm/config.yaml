# snakemake --profile profiles/slurm, after pip install snakemake-executor-plugin-slurm.
# Every rule asks for its own memory and runtime. See docs/workflow.md.
executor: slurm
jobs: 200
latency-wait: 60
# A job that fails is tried again with more memory and time.
retries: 2

# Name these if your cluster has no defaults for you:
# default-resources:
#   slurm_account: my_account
#   slurm_partition: my_partition
