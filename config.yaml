# Settings of the workflow. Change them here, or put those that differ in a file of your own:
#   snakemake --cores 2 --configfile mine.yaml
# An empty value means the method's own; docs/methods.md lists them.

# Names from `cabins dataset list`, or paths of dataset folders.
datasets: [example]

# ss is secondary structure; asa is solvent accessibility.
tasks: [ss, asa]

# default is the most accurate; classic has the settings of the papers. List both to compare them.
methods: [default]

# Whether to train a model on the whole of each dataset, besides cross-validating.
train: true

# profile, scores (a model that takes every kind of profile) or sequence. Empty: profile, if there are any.
features:

# Empty: the benchmark's published number, or else 5.
folds:
seed: 0

ss:
  window: # odd; the papers use 13 to 21
  C:
  gamma:
  centres: # a number, such as 1000, selects the reduced-set solver: for several hundred thousand residues
  rule: # modern, classic or jpred: how eight states become three

asa:
  window:
  C:
  gamma:
  centres:
  decoder: # continuous or pattern; changing it retrains nothing

tune:
  # grid or genetic also searches for C and gamma, with nested folds. Empty: no search.
  search:
  # The grid. Empty: from a quarter to four times the method's own value.
  C: []
  gamma: []
  generations: 10 # of the genetic search

predict:
  # Your FASTA files, PSSMs or folders of them. An empty list predicts nothing.
  inputs: [workflow/example/queries]
  # Each protein goes to the first model that takes it. trained is the model of the first dataset and
  # method above; profile and sequence ship with Cabins; anything else is a model file.
  models: [trained, profile, sequence]

# Megabytes for the kernel of one job. Empty: three quarters of what is free.
memory_mb:

results: results
