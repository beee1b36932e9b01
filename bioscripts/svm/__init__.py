"""Support vector machines that share one kernel matrix between classes, folds and outputs."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
