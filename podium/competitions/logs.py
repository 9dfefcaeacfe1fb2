"""From a top-k competition's tables to its split."""

from dataclasses import replace

import numpy as np
import polars as pl

from features.columns import ID_PAIR, RATING, TIME, USER
from features.dataset import with_days
from features.errors import InputError
from features.log import Log, candidates_for
from features.log_leakage import fields_from_log
from features.ordinary_sides import sides_of
from features.scale import BINARY, Scale
from features.tables import Names, Tables
from podium.competitions.competition import LEAST_ROWS, Queries, Split, named_ids, text_digest
from validation.list_holdouts import ListHoldout
from validation.splitters.interactions import LatestInteractions, RandomInteractions

NOTABLE_REPEATS = 0.1


def split_tables(tables: Tables, holdout: str | None, repeats: bool, k: int) -> Split:
    log, notes = log_of(tables, repeats, k)
    if holdout == "latest" and not log.dated:
        raise InputError('holdout = "latest" needs a time column in the training table')
    splitter = LatestInteractions() if log.dated and holdout != "random" else RandomInteractions()
    if tables.valid is not None:
        notes.append("The validation rows train the lists that are handed in.")
    digest = text_digest(tables.train.select(ID_PAIR))
    made = split_log(log, len(tables.train), splitter, tables.names, digest, tables.test)
    return replace(made, inputs=tables.summary, notes=[*notes, *made.notes])


def log_of(tables: Tables, repeats: bool, k: int) -> tuple[Log, list[str]]:
    """The training rows and then the validation rows, with notes on how they were understood."""
    if len(tables.train) < LEAST_ROWS:
        raise InputError(f"the training table has {len(tables.train)} rows, and needs {LEAST_ROWS}")
    rows, sides, notes = tables.train, sides_of(tables), []
    if tables.valid is not None:
        rows = pl.concat([rows, tables.valid], how="diagonal").select(rows.columns)
        if TIME in rows:  # Validation rows that have none are taken to be the latest.
            rows = rows.with_columns(pl.col(TIME).fill_null(strategy="max"))
    known, scale, least_liked = with_days(sides.encode(rows)), BINARY, None
    if RATING in known:
        scale = Scale.of(tables.train[RATING].to_numpy(), tables.bounds)
        if len(scale.levels) == 2 and scale.levels[0] <= 0:
            least_liked = scale.levels[1]
            notes.append(
                f"Rows with {tables.names.rating} {scale.levels[0]:g} are no interactions."
            )
    if derived := fields_from_log(known.head(len(tables.train)), sides):
        names = ", ".join(f"{field.column!r} of the {field.side}s" for field in derived)
        notes.append(f"Left out, as computed from the log, held-out rows and all: {names}.")
    nobody, sides = known.select(USER).clear(), sides.without(derived)
    log = Log(known, nobody, sides, scale, candidates_for(k), repeats, least_liked)
    if not repeats and (repeated := 1 - log.excluded.nnz / len(known)) > NOTABLE_REPEATS:
        notes.append(
            f"{repeated:.0%} of the rows repeat a pair. No list holds an item that its user has; "
            "if the answers may, set repeats = true."
        )
    return log, notes


def split_log(
    log: Log,
    training_rows: int,
    splitter: RandomInteractions,
    names: Names,
    digest: str,
    test: pl.DataFrame | None = None,
) -> Split:
    """Any rows after the `training_rows` are a validation table's. `test` has `user_id`."""
    asked = log.unlabelled if test is None else log.sides.encode(test)
    final = replace(log, unlabelled=asked.unique(maintain_order=True))
    users, places = final.unlabelled[USER].to_numpy(), np.zeros(log.shape[0], np.int64)
    places[users] = np.arange(len(users))
    splitter = replace(splitter, new_users=not final.counts(USER, final.known)[users].all())
    held = ListHoldout.of(final, training_rows, splitter)
    scored = held.train.unlabelled
    return Split(
        train=held.train,
        validation=Queries(np.arange(len(scored)), named_ids(log, scored, names), held.weights),
        truth=held.answers,
        final=final,
        test=Queries(places[asked[USER].to_numpy()], named_ids(log, asked, names)),
        splitter=splitter,
        resampler=held.resampler,
        basis=held.basis,
        known_ids=named_ids(log, held.train.known, names),
        training_digest=digest,
        names=names,
        notes=[held.assumption],
    )
