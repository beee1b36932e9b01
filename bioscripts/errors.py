"""Errors that are the user's to mend. The command prints each as one line, with no traceback."""

from pathlib import Path

__all__ = ["CabinsError", "Conflict", "InputError"]


class CabinsError(Exception):
    """Something that was asked for cannot be done. The message gives the cause and the remedy."""


class InputError(CabinsError):
    """A file, or one record in it, cannot be used."""

    def __init__(self, path: str | Path, problem: str, line: int | None = None) -> None:
        super().__init__(f"{path}: {problem}" if line is None else f"{path}, line {line}: {problem}")


class Conflict(InputError):
    """Two inputs contradict each other, so skipping one could be the wrong choice."""
