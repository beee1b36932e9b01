# The shipped ESM-2 models. Copy results/models/*.npz into bioscripts/models/shipped/.
datasets: []
predict:
  inputs: []
recipes:
  fast:
    - {dataset: esm-training, task: "ss,asa,disorder", features: esm2-35m}
    - {dataset: deeploc-train, task: location, features: esm2-35m}
  balanced:
    - {dataset: esm-training, task: "ss,asa,disorder", features: esm2-150m}
    - {dataset: deeploc-train, task: location, features: esm2-150m}
  best:
    - {dataset: esm-training, task: "ss,asa,disorder", features: esm2-650m}
    - {dataset: deeploc-train, task: location, features: esm2-650m}
  fold:
    - {dataset: scop40-open, task: fold, features: esm2-35m}
