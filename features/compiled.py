"""The decorator of every numba kernel."""

import os
import stat
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numba

Kernel = TypeVar("Kernel", bound=Callable[..., Any])


def compiled(**options: Any) -> Callable[[Kernel], Kernel]:
    """`numba.njit` without the GIL. With nowhere safe to cache, each process compiles afresh."""

    def decorate(function: Kernel) -> Kernel:
        jit: Any = partial(numba.njit, function, nogil=True, **options)
        with suppress(RuntimeError):  # numba found no folder that it can write to.
            kernel = jit(cache=True)
            # With NUMBA_DISABLE_JIT set, numba returns the function itself.
            if kernel is not function and _is_private(Path(kernel.stats.cache_path).resolve()):
                # numba has no public way to carry on when a full disk refuses the compiled code.
                kernel._cache._guard_against_spurious_io_errors = partial(suppress, OSError)
                return kernel
        return jit()

    return decorate


def _is_private(cache: Path) -> bool:
    """numba unpickles its cache, so whoever can write there can run code as this user."""
    if sys.platform == "win32":
        return True
    for folder in (cache, *cache.parents):
        if Path(__file__).resolve().is_relative_to(folder):
            break  # Whoever can write here can replace Podium itself.
        status = folder.stat()
        # Many systems give each user a group of the same number, and let that group write.
        others = stat.S_IWOTH | (0 if status.st_gid == os.geteuid() else stat.S_IWGRP)
        # In a sticky folder, such as /tmp, others can add entries but cannot replace ours.
        sticky = folder != cache and status.st_mode & stat.S_ISVTX
        if status.st_uid not in (0, os.geteuid()) or (status.st_mode & others and not sticky):
            return False
    return True
