"""Progress bars for long jobs."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Self, TypeVar

from tqdm import tqdm

__all__ = ["Progress", "counted"]

Item = TypeVar("Item")

DELAY_SECONDS, LOG_SECONDS = 3, 30


def counted(items: Iterable[Item], size: Callable[[Item], int], total: int, unit: str) -> Iterator[Item]:
    """The same items, with progress and time left: as a bar on a terminal, and twice a minute in a log."""
    delay, pause = (DELAY_SECONDS, 0.2) if sys.stderr.isatty() else (LOG_SECONDS, LOG_SECONDS)
    with tqdm(
        total=total, unit=f" {unit}", unit_scale=True, delay=delay, mininterval=pause, miniters=1, smoothing=0.05
    ) as bar:
        for item in items:
            bar.update(size(item))
            yield item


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
