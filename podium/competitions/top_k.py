"""`top-k`: any competition that asks for a ranked list of items for each user."""

import hashlib
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from features.builders.groups import TOP_K_BUILDERS
from features.catalogue import Catalogue
from features.columns import ITEM, PAIR, RATING, TIME, USER
from features.dataset import with_days
from features.errors import InputError
from features.folder import describe, read_tables
from features.folder.layout import Layout
from features.folder.settings import cutoff_of
from features.log import Log, candidates_for
from features.log_leakage import fields_from_log
from features.ordinary_sides import sides_of
from features.scale import BINARY, Scale
from features.tables import Names, Tables
from podium.competitions.competition import LEAST_ROWS, OUTPUT, Competition, Queries, Split
from podium.options import Options
from solution.top_k.kind import TOP_K as KIND
from solution.top_k.kind import TOP_LISTS
from validation.answers import Answers
from validation.formats import Format, lists_format
from validation.list_answers import folder_lists
from validation.list_holdouts import ListHoldout
from validation.ranking import ranking_metrics
from validation.splitters.interactions import LatestInteractions, RandomInteractions

USUAL_LENGTH = 10
NOTABLE_REPEATS = 0.1


def competition_of(layout: Layout, options: Options) -> Competition:
    """The metric is the folder's own, or else MAP over the whole list."""
    cutoff = cutoff_of(options.metric)
    if cutoff and layout.sample and layout.k and cutoff > layout.k:
        raise InputError(f"the lists hold {layout.k} items, which is too few for {options.metric}")
    return scored_by(
        options.metric if cutoff else layout.metric or f"map@{_length(layout, options)}"
    )


def scored_by(metric: str | None) -> Competition:
    metrics = ranking_metrics(cutoff_of(metric) or USUAL_LENGTH, metric)
    answers = partial(_answers, metrics[0].name)
    return replace(TOP_K, outputs=dict.fromkeys(metrics, OUTPUT), answers=answers)


def of_likes(rated: Competition, metric: str) -> Competition:
    """A rating competition's folder as a log of likes, to judge its top lists by."""

    def split(folder: Path, options: Options) -> Split:
        log = rated.catalogue(folder, options).log
        assert log is not None, "only a matrix has none"
        names = Names("user_id", f"{log.sides.nouns.item}_id", RATING)
        said = (
            f"A like is a rating of {log.least_liked:g} or more, or a pair whose rating is secret."
        )
        log = replace(log, candidates=candidates_for(cutoff_of(metric) or 0))
        return replace(_split_log(log, None, None, "random", names), inputs=[said])

    def no_format(folder: Path, options: Options) -> Format:
        raise InputError.at(folder, None, f"asks for ratings, so {metric} is for validate and fit")

    lists = replace(scored_by(metric), kind=TOP_LISTS, split=split, format=no_format)
    return replace(lists, files=rated.files, catalogue=rated.catalogue)


def split_tables(tables: Tables, holdout: str | None, repeats: bool, k: int) -> Split:
    log, notes = _log(tables, repeats, k)
    valid, test = (
        None if rows is None else with_days(log.sides.encode(rows))
        for rows in (tables.valid, tables.test)
    )
    if valid is not None:
        notes.append("The validation rows train the lists that are handed in.")
    made = _split_log(log, valid, test, holdout, tables.names)
    return replace(made, inputs=tables.summary, notes=[*notes, *made.notes])


def _log(tables: Tables, repeats: bool, k: int) -> tuple[Log, list[str]]:
    if len(tables.train) < LEAST_ROWS:
        raise InputError(f"the training table has {len(tables.train)} rows, and needs {LEAST_ROWS}")
    sides, notes = sides_of(tables), []
    known = with_days(sides.encode(tables.train))
    scale = Scale.of(known[RATING].to_numpy(), tables.bounds) if RATING in known else BINARY
    least_liked = None
    if RATING in known and len(scale.levels) == 2 and scale.levels[0] <= 0:
        least_liked = scale.levels[1]
        notes.append(f"Rows with {tables.names.rating} {scale.levels[0]:g} are no interactions.")
    if derived := fields_from_log(known, sides):
        names = ", ".join(f"{field.column!r} of the {field.side}s" for field in derived)
        notes.append(f"Left out, as computed from the log, held-out rows and all: {names}.")
    repeated = 1 - known.select(PAIR).n_unique() / len(known)
    if repeated > NOTABLE_REPEATS and not repeats:
        notes.append(
            f"{repeated:.0%} of the rows repeat a pair. No list holds an item that its user has; "
            "if the answers may, set repeats = true."
        )
    nobody, sides = known.select(USER).clear(), sides.without(derived)
    return Log(known, nobody, sides, scale, candidates_for(k), repeats, least_liked), notes


