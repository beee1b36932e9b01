"""A progress bar for long fits."""

import time
from typing import Self

from tqdm import tqdm

__all__ = ["Progress"]

DELAY_SECONDS = 3


class Progress:
    """Appears on a terminal after a few seconds, or at once and anywhere if `verbose`. Threads may share it."""

    def __init__(self, total: int | None, unit: str, verbose: bool = False) -> None:
        self._total, self._unit, self._verbose = total, unit, verbose
        self._due = time.monotonic() + (0 if verbose else DELAY_SECONDS)
        self._done, self._status = 0, ""
        self._bar: tqdm | None = None  # made late, because making it would double the time of a small fit

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def report(self, status: str) -> None:
        self._status = status
        self.advance(0)

    def advance(self, count: int = 1) -> None:
        self._done += count
        if time.monotonic() < self._due:
            return
        with tqdm.get_lock():
            if self._bar is None:
                hidden = False if self._verbose else None
                self._bar = tqdm(total=self._total, unit=self._unit, miniters=0, leave=self._verbose, disable=hidden)
            if not self._bar.disable:
                self._bar.set_postfix_str(self._status, refresh=False)
                self._bar.update(self._done - self._bar.n)
