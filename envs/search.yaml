# For the rules that run psiblast. BLAST is in bioconda, not conda-forge.
channels:
  - conda-forge
  - bioconda
dependencies:
  - python >=3.11
  - blast >=2.12
  - biopython >=1.84
  - click >=8.2
  - lazy_loader >=0.4
  - numpy >=2.0
  - platformdirs >=4.2
  - psutil >=6.0
  - threadpoolctl >=3.5
  - tqdm >=4.66
  - xopen >=2.0
