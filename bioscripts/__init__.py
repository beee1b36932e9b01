"""Cabins: protein structure features from support vector machines."""

import lazy_loader

# Names load on first use, so that a prediction never waits for scikit-learn or numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
