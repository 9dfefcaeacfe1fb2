"""Keeps each of JAX's computations on the thread that asks for it."""

import os
from typing import Any

import jax

# Fits run side by side, and XLA's sums vary with its thread count. It reads this on first use.
os.environ["PJRT_NPROC"] = "1"
jax.config.update("jax_cpu_enable_async_dispatch", False)  # type: ignore[no-untyped-call]


def on_device(arrays: Any) -> Any:
    """A computation whose inputs are still being copied would queue for XLA's one shared thread."""
    return jax.block_until_ready(jax.device_put(arrays))  # type: ignore[no-untyped-call]
