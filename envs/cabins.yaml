# For `snakemake --software-deployment-method conda`. The rules run the code beside the Snakefile.
channels:
  - conda-forge
dependencies:
  - python >=3.11
  - biopython >=1.84
  - click >=8.2
  - deap >=1.4
  - lazy_loader >=0.4
  - matplotlib-base >=3.9
  - numba >=0.61
  - numpy >=2.0
  - pooch >=1.8
  - psutil >=6.0
  - requests >=2.32
  - scikit-learn >=1.6
  - scipy >=1.14
  - threadpoolctl >=3.5
  - tqdm >=4.66
  - xopen >=2.0
