"""The versions that a result depends on."""

import platform
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version

__all__ = ["versions"]

PACKAGES = ("svm-cabins", "numpy", "scipy", "numba", "scikit-learn", "onnxruntime", "pyopal", "snakemake")


def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for package in PACKAGES:
        with suppress(PackageNotFoundError):  # a conda rule runs the code beside the Snakefile, uninstalled
            found[package] = version(package)
    return found
