"""The tables that `validate --export` writes."""

from collections.abc import Callable

import numpy as np
import polars as pl

from features.arrays import Integers
from features.columns import ITEM, ITEM_ID, PAIR, USER
from features.log import Log
from features.matrices import Sparse
from podium.competitions.competition import named_ids
from podium.experiments.configuration import STACK
from podium.experiments.evaluation import Evaluation
from validation.ranking import hits

EXPORTS = ("splits", "truth", "out_of_fold", "predictions")

Evaluations = dict[str, Evaluation]


def tables(evaluations: Evaluations) -> dict[str, pl.DataFrame]:
    export = _BY_KIND[evaluations[STACK].fitted.pipeline.kind.name]
    return dict(zip(EXPORTS, export(evaluations), strict=True))


def _rows(evaluations: Evaluations) -> list[pl.DataFrame]:
    split, out_of_fold = evaluations[STACK].split, evaluations[STACK].fitted.out_of_fold
    folds, answer = np.full(len(split.known_ids), -1), split.names.rating
    for number, rows in enumerate(out_of_fold.folds):
        folds[rows] = number
    splits = split.known_ids.with_columns(
        pl.Series(answer, split.train.target), pl.Series("fold", folds).replace(-1, None)
    )
    decisions = {name: each.decisions for name, each in evaluations.items()}
    return [
        splits,
        split.validation.ids.with_columns(pl.Series(answer, split.truth)),
        splits[out_of_fold.rows].hstack(pl.DataFrame(out_of_fold.meta.scores)),
        split.validation.ids.hstack(pl.DataFrame(decisions)),
    ]


def _lists(evaluations: Evaluations) -> list[pl.DataFrame]:
    """Answers and candidates have a row for each pair, and predictions a list for each user."""
    split, out_of_fold = evaluations[STACK].split, evaluations[STACK].fitted.out_of_fold
    log, meta = split.train, out_of_fold.meta
    assert isinstance(log, Log), "the kind decides the type of its data"
    assert meta.candidates is not None
    folds = np.concatenate([np.full(len(rows), n) for n, rows in enumerate(out_of_fold.folds)])

    def named(pairs: pl.DataFrame) -> pl.DataFrame:
        return named_ids(log, pairs, split.names).hstack(pairs.drop(PAIR))

    def answers(truth: Sparse, users: Integers, **columns: Integers) -> pl.DataFrame:
        rows, items = truth.nonzero()
        pairs = {USER: users[rows], ITEM: items.astype(np.int32)}
        return pl.DataFrame(pairs | {name: values[rows] for name, values in columns.items()})

    def listed(codes: np.ndarray) -> pl.Series:
        # The code -1 reaches the last row, which has no id.
        ids = log.sides.items[ITEM_ID].gather(codes.ravel())
        return ids.reshape(codes.shape).arr.to_list().list.drop_nulls()

    hidden = answers(out_of_fold.truth, meta.cases.users, fold=folds).unique(PAIR)
    rows, places = (meta.candidates >= 0).nonzero()
    candidates = {USER: meta.cases.users[rows], ITEM: meta.candidates[rows, places]}
    columns: dict[str, np.ndarray] = {
        "answer": hits(out_of_fold.truth, meta.candidates),
        **meta.scores,
    }
    candidates |= {"fold": folds[rows]} | {n: values[rows, places] for n, values in columns.items()}
    decisions = {name: listed(each.decisions) for name, each in evaluations.items()}
    return [
        named(log.known.select(PAIR).join(hidden, PAIR, "left", maintain_order="left")),
        named(answers(split.truth, log.unlabelled[USER].to_numpy())),
        named(pl.DataFrame(candidates)),
        split.validation.ids.hstack(pl.DataFrame(decisions)),
    ]


_BY_KIND: dict[str, Callable[[Evaluations], list[pl.DataFrame]]] = {
    "ratings": _rows,
    "visits": _rows,
    "top-k": _lists,
}
