"""Fits on a Dask cluster. The workers need Podium installed, and no shared disk."""

import logging
import time
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any
from uuid import uuid4

from features.dataset import Data
from features.errors import InputError
from podium.execution.environment import client_environment
from podium.execution.plugins import Plugin
from podium.execution.worker import pack
from solution.fits import Fit, Output

CONNECT_SECONDS = 4
ANSWER_SECONDS = 30.0
STALL_SECONDS = 30.0
POLL_SECONDS = 0.5
MORE_MEMORY = "start the workers with a larger --memory-limit, or with 0 for none"


@dataclass
class Cluster:
    client: Any
    address: str
    plugins: Sequence[Plugin]
    environment: Mapping[str, str]
    _run_id: str = field(default_factory=lambda: uuid4().hex)
    _sent: dict[Data, Any] = field(default_factory=dict)

    @property
    def slots(self) -> int:
        return max(sum(worker["nthreads"] for worker in self._workers().values()), 1)

    def finish(self, jobs: Sequence[tuple[Fit, Data]]) -> Iterator[tuple[int, Output]]:
        from distributed import wait
        from distributed.client import FuturesCancelledError

        futures = {place: self._submit(*job) for place, job in enumerate(jobs)}
        # Summed since the last result, so that workers that come and go do not reset it.
        stalled = 0.0
        while futures:
            start = time.monotonic()
            with suppress(TimeoutError, FuturesCancelledError), self.client.as_current():
                wait(list(futures.values()), POLL_SECONDS, "FIRST_COMPLETED")
            for place in [place for place, future in futures.items() if future.done()]:
                # A result can be lost with its worker, and then has to be waited for again.
                with suppress(TimeoutError):
                    yield place, self._result(futures[place], jobs[place][0])
                    del futures[place]
                    stalled, start = 0.0, time.monotonic()
            if futures and _is_stalled(workers := self._workers()):
                stalled += time.monotonic() - start
                if stalled > STALL_SECONDS:
                    self._require_a_running_worker(workers)
                    # Dask leaves a task with a worker that has paused, but gives it no new one.
                    self._sent.clear()
                    stalled, futures = 0.0, {place: self._submit(*jobs[place]) for place in futures}

    def wait_for_a_worker(self) -> None:
        deadline = time.monotonic() + STALL_SECONDS
        while not (workers := self._workers()):
            if time.monotonic() > deadline:
                self._require_a_running_worker(workers)
            time.sleep(POLL_SECONDS)

    def _submit(self, fit: Fit, data: Data) -> Any:
        import cloudpickle

        with self._needing_the_scheduler():
            if data not in self._sent:
                # A task and not scattered: the scheduler can then replace a lost copy.
                key = f"data-{uuid4().hex}"
                self._sent[data] = self.client.submit(bytes, cloudpickle.dumps(data), key=key)
            job = (pack(fit, self.plugins, self._run_id), self._sent[data])
            task = _task(self.environment, self._sent[data].key)
            return self.client.submit(task, *job, pure=False)

    def _result(self, future: Any, fit: Fit) -> Output:
        from distributed import KilledWorker
        from distributed.client import FutureCancelledError

        try:
            result = future.result(ANSWER_SECONDS)
        except KilledWorker as error:
            raise InputError(
                f"Dask workers died again and again with the fit of {fit.name!r}, the last at "
                f"{error.last_worker.address}; if they ran out of memory, {MORE_MEMORY}"
            ) from error
        except FutureCancelledError as error:
            self._workers()  # Names the scheduler, if that is the cause.
            raise InputError(f"the Dask cluster at {self.address} cancelled the work") from error
        if isinstance(result, str):
            raise InputError(result)
        return result

    def _workers(self) -> dict[str, Any]:
        # Not `scheduler_info`, which has no time limit and gives only the first few workers.
        with self._needing_the_scheduler():
            identity = self.client.scheduler.identity
            return self.client.sync(identity, n_workers=-1, callback_timeout=ANSWER_SECONDS)[
                "workers"
            ]

    @contextmanager
    def _needing_the_scheduler(self) -> Iterator[None]:
        lost = InputError(f"the Dask scheduler at {self.address} has stopped answering")
        if self.client.status != "running":
            raise lost
        try:
            yield
        except Exception as error:  # A client that is closing fails in many ways.
            if isinstance(error, OSError) or self.client.status != "running":
                raise lost from error
            raise

    def _require_a_running_worker(self, workers: Mapping[str, Any]) -> None:
        if any(worker["status"] == "running" for worker in workers.values()):
            return
        if paused := [name for name, worker in workers.items() if worker["status"] == "paused"]:
            raise InputError(
                f"every Dask worker is paused at its memory limit ({', '.join(paused)}); "
                f"{MORE_MEMORY}"
            )
        raise InputError(f"the Dask scheduler at {self.address} has no workers")


@contextmanager
def connect(address: str, plugins: Sequence[Plugin]) -> Iterator[Cluster]:
    if find_spec("distributed") is None:
        raise InputError(
            "this needs distributed, from the extra 'cluster'. In Podium's folder, and with its "
            'environment\'s pip, run: pip install ".[cluster]"'
        )
    from distributed import Client
    from distributed.utils import silence_logging_cmgr

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from error
        try:
            cluster = Cluster(client, address, plugins, client_environment(plugins))
            cluster.wait_for_a_worker()
            yield cluster
        finally:
            # Closing while it tries to reach a dead scheduler, Dask logs a traceback.
            with silence_logging_cmgr(logging.CRITICAL):
                client.close()


def _is_stalled(workers: Mapping[str, Any]) -> bool:
    """A worker that pauses still finishes the fit that it has begun."""
    if any(
        worker["metrics"].get("task_counts", {}).get("executing") for worker in workers.values()
    ):
        return False
    return {worker["status"] for worker in workers.values()} != {"running"}


def _task(environment: Mapping[str, str], data_key: str) -> Callable[[bytes, bytes], Output | str]:
    """A closure is sent by value and takes only bytes, so that any worker can say what it lacks."""

    def fit(packed: bytes, data: bytes) -> Output | str:
        from distributed import get_worker

        where = f"the Dask worker {get_worker().address}"
        try:
            from features.errors import InputError
            from podium.execution import environment as check
            from podium.execution import worker
        except ImportError as error:
            return f"{where} does not have this version of Podium: {error}"
        try:
            check.require_environment(environment)
            return worker.run(packed, data_key, data)
        except (InputError, ImportError) as error:
            return f"on {where}, {error}"

    return fit
