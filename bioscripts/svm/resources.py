"""The cores and memory that a job may use."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TypeVar

import psutil
from threadpoolctl import ThreadpoolController

__all__ = ["Resources", "check_interrupt", "run_parallel", "stream_parallel"]

Item = TypeVar("Item")
Result = TypeVar("Result")

MEGABYTE = 2**20
# The rest of the free memory is left to the data and to other programs.
SHARE_OF_FREE_MEMORY = 0.75
CGROUP_ROOT = Path("/sys/fs/cgroup")
OWN_CGROUPS = Path("/proc/self/cgroup")

_worker = threading.local()


@dataclass(frozen=True)
class Resources:
    """Threads, and the megabytes that kernel values may take. None means what the machine has free."""

    threads: int | None = None
    memory_mb: float | None = None

    def thread_count(self) -> int:
        """Negative values count back from all cores, as scikit-learn's ``n_jobs`` does."""
        if self.threads is not None and self.threads > 0:
            return self.threads
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        return max(1, cores + 1 + (self.threads or -1))

    def budget_bytes(self) -> int:
        if self.memory_mb is not None:
            return int(self.memory_mb * MEGABYTE)
        return int(SHARE_OF_FREE_MEMORY * min([psutil.virtual_memory().available, *_cgroup_headrooms()]))


def _cgroup_headrooms() -> Iterable[int]:
    """Bytes left under each memory limit of this process: containers and Slurm jobs set these."""
    for line in OWN_CGROUPS.read_text().splitlines() if OWN_CGROUPS.exists() else []:
        _, controllers, path = line.split(":", 2)
        if controllers == "":
            root, limit_file, used_key = CGROUP_ROOT, "memory.max", "anon"
        elif "memory" in controllers.split(","):
            root, limit_file, used_key = CGROUP_ROOT / "memory", "memory.limit_in_bytes", "total_rss"
        else:
            continue
        own = Path(path.lstrip("/"))
        for group in (root / folder for folder in (own, *own.parents)):
            if (group / limit_file).exists() and (limit := (group / limit_file).read_text().strip()) != "max":
                usage = dict(row.split() for row in (group / "memory.stat").read_text().splitlines())
                yield max(0, int(limit) - int(usage[used_key]))


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def check_interrupt() -> None:
    """End a worker's long loop once the caller of `run_parallel` has given up on it."""
    abandoned = getattr(_worker, "abandoned", None)
    if abandoned is not None and abandoned.is_set():
        raise KeyboardInterrupt


def stream_parallel(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int, ahead: int = 16
) -> Iterator[Result]:
    """Map `work` over `items`, in order, with at most `ahead` of them waiting for each thread.

    Inside a worker it runs serially, so calls may nest.
    """
    if hasattr(_worker, "abandoned"):
        for item in items:
            check_interrupt()
            yield work(item)
        return
    # One BLAS thread each: the cores are ours to share out, and sums keep one order.
    with _blas().limit(limits=1):
        if threads == 1:
            yield from map(work, items)
            return
        abandoned = threading.Event()
        pool = ThreadPoolExecutor(threads, initializer=lambda: setattr(_worker, "abandoned", abandoned))
        try:
            submitted = (pool.submit(work, item) for item in items)
            waiting = deque(islice(submitted, ahead * threads))
            while waiting:
                yield waiting.popleft().result()
                waiting.extend(islice(submitted, 1))
        finally:
            abandoned.set()
            pool.shutdown(cancel_futures=True)


def run_parallel(work: Callable[[Item], Result], items: Iterable[Item], threads: int) -> list[Result]:
    items = list(items)
    return list(stream_parallel(work, items, threads if len(items) > 1 else 1, len(items)))
