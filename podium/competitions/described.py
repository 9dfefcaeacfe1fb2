"""`ratings`: any rating competition, as its own files or a caller's frames describe it."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from features.builders.groups import RATING_BUILDERS
from features.catalogue import Catalogue
from features.columns import RATING, TIME
from features.errors import InputError
from features.folder import Layout, describe, read_tables
from features.folder.reading import read_test
from features.folder.settings import settings_file
from features.log import Log
from features.ordinary_sides import sides_of
from features.scale import Scale
from features.tables import Tables
from features.target_leakage import leaking_fields
from podium.competitions.competition import OUTPUT, Competition, Split
from podium.competitions.ratings import Ratings, training_digest
from podium.options import Options
from solution.ratings.kind import RATINGS
from validation.formats import submission_format
from validation.metrics import MAE, RMSE
from validation.splitters.splitter import Splitter
from validation.submissions import Reader, submitted_ratings
from validation.truth import folder_answers, test_keys


def is_described(folder: Path) -> bool:
    return settings_file(folder).is_file()


def competition_of(layout: Layout) -> Competition:
    """With the folder's own metric as the default."""
    metric = DESCRIBED.metric(layout.metric)
    return replace(DESCRIBED, outputs={metric: OUTPUT, **DESCRIBED.outputs})


def split_tables(tables: Tables, holdout: str | None, with_val: bool) -> Split:
    if holdout == "latest" and TIME not in tables.train:
        raise InputError('holdout = "latest" needs a time column in the training table')
    ratings = _ratings(tables, with_val, in_time=holdout == "latest")
    data = ratings.data
    if leaking := leaking_fields(data.known, data.sides):
        names = ", ".join(f"{field.column!r} of the {field.side}s" for field in leaking)
        note = (
            f"Left out, as computed from the training ratings, which the test's are not: {names}."
        )
        ratings = ratings.with_sides(data.sides.without(leaking), note)
    made = ratings.split(Splitter(), holdout, training_digest(tables.train), "the validation table")
    return replace(made, inputs=[*tables.summary, f"Scale: {data.scale}."])


def _ratings(tables: Tables, with_val: bool = False, in_time: bool = False) -> Ratings:
    if tables.train.is_empty():
        raise InputError("the training table has no ratings")
    scale = Scale.of(tables.train[RATING].to_numpy(), tables.bounds)
    return Ratings.of(tables, sides_of(tables), scale, with_val=with_val, in_time=in_time)


def _split(folder: Path, options: Options) -> Split:
    layout = describe(folder, options.test)
    tables = read_tables(layout)
    made = split_tables(tables, layout.holdout, options.with_val)
    return made if tables.test is None else replace(made, format=submission_format(layout))


def _submissions(folder: Path, options: Options) -> Reader:
    layout = describe(folder, options.test)
    tests = layout.sources["test"]
    rows, _ = read_test(tests, layout.sources["sample"])
    return partial(submitted_ratings, rows, test_keys(layout, tests), layout.settings.scale)


def _catalogue(folder: Path, options: Options) -> Catalogue:
    ratings = _ratings(read_tables(describe(folder, options.test)))
    return Catalogue.of(Log.of_likes(ratings.data), ratings.names)


DESCRIBED = Competition(
    name="ratings",
    kind=RATINGS,
    builders=RATING_BUILDERS,
    outputs=dict.fromkeys((RMSE, MAE), OUTPUT),
    files=lambda folder, options: list(describe(folder, options.test).files),
    split=_split,
    format=lambda folder, options: submission_format(describe(folder, options.test)),
    submissions=_submissions,
    answers=lambda folder: folder_answers(describe(folder)),
    catalogue=_catalogue,
    figures=lambda truth, predictions, scores: {},
)