def _split_log(
    log: Log,
    valid: pl.DataFrame | None,
    test: pl.DataFrame | None,
    holdout: str | None,
    names: Names,
) -> Split:
    if holdout == "latest" and not log.dated:
        raise InputError('holdout = "latest" needs a time column in the training table')
    if valid is not None and log.dated and TIME not in valid:  # They come last, for all we know.
        valid = with_days(
            valid.with_columns(pl.lit(log.known[TIME].max()).dt.cast_time_unit("ms").alias(TIME))
        )
    known = pl.concat([log.known, *([] if valid is None else [valid])], how="diagonal")
    asked = log.unlabelled if test is None else test
    final = replace(
        log, known=known.select(log.known.columns), unlabelled=asked.unique(maintain_order=True)
    )
    users = final.unlabelled[USER].to_numpy()
    by_time = log.dated and holdout != "random"
    splitter = (LatestInteractions if by_time else RandomInteractions)(
        new_users=bool((final.counts(USER, final.known)[users] == 0).any())
    )
    held = ListHoldout.of(log, valid, final, splitter)

    def queries(rows: np.ndarray, users: pl.DataFrame) -> Queries:
        return Queries(rows, log.sides.decode(users).rename(lambda _: names.user))

    places = np.zeros(log.shape[0], np.int64)
    places[users] = np.arange(len(users))
    validation = queries(np.arange(len(held.weights)), held.train.unlabelled)
    pairs = log.sides.decode(held.train.known)
    return Split(
        train=held.train,
        validation=replace(validation, weights=held.weights),
        truth=held.answers,
        final=final,
        test=queries(places[asked[USER].to_numpy()], asked),
        splitter=splitter,
        resampler=held.resampler,
        basis=held.basis,
        known_ids=pairs.rename(dict(zip(pairs.columns, (names.user, names.item), strict=True))),
        training_digest=_digest(log),
        names=names,
        notes=held.notes,
    )


def _digest(log: Log) -> str:
    """Of the pairs as text, which no library version and no test file can change."""
    digest = hashlib.sha256()
    for block in log.known.iter_slices(500_000):
        digest.update(log.sides.decode(block).write_csv(include_header=False).encode())
    return digest.hexdigest()


def _length(layout: Layout, options: Options) -> int:
    stated = layout.k if layout.sample else cutoff_of(options.metric) or layout.k
    return stated or cutoff_of(options.metric) or USUAL_LENGTH


def _split(folder: Path, options: Options) -> Split:
    layout = describe(folder, options.test)
    tables, k = read_tables(layout), _length(layout, options)
    made = split_tables(tables, layout.holdout, bool(layout.settings.repeats), k)
    assert isinstance(made.final, Log)
    if tables.test is None:
        return made
    return replace(made, format=lists_format(layout, made.final.sides.ids[ITEM].ids, k))


def _format(folder: Path, options: Options) -> Format:
    layout = describe(folder, options.test)
    items = sides_of(read_tables(layout)).ids[ITEM].ids
    return lists_format(layout, items, _length(layout, options))


def _answers(metric: str, folder: Path) -> Answers:
    return folder_lists(describe(folder), metric)


def _catalogue(folder: Path, options: Options) -> Catalogue:
    layout = describe(folder, options.test)
    tables = read_tables(layout)
    rows = pl.concat([t for t in (tables.train, tables.valid) if t is not None], how="diagonal")
    log, _ = _log(replace(tables, train=rows), bool(layout.settings.repeats), USUAL_LENGTH)
    return Catalogue.of(log)


TOP_K = Competition(
    name="top-k",
    kind=KIND,
    builders=TOP_K_BUILDERS,
    outputs=dict.fromkeys(ranking_metrics(USUAL_LENGTH), OUTPUT),
    files=lambda folder, options: list(describe(folder, options.test).files),
    split=_split,
    format=_format,
    answers=partial(_answers, f"map@{USUAL_LENGTH}"),
    catalogue=_catalogue,
    figures=lambda truth, predictions, scores: {},
)
