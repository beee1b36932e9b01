# The Ding-Dubchak tables: cross-validation and the independent test set. The default method downloads ESM-2 35M.
datasets: [dd-train]
evaluate: [dd-test]
tasks: [fold]
methods: [classic, default]
train: false
predict:
  inputs: []
