"""From a rating competition's tables to its split: what every such competition shares."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from features.arrays import Floats
from features.columns import DAY, ID_PAIR, PAIR, RATING, TIME
from features.dataset import Dataset, with_days
from features.duplicates import copied_ratings
from features.errors import InputError
from features.scale import Scale
from features.sides import Sides
from features.tables import Names, Tables
from podium.competitions.competition import LEAST_ROWS, Queries, Split, named_ids, text_digest
from validation.holdouts import Holdout
from validation.splitters.choice import splitter_for
from validation.splitters.splitter import Splitter


@dataclass(frozen=True)
class Ratings:
    """The tables in codes. The pairs of `valid` lead the unlabelled ones of `data`.

    `returning` are the validation rows that train the model that is handed in.
    """

    data: Dataset
    valid: pl.DataFrame
    test: pl.DataFrame
    returning: pl.DataFrame
    names: Names
    notes: list[str]

    @classmethod
    def of(
        cls, tables: Tables, sides: Sides, scale: Scale, *, with_val: bool, in_time: bool = False
    ) -> Self:
        """`in_time` says that the test follows the training rows, though it may have no dates."""
        train, valid, shared, notes = _without_copies(tables)
        if len(train) < LEAST_ROWS:
            cause = f"fitting and estimating need at least {LEAST_ROWS}"
            raise InputError(f"the training table has {len(train)} ratings of its own; {cause}")
        test = train.drop(RATING).clear() if tables.test is None else tables.test
        dated = TIME in train and (in_time or TIME in test)
        train, valid, shared, test = (
            with_days(sides.encode(rows)) for rows in (train, valid, shared, test)
        )
        untested = valid.join(test, PAIR, how="anti", maintain_order="left")
        if with_val and len(untested) * 2 <= len(valid):
            raise InputError("--with-val needs a validation file whose pairs are not the test's")
        if with_val and dated and TIME not in valid:
            raise InputError("--with-val needs dates in the validation table, as the others have")
        returning = untested if with_val else shared.join(test, PAIR, "anti", maintain_order="left")

        timed = _has_time_of_day(train) and _has_time_of_day(test)
        asked = train.select(*PAIR, *[DAY] * dated, *[TIME] * timed)
        blank = Dataset(train, asked.clear(), sides, scale)
        return cls(_asking(blank, valid, test), valid, test, returning, tables.names, notes)

    def with_sides(self, sides: Sides, *notes: str) -> Self:
        return replace(self, data=replace(self.data, sides=sides), notes=[*self.notes, *notes])

    def split(self, usual: Splitter, holdout: str | None, digest: str, valid_name: str) -> Split:
        """The validation rows give the estimate, unless training rows can be more like the test."""
        data, final = self.data, self._final()
        test, notes = final.as_queries(self.test), list(self.notes)
        splitter = splitter_for(final, self.test, holdout, usual)
        chosen, basis = None, ""
        if len(self.valid):
            chosen = Holdout.of(data, self.valid, final, test, splitter)
            basis = f"the {len(self.valid):,} rows of {valid_name}"
        if not (chosen and chosen.is_ample):
            base = replace(final, known=data.known) if chosen else final
            fold = splitter.holdout(base)
            own = Holdout.of(fold.train, base.known[fold.rows], final, test, splitter)
            if not chosen or own.effective_rows > chosen.effective_rows:
                if chosen:
                    notes.append(
                        f"Too few rows of {valid_name} are like the test's to estimate by."
                    )
                chosen = own
                basis = f"{len(fold.rows):,} {splitter.described}, held out and then trained on too"
        return Split(
            train=chosen.train,
            validation=self.queries(chosen.train, chosen.queries, chosen.reweighting.weights),
            truth=chosen.rows[RATING].to_numpy(),
            final=final,
            test=self.queries(final, test),
            splitter=splitter,
            resampler=chosen.resampler,
            basis=basis + chosen.weighting,
            known_ids=named_ids(chosen.train, chosen.train.known, self.names),
            training_digest=digest,
            names=self.names,
            notes=[*notes, *chosen.notes],
        )

    def queries(self, data: Dataset, pairs: pl.DataFrame, weights: Floats | None = None) -> Queries:
        keys = data.unlabelled.columns
        first = data.unlabelled.with_row_index().unique(keys, keep="first")
        rows = pairs.join(first, keys, maintain_order="left")["index"].to_numpy()
        return Queries(rows.astype(np.int64), named_ids(data, pairs, self.names), weights)

    def _final(self) -> Dataset:
        if self.returning.is_empty():
            return self.data
        known = pl.concat([self.data.known, self.returning], how="diagonal")
        waiting = self.valid.join(self.returning, PAIR, how="anti", maintain_order="left")
        return _asking(replace(self.data, known=known), waiting, self.test)


def training_digest(ratings: pl.DataFrame) -> str:
    return text_digest(ratings.select(*ID_PAIR, RATING))


def counted_once(ratings: pl.DataFrame, table: str) -> tuple[pl.DataFrame, list[str]]:
    """The rows less the copies, and a note if there were any."""
    if not (copied := copied_ratings(ratings)).any():
        return ratings, []
    note = f"{copied.sum():,} {table} rows are copies of earlier ones, and count once."
    return ratings.filter(~copied), [note]


def _without_copies(tables: Tables) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame, list[str]]:
    """The training rows, the validation rows, and those that the training table holds as well."""
    train, notes = counted_once(tables.train, "training")
    if tables.valid is None or tables.valid.is_empty():
        return train, train.clear(), train.clear(), notes
    valid, more = counted_once(tables.valid, "validation")
    common = [name for name in (*ID_PAIR, RATING, TIME) if name in train and name in valid]
    ours, theirs = train.select(common), valid.select(common)
    shared = copied_ratings(pl.concat([theirs, ours]))[len(valid) :]
    shared &= ours.hash_rows().is_in(theirs.hash_rows().implode()).to_numpy()
    if shared.any():
        more.append(
            f"{shared.sum():,} validation rows are in the training table too. The model that is "
            "scored on them does without them."
        )
    return train.filter(~shared), valid, train.filter(shared), [*notes, *more]


def _has_time_of_day(rows: pl.DataFrame) -> bool:
    return TIME in rows and (len(rows) < 2 or rows[TIME].dt.time().n_unique() > 1)


def _asking(data: Dataset, valid: pl.DataFrame, test: pl.DataFrame) -> Dataset:
    scored, asked = data.as_queries(valid), data.as_queries(test).unique(maintain_order=True)
    asked = asked.join(scored, asked.columns, how="anti", maintain_order="left")
    return replace(data, unlabelled=pl.concat([scored, asked]))
