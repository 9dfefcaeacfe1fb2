"""`podium fit` and `podium predict`: a model that is kept, and its answers for new pairs."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from features.errors import InputError
from features.folder import from_frames, pairs_from_file
from features.folder.settings import cutoff_of
from podium.commands.outputs import require_output
from podium.competitions import described, detect, logs, top_k
from podium.display import phrases
from podium.display.results import Result
from podium.experiments.experiment import open_experiment
from podium.model.model import Model
from podium.options import Options
from podium.store.files import write_whole
from solution.visits.kind import VISITS
from validation.formats import pairs_format


@dataclass(frozen=True)
class Saved(Result):
    task: str
    metric: str
    estimate: float
    interval: list[float] | None
    path: Path
    basis: str
    inputs: list[str]
    notes: list[str]

    def summary(self) -> Iterator[str]:
        yield from (*self.inputs, f"{self.task}: saved the model as {self.path}.")
        yield phrases.estimated(self.metric, self.estimate, self.interval, self.basis)
        yield from self.notes


@dataclass(frozen=True)
class Predicted(Result):
    rows: int
    path: Path

    def summary(self) -> Iterator[str]:
        yield f"Wrote {self.rows:,} predictions to {self.path}."


def fit_folder(folder: Path, options: Options) -> Model:
    competition = detect(folder, options)
    if competition.kind is VISITS:
        cause = f"holds {competition.name}, which has no pairs to predict; use podium submit"
        raise InputError.at(folder, None, cause)
    with open_experiment(competition, folder, options) as experiment:
        return Model.of(experiment)


def fit_frames(
    ratings: Any, roles: dict[str, Any], holdout: str | None, repeats: bool, options: Options
) -> Model:
    if options.task or options.test or options.with_val:
        raise InputError(
            "task, test and with_val are for a folder; give test pairs as `unlabelled`"
        )
    if holdout not in (None, "latest", "random"):
        raise InputError(f"holdout is {holdout!r}, and must be 'latest' or 'random'")
    k = cutoff_of(options.metric)
    tables = from_frames(ratings, **roles, top_k=bool(k))
    if k or not (tables.names.rating or options.metric):
        competition = top_k.scored_by(options.metric)
        read = partial(logs.split_tables, tables, holdout, repeats, k or top_k.USUAL_LENGTH)
    elif not tables.names.rating:
        raise InputError(f"{options.metric} needs a rating column; name it with rating=")
    elif repeats:
        raise InputError("repeats is for a top-k metric, such as ndcg@10")
    else:
        competition = described.DESCRIBED
        read = partial(described.split_tables, tables, holdout, with_val=False)
    with open_experiment(competition, read, options) as experiment:
        return Model.of(experiment)


def fit_and_save(folder: Path, options: Options, out: Path | None) -> Saved:
    competition = detect(folder, options)
    path = out or options.workdir / f"{competition.name}.podium"
    require_output(path, competition.files(folder, options), options)
    model = fit_folder(folder, options)
    model.save(path)
    facts = model.task, model.metric, model.estimate, model.interval
    return Saved(*facts, path, model.basis, model.inputs, model.notes)


def predict(file: Path, pairs: Path, out: Path | None, options: Options) -> Predicted:
    model, path = Model.load(file, options), out or options.workdir / "predictions.csv"
    rows = pairs_from_file(pairs, model.names)
    require_output(path, [file, pairs], options)
    write_whole(path, pairs_format(pairs, model.names).render(model.predict_ids(rows)))
    return Predicted(len(rows), path)
