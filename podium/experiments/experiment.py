"""Opening a competition for a command that fits: check the options, read, and start workers."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from podium.competitions.competition import Competition, Split
from podium.execution.plugins import Plugin, blaming_plugins, load_plugins
from podium.execution.progress import progress_bars, stage
from podium.execution.runner import CachedRunner, open_runner
from podium.experiments.configuration import make_pipeline, with_tuned
from podium.experiments.evaluation import Evaluation, learns_more
from podium.experiments.externals import ExternalFile, read_externals, with_answers
from podium.experiments.selection import suited
from podium.options import Options
from podium.store.tuned import TunedFiles
from solution.pipeline import Pipeline
from validation.splitters.splitter import MOST_STACKER_ROWS


@dataclass(frozen=True, eq=False)
class Experiment:
    """`pipeline` has the tuned settings, if there are any, and `untuned` the preset's."""

    competition: Competition
    split: Split
    options: Options
    plugins: Sequence[Plugin]
    pipeline: Pipeline
    untuned: Pipeline
    tuned_files: TunedFiles
    runner: CachedRunner
    settings_notes: list[str]
    externals: dict[str, ExternalFile]

    @cached_property
    def evaluation(self) -> Evaluation:
        return self.evaluate(self.pipeline)

    def evaluate(self, pipeline: Pipeline) -> Evaluation:
        split = self.split
        probed = len(split.validation.rows) if learns_more(split) else 0
        fitted = pipeline.fit(split.train, split.splitter, self.runner, split.final, probed)
        return Evaluation(split, fitted)

    @property
    def notes(self) -> list[str]:
        notes, rows = list(self.split.notes), len(self.split.train.target)
        if rows > MOST_STACKER_ROWS and not self.pipeline.kind.shortlist:
            notes.append(f"The stacker learns from a sample of the {rows:,} training rows.")
        return [*notes, *self.settings_notes]


@contextmanager
def open_experiment(
    competition: Competition,
    source: Path | Callable[[], Split],
    options: Options,
    plugins: Sequence[Plugin] | None = None,
) -> Iterator[Experiment]:
    """`source` is the competition's folder, or makes the split from frames."""
    plugins = load_plugins(options) if plugins is None else plugins
    untuned = make_pipeline(competition, options, plugins)
    with (
        progress_bars(options.progress) as bars,
        open_runner(options, plugins, bars) as runner,
        blaming_plugins(options.plugins),
    ):
        with stage(bars, "Reading"):
            split = competition.split(source, options) if isinstance(source, Path) else source()
        if competition.kind.presets[options.preset].past_only:
            split = replace(split, splitter=split.splitter.past_only())
        externals = read_externals(untuned, split)
        untuned = suited(with_answers(untuned, externals), split, options, runner)
        files = TunedFiles(options, competition.name, untuned.metric.name, split.training_digest)
        (tuned, notes), pipeline = files.find(), untuned
        if tuned:
            pipeline, waiting = with_tuned(untuned, tuned, named=bool(options.settings))
            notes += waiting
        yield Experiment(
            competition, split, options, plugins, pipeline, untuned, files, runner, notes, externals
        )
