"""Gets each fit's output: from the cache if it is there, else from threads or a cluster."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol
from weakref import WeakKeyDictionary

import scipy.linalg  # noqa: F401  threadpoolctl bounds only the libraries that are loaded.
from rich.progress import Progress
from threadpoolctl import ThreadpoolController, threadpool_limits

from features.dataset import Data
from podium.execution.plugins import Plugin
from podium.options import Options
from podium.store.archive import is_storable, pack, unpack
from podium.store.cache import Cache
from podium.store.digests import digest
from solution.batches import threads, with_threads
from solution.fits import Fit, Job, Key, Output, run_fit
from solution.predictor import Restorable
from solution.settings import settings_of


class Workers(Protocol):
    @property
    def slots(self) -> int: ...

    def finish(self, jobs: Sequence[Job]) -> Iterator[tuple[int, Output]]:
        """Each job's position and output, as soon as it is ready."""


@dataclass(frozen=True)
class Threads:
    """No fit shares a sum between threads, so the results do not depend on `slots`."""

    slots: int
    libraries: ThreadpoolController = field(default_factory=ThreadpoolController)

    def finish(self, jobs: Sequence[Job]) -> Iterator[tuple[int, Output]]:
        # OpenMP's bound is each thread's own. A plug-in's library would otherwise take every core.
        bound = partial(self.libraries.limit, limits=1, user_api="openmp")
        pool = ThreadPoolExecutor(self.slots, initializer=bound)
        try:
            futures = {pool.submit(run_fit, *job): place for place, job in enumerate(jobs)}
            for future in as_completed(futures):
                yield futures[future], future.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


@dataclass
class CachedRunner:
    """`fitted` names the models that were not found in the cache."""

    workers: Workers
    cache: Cache
    bars: Progress
    fitted: set[str] = field(default_factory=set)
    _digests: WeakKeyDictionary[Data, dict[bool, str]] = field(default_factory=WeakKeyDictionary)

    def run(self, jobs: Mapping[Key, Job]) -> dict[Key, Output]:
        entries = {key: self._entry(*job) for key, job in jobs.items()}
        outputs = {key: found for key, entry in entries.items() if (found := self._load(entry))}
        missing = [key for key in jobs if key not in outputs]
        bar = self.bars.add_task("Fitting", total=len(jobs), completed=len(outputs))
        for place, output in self.workers.finish([jobs[key] for key in missing]):
            key = missing[place]
            outputs[key] = self._save(entries[key], output)
            self.fitted.add(jobs[key][0].name)
            self.bars.advance(bar)
        self.bars.remove_task(bar)
        return {key: outputs[key] for key in jobs}

    def remember(self, inputs: object, compute: Callable[[], Output]) -> Output:
        entry = self.cache.key(self.cache.folder and digest(inputs))
        return self._load(entry) or self._save(entry, compute())

    def _entry(self, fit: Fit, data: Data) -> str:
        # Raw fields count only where a plug-in could read them.
        digests, whole = self._digests.setdefault(data, {}), any(fit.sources)
        if whole not in digests:
            digests[whole] = digest(data, whole) if self.cache.folder else ""
        model = fit.name, repr(fit.model), settings_of(fit.model), fit.sources
        return self.cache.key(
            digests[whole], model, fit.context.seed, [*fit.context.builders], fit.rows
        )

    def _load(self, entry: str) -> Output | None:
        members = self.cache.load(entry)
        return None if members is None else Output(**unpack(members))

    def _save(self, entry: str, output: Output) -> Output:
        if self.cache.folder:
            self.cache.save(entry, pack(vars(portable(output))))
        return output


def portable(output: Output) -> Output:
    """Without a fitted model that can live only in the process that made it."""
    if isinstance(output.fitted, Restorable):
        return replace(output, fitted=output.fitted.parameters)
    return output if is_storable(output.fitted) else replace(output, fitted=None)


@contextmanager
def open_runner(
    options: Options, plugins: Sequence[Plugin], bars: Progress
) -> Iterator[CachedRunner]:
    with ExitStack() as stack:
        # BLAS results vary with its thread count, and its threads would fight those of the fits.
        stack.enter_context(threadpool_limits(1, "blas"))
        stack.enter_context(with_threads(options.jobs))
        workers: Workers = Threads(threads())
        if options.scheduler:
            from podium.execution.cluster import connect

            workers = stack.enter_context(connect(options.scheduler, plugins))
        cache = Cache.of(options)
        if not cache.folder and (plugins or options.without):
            # The pipelines that such a run compares have most of their fits in common.
            cache = Cache(Path(stack.enter_context(TemporaryDirectory())))
        yield CachedRunner(workers, cache, bars)
