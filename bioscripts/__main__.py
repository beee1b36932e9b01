"""``python -m bioscripts`` is the ``cabins`` command."""

from .cli import run

run()
