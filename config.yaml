# Settings of the workflow. Change them here, or put those that differ in a file of your own:
#   snakemake --cores 2 --configfile mine.yaml
# An empty value means the method's own; docs/methods.md lists them.

# Names from `cabins dataset list`, dataset folders, or folders of PDB, mmCIF or DSSP files. Empty: only predict.
datasets: [example]

# How a folder of structures is labelled.
structures:
  whole_entry: false # true counts interfaces as buried
  min_plddt: 70 # of a predicted residue that gets labels
  predicted: auto # yes or no: whether the B-factors are pLDDT
  disorder: false # true labels unresolved residues as disordered

# A BLAST database, in which psiblast finds the profiles that the datasets lack.
db:

# ss (secondary structure), asa (accessibility), disorder, fold, location, or any column of your labels.
tasks: [ss, asa]

# default is the most accurate; classic has the settings of the papers. List both to compare them.
methods: [default]

# Whether to train a model on the whole of each dataset, besides cross-validating.
train: true

# Test sets on which to score each trained model.
evaluate: []

# profile, scores (a model that takes every kind of profile), sequence, npeptide, esm2-35m, esm2-150m or esm2-650m.
# Empty: profile for residues that have one, else esm2-35m, which is downloaded.
features:

# related keeps relatives in one fold; random does not. Empty: related, but a benchmark has its own protocol.
split:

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

# For every other task.
other:
  window:
  C:
  gamma:
  centres:
  codings: [] # of whole proteins, such as [aa2, ss3/2, esm2-35m]

tune:
  # grid or genetic also searches for C and gamma, with nested folds. Empty: no search.
  search:
  # The grid. Empty: from a quarter to four times the method's own value.
  C: []
  gamma: []
  generations: 10 # of the genetic search
  jobs: 5 # among which a search is shared out; the result is the same

predict:
  # Your FASTA files, profiles, alignments or folders of them. An empty list predicts nothing.
  inputs: [workflow/example/queries]
  # Each protein goes to the first model that takes it. trained is the model of the first dataset and
  # method above; profile, sequence, fast, balanced and best ship with Cabins; anything else is a model file.
  # The last three download ESM-2, and are far more accurate than sequence.
  models: [trained, profile, sequence]
  tasks: [] # empty: all that each model has
  formats: [] # besides the two tables: ss2, horiz, netsurfp, jalview, gff3, a3m, json, png, html
  db: # a BLAST database, in which psiblast finds a profile for each sequence
  input_format: # such as afa, for aligned FASTA under another name
  shards: # jobs; the result is the same. Empty: by the size of the inputs

# Models joined from several datasets or kinds of feature; workflow/shipped.yaml is an example.
recipes: {}

# A folder of ESM-2's weights, in place of a download.
weights:

# Megabytes for the kernel of one job. Empty: three quarters of what is free.
memory_mb:

results: results
