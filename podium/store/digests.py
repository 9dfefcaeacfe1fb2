"""Digests of data in memory, for cache keys."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array


def digest(value: object) -> str:
    """Equal for equal content, under one version of the libraries."""
    hasher = hashlib.sha256()
    for piece in _pieces(value):
        hasher.update(piece)
    return hasher.hexdigest()


def _pieces(value: object) -> Iterator[bytes]:
    match value:
        case np.ndarray():
            yield f"{value.dtype}{value.shape}".encode()
            yield value.tobytes()
        case pl.DataFrame():
            yield from _pieces([str(value.schema), value.hash_rows().to_numpy()])
        case csr_array():
            yield from _pieces([value.shape, value.indptr, value.indices, value.data])
        case Mapping():
            yield from _pieces(list(value.items()))
        case list() | tuple():
            yield f"[{len(value)}]".encode()
            for item in value:
                yield from _pieces(item)
        case _ if is_dataclass(value):
            parts = {field.name: getattr(value, field.name) for field in fields(value)}
            yield from _pieces([type(value).__qualname__, parts])
        case _:
            yield repr(value).encode() + b","
