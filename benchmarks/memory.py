"""Peak memory of the whole process in two large fits. Run each on its own.

python benchmarks/memory.py exact      # three states on all of CB513, with a budget of 1,400 MB
python benchmarks/memory.py reduced    # a million rows of 286 features, with a budget of 2,000 MB
"""

import resource
import sys
import time

import numpy as np

from bioscripts.datasets.catalogue import load_dataset
from bioscripts.features.sources import Encoding
from bioscripts.svm import SVC, ReducedSVC
from bioscripts.svm.resources import Resources
from bioscripts.tasks.residues import Residues

MILLION = 1_000_000


def main(solver: str) -> None:
    residues = Residues(load_dataset("cb513").proteins)
    y = residues.labels("ss3")
    X, y = residues.encode(Encoding(), Resources())[y != ""], y[y != ""]
    if solver == "exact":
        model = SVC(C=10, gamma=0.01, memory_mb=1400)
    else:
        # No real set here is this large, so draw windows again and again, with noise.
        random = np.random.default_rng(0)
        drawn = random.integers(len(y), size=MILLION)
        X, y, model = X[drawn], y[drawn], ReducedSVC(gamma=0.1, epochs=2, memory_mb=2000, random_state=0)
        for block in np.array_split(X, 100):
            block += 0.02 * random.standard_normal(block.shape, np.float32)
    started = time.perf_counter()
    model.fit(X, y)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{solver}: {len(y):,} rows, {time.perf_counter() - started:.0f} s, peak {peak:,.0f} MB")


if __name__ == "__main__":
    main(sys.argv[1])
