# For Snakemake's Slurm plugin: cabins run --workflow-profile workflow/profiles/slurm
# Give your account and partition as --default-resources slurm_account=... slurm_partition=..., or in your own profile.
executor: slurm
jobs: 100
max-threads: 4 # one ESM-2 job gains little from more
retries: 2 # each asks for more memory and time; predictions and searches go on where they stopped
latency-wait: 60
rerun-incomplete: true
