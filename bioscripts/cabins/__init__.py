"""SVM-Cabins (Wang, Lee and Ahmad 2007): a real value from 13 binary SVMs."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
