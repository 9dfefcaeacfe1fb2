"""Fits on a Dask cluster. The workers need Podium installed, and no shared disk."""

import pickle
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from uuid import uuid4

from threadpoolctl import threadpool_limits

from features.data import Data
from features.errors import InputError
from features.extras import require_extra
from podium.execution.plugins import Plugin
from podium.store.versions import versions
from solution.fits import Fit, Output, run_fit

CONNECT_SECONDS = 4
WORKER_SECONDS = 30


@dataclass
class Cluster:
    client: Any
    _sent: dict[Data, Any] = field(default_factory=dict)

    @property
    def slots(self) -> int:
        return max(int(sum(self.client.nthreads().values())), 1)

    def finish(self, jobs: Sequence[tuple[Fit, Data]]) -> Iterator[tuple[int, Output]]:
        import cloudpickle
        from distributed import as_completed

        # Dask tries plain pickle first, which would send a plug-in's name and not its code.
        futures = {
            self.client.submit(_run, cloudpickle.dumps(fit), self._remote(data), pure=False): place
            for place, (fit, data) in enumerate(jobs)
        }
        for future in as_completed(futures, loop=self.client.loop):
            yield futures[future], future.result()

    def _remote(self, data: Data) -> Any:
        """Sent once, as a task and not scattered: the scheduler can then replace a lost copy."""
        if data not in self._sent:
            self._sent[data] = self.client.submit(
                partial(_identity, data), key=f"data-{uuid4().hex}"
            )
        return self._sent[data]


@contextmanager
def connect(address: str, plugins: Sequence[Plugin]) -> Iterator[Cluster]:
    require_extra("cluster", "distributed")
    import cloudpickle
    from distributed import Client, KilledWorker
    from distributed.client import FutureCancelledError

    for plugin in plugins:
        cloudpickle.register_pickle_by_value(plugin.module)
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            raise InputError(f"the Dask scheduler at {address} has no workers") from error
        _require_same_source(client)
        try:
            yield Cluster(client)
        except (KilledWorker, FutureCancelledError) as error:
            raise InputError(f"the Dask cluster at {address} lost the work: {error}") from error


def _require_same_source(client: Any) -> None:
    """Other source would give other predictions, and the cache would keep them as ours."""
    for worker, found in client.run(versions, on_error="return").items():
        if not isinstance(found, dict) or found["source"] != versions()["source"]:
            raise InputError(f"the Dask worker {worker} does not have this version of Podium")


def _identity(data: Data) -> Data:
    return data


def _run(fit: bytes, data: Data) -> Output:
    # Set and never restored: fits overlap on a worker, and one ending must not unbind another.
    threadpool_limits(1, "blas")
    return run_fit(pickle.loads(fit), data)
