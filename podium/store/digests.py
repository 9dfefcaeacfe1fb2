"""Digests of data in memory, for cache keys."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array


def digest(value: object, whole: bool = False) -> str:
    """Equal for equal content, under one version of the libraries.

    Only a `whole` digest covers the fields that a dataclass does not compare.
    """
    hasher = hashlib.sha256()
    for piece in _pieces(value, whole):
        hasher.update(piece)
    return hasher.hexdigest()


def _pieces(value: object, whole: bool = False) -> Iterator[bytes]:
    match value:
        case np.ndarray():
            yield f"{value.dtype}{value.shape}".encode()
            yield value.tobytes()
        case pl.DataFrame():
            yield from _pieces([str(value.schema), value.hash_rows().to_numpy()])
        case csr_array():
            yield from _pieces([value.shape, value.indptr, value.indices, value.data])
        case Mapping():
            yield from _pieces(list(value.items()), whole)
        case list() | tuple():
            yield f"[{len(value)}]".encode()
            for item in value:
                yield from _pieces(item, whole)
        case _ if is_dataclass(value):
            parts = {f.name: getattr(value, f.name) for f in fields(value) if f.compare or whole}
            yield from _pieces([type(value).__qualname__, parts], whole)
        case _:
            yield repr(value).encode() + b","
