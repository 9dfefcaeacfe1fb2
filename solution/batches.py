"""Work on many rows, a batch at a time and on every core."""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import numpy as np

from features.arrays import Integers

Task = TypeVar("Task")
Answer = TypeVar("Answer")

MOST_THREADS = 8

_asked_for: list[int] = []  # For the whole process, as a pool's threads start pools of their own.


def threads() -> int:
    """By the cores that the process may use, under its affinity and any container's quota."""
    from joblib import cpu_count  # Slow to import, and a command that fits nothing needs none.

    return min(_asked_for, default=0) or min(cpu_count(), MOST_THREADS)


@contextmanager
def with_threads(count: int | None) -> Iterator[None]:
    if not count:
        yield
        return
    _asked_for.append(count)
    try:
        yield
    finally:
        _asked_for.remove(count)


def in_batches(
    work: Callable[[Integers], Answer], rows: Integers, size: int | None
) -> list[Answer]:
    """At least one batch, and with no `size` only one. The batches do not depend on the cores."""
    return threads_map(
        work, np.array_split(rows, max(math.ceil(len(rows) / (size or math.inf)), 1))
    )


def threads_map(work: Callable[[Task], Answer], tasks: Sequence[Task]) -> list[Answer]:
    if len(tasks) < 2:
        return list(map(work, tasks))
    pool = ThreadPoolExecutor(threads())
    try:
        return list(pool.map(work, tasks))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
