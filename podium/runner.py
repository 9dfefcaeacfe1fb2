"""Gets each fit's output: from the cache if it is there, else from threads or a cluster."""

import io
import json
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Protocol
from weakref import WeakKeyDictionary

import numpy as np
import scipy.linalg  # noqa: F401  threadpoolctl bounds only the libraries that are loaded.
from rich.progress import Progress
from threadpoolctl import threadpool_limits

from features.data import Data
from podium.execution.plugins import Plugin
from podium.options import Options
from podium.store.cache import Cache
from podium.store.digests import digest
from solution.fits import Fit, Output, run_fit, training_data

MOST_THREADS = 8


class Workers(Protocol):
    @property
    def slots(self) -> int: ...

    def finish(self, jobs: Sequence[tuple[Fit, Data]]) -> Iterator[tuple[int, Output]]:
        """Each job's position and output, as soon as it is ready."""


@dataclass(frozen=True)
class Threads:
    """Fits are single-threaded and release the GIL, so the results do not depend on `slots`."""

    slots: int = min(os.cpu_count() or 1, MOST_THREADS)

    def finish(self, jobs: Sequence[tuple[Fit, Data]]) -> Iterator[tuple[int, Output]]:
        pool = ThreadPoolExecutor(self.slots)
        try:
            futures = {pool.submit(run_fit, *job): place for place, job in enumerate(jobs)}
            for future in as_completed(futures):
                yield futures[future], future.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


@dataclass
class Runner:
    workers: Workers
    cache: Cache
    bars: Progress
    fitted: list[str] = field(default_factory=list)
    _digests: WeakKeyDictionary[Data, str] = field(default_factory=WeakKeyDictionary)

    def __call__(self, jobs: Sequence[tuple[Fit, Data]]) -> list[Output]:
        keys = [self._key(*job) for job in jobs]
        outputs = {key: found for key in keys if (found := self._load(key))}
        missing = [place for place, key in enumerate(keys) if key not in outputs]
        bar = self.bars.add_task("Fitting", total=len(jobs), completed=len(jobs) - len(missing))
        for done, output in self.workers.finish([jobs[place] for place in missing]):
            place = missing[done]
            outputs[keys[place]] = self._save(keys[place], output)
            self.fitted.append(jobs[place][0].name)
            self.bars.advance(bar)
        self.bars.remove_task(bar)
        return [outputs[key] for key in keys]

    def remember(self, inputs: object, compute: Callable[[], Output]) -> Output:
        """The cached output for these inputs, computed here if there is none."""
        key = self.cache.key(self.cache.folder and digest(inputs))
        return self._load(key) or self._save(key, compute())

    def _key(self, fit: Fit, data: Data) -> str:
        if data not in self._digests:
            self._digests[data] = digest(data) if self.cache.folder else str(id(data))
        groups, fold = list(fit.context.builders), fit.fold and fit.fold.digest
        parts = (fit.name, repr(fit.model), fit.context.seed, groups, fold, fit.sources)
        return self.cache.key(self._digests[data], parts)

    def _load(self, key: str) -> Output | None:
        if (members := self.cache.load(key)) is None:
            return None
        names, facts = json.loads(members.pop("index.json"))
        arrays = (np.load(io.BytesIO(array), allow_pickle=False) for array in members.values())
        return Output(dict(zip(names, arrays, strict=True)), facts)

    def _save(self, key: str, output: Output) -> Output:
        if self.cache.folder:
            members = {"index.json": json.dumps([list(output.columns), output.facts]).encode()}
            for number, values in enumerate(output.columns.values()):
                np.save(array := io.BytesIO(), values, allow_pickle=False)
                members[f"{number}.npy"] = array.getvalue()
            self.cache.save(key, members)
        return output


@contextmanager
def open_runner(options: Options, plugins: Sequence[Plugin], bars: Progress) -> Iterator[Runner]:
    with ExitStack() as stack:
        # BLAS results vary with its thread count, and its threads would fight those of the fits.
        stack.enter_context(threadpool_limits(1, "blas"))
        stack.callback(training_data.cache_clear)
        workers: Workers = Threads()
        if options.scheduler:
            from podium.execution.cluster import connect

            workers = stack.enter_context(connect(options.scheduler, plugins))
        yield Runner(workers, Cache.of(options), bars)
