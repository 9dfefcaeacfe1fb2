"""A fit's journey to a Dask worker, and what the worker does with it."""

import io
import pickle
from collections.abc import Sequence
from dataclasses import fields
from functools import lru_cache
from threading import Lock
from typing import Any
from weakref import WeakValueDictionary

from threadpoolctl import threadpool_limits

from features.dataset import Data
from podium.execution.plugins import Plugin, blaming_plugins, restore_plugin
from podium.execution.runner import portable
from solution.fits import Fit, Output, run_fit

_UNPACKING = Lock()
# Fits share what they derive from one `Data`, so it is unpickled once for as long as it is in use.
_DATA: WeakValueDictionary[str, Data] = WeakValueDictionary()


def pack(fit: Fit, plugins: Sequence[Plugin], run_id: str) -> bytes:
    """A plug-in's code goes as its snapshot. Pickled by value, it would lose its imports."""
    import cloudpickle

    references: dict[int, object] = {}
    for plugin in (each for each in plugins if each.snapshot):
        packed = pickle.dumps(plugin.snapshot)
        references |= {
            id(part): (packed, run_id, place) for place, part in enumerate(_parts(plugin))
        }

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def persistent_id(self, value: object) -> object:
            return references.get(id(value))

    Pickler(stream := io.BytesIO()).dump(fit)
    return stream.getvalue()


def run(fit: bytes, data_key: str, pickled_data: bytes) -> Output:
    # Set and never restored: fits overlap on a worker, and one ending must not unbind another.
    threadpool_limits(1, "blas")
    unpickler = _Unpickler(fit)
    with _UNPACKING:
        if (data := _DATA.get(data_key)) is None:
            data = _DATA[data_key] = pickle.loads(pickled_data)
        unpacked = unpickler.load()
    with blaming_plugins([plugin.path for plugin in unpickler.plugins]):
        return portable(run_fit(unpacked, data))


class _Unpickler(pickle.Unpickler):
    def __init__(self, pickled: bytes) -> None:
        super().__init__(io.BytesIO(pickled))
        self.plugins: list[Plugin] = []

    def persistent_load(self, reference: Any) -> object:
        packed, run_id, place = reference
        self.plugins.append(plugin := _restored(packed, run_id))
        return _parts(plugin)[place]


@lru_cache(maxsize=16)
def _restored(packed: bytes, run_id: str) -> Plugin:
    """Once for each run, as on the client."""
    snapshot = pickle.loads(packed)
    return restore_plugin(snapshot.path, snapshot)


def _parts(plugin: Plugin) -> list[object]:
    """The code that a fit may hold, in an order that is the same on every machine."""
    parts = [builder for _, builder in sorted(plugin.builders.items())]
    for _, model in sorted(plugin.predictors.items()):
        parts += [type(model), *(getattr(model, field.name, None) for field in fields(model))]
    return [part for part in parts if callable(part)]
