"""Reads `--external` files, and checks them against the folds."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from features.arrays import Flags, Floats
from features.columns import ITEM, PREDICTION
from features.dataset import Data
from features.errors import InputError
from features.folder.id_lists import split_lists
from features.folder.values import id_text, numbers
from features.matrices import padded
from features.read.cells import MISSING
from features.read.lines import LINE, blame, quoted
from features.read.table import TableFile
from podium.competitions.competition import Split
from podium.execution.external import External, training_key
from podium.experiments.folds import ROW_ID, PlannedFit, PlannedFits
from podium.experiments.lookups import Given, by_position, by_user
from podium.store.digests import digest
from solution.pipeline import Pipeline
from solution.predictor import Predict
from solution.top_k.retrieval import DEPTH

EXPORT_AGAIN = (
    "run validate --export again, with this run's --seed, --preset, --test and --with-val"
)


@dataclass(frozen=True)
class ExternalFile:
    """`rows` has LINE and the `prediction` as text, in the plan's order. Null where it has none."""

    path: Path
    rows: pl.DataFrame
    plan: PlannedFits
    kind: str

    @classmethod
    def read(cls, path: Path, plan: PlannedFits, pipeline: Pipeline) -> "ExternalFile":
        rows, wanted = _numbered_rows(path), pl.DataFrame({ROW_ID: plan.row_ids})
        if len(foreign := rows.join(wanted, ROW_ID, "anti", maintain_order="left")):
            cause = f"row_id {foreign[ROW_ID][0]} is no query of this run's folds; {EXPORT_AGAIN}"
            raise blame(path, foreign[LINE][0], cause)
        for fit in (*plan.folds[: pipeline.folds], plan.validation, plan.test):
            if len(lacking := np.setdiff1d(fit.row_ids, rows[ROW_ID].to_numpy())):
                cause = (
                    f"lacks {len(lacking):,} of the {len(fit.rows):,} queries of the fit "
                    f"{fit.name}, first row_id {lacking[0]}; queries.parquet lists them all"
                )
                raise InputError.at(path, None, cause)
            own = rows.filter(pl.col(ROW_ID).is_in(fit.row_ids.tolist()))[PREDICTION]
            if len(own) and not own.count():
                raise InputError.at(
                    path, None, f"has only empty predictions for the fit {fit.name}"
                )
        ordered = wanted.join(rows, ROW_ID, "left", maintain_order="left")
        return cls(path, ordered, plan, pipeline.kind.name)

    def of(self, fit: PlannedFit) -> Any:
        """The predictions for its queries."""
        return self._values[fit.row_ids - self.rows[ROW_ID][0]]

    def predictor(self) -> External:
        plan, fitted = self.plan, _BY_KIND[self.kind][1]
        # The first fold's model is asked about the validation rows too, for the learning curve.
        # Answers from more rows than it has only make the estimate more cautious.
        later = [(fit, self.of(fit)) for fit in (plan.test, plan.validation)]
        answers = {
            training_key(f.data): fitted(f, [*later[1:], (f, self.of(f))]) for f in plan.folds
        }
        for fit in (plan.test, plan.validation):
            own = [(each, values) for each, values in later if each.data is fit.data]
            answers[training_key(fit.data)] = fitted(fit, own)
        return External(self.path, digest(self._values), answers)

    def require(self, is_right: Flags | pl.Series, expected: str) -> None:
        cells = self.rows[PREDICTION]
        wrong = self.rows.filter(~pl.Series(is_right) & cells.is_not_null()).sort(LINE)
        if len(wrong):
            cause = f"prediction is {quoted(wrong[PREDICTION][0])}, but must be {expected}"
            raise blame(self.path, wrong[LINE][0], cause)

    @cached_property
    def _values(self) -> Any:
        return _BY_KIND[self.kind][0](self, self.plan.validation.data)


def read_externals(pipeline: Pipeline, split: Split) -> dict[str, ExternalFile]:
    paths = {n: m.path for n, m in pipeline.predictors.items() if isinstance(m, External)}
    if not paths:
        return {}
    plan = PlannedFits.of(split, pipeline.seed)
    return {name: ExternalFile.read(path, plan, pipeline) for name, path in paths.items()}


def with_answers(pipeline: Pipeline, files: dict[str, ExternalFile]) -> Pipeline:
    filled = {name: file.predictor() for name, file in files.items()}
    return replace(pipeline, predictors={**pipeline.predictors, **filled})


def _numbered_rows(path: Path) -> pl.DataFrame:
    wanted = [ROW_ID, PREDICTION]
    file = TableFile.open(path, wanted)
    if len(found := file.spellings(wanted)) < len(wanted):
        cause = (
            f"needs the columns row_id and prediction, but has {', '.join(file.columns)}. "
            "validate --export numbers the rows; to join finished submissions, use podium blend"
        )
        raise InputError.at(path, None, cause)
    rows = pl.concat(file.blocks(found.values()))
    rows.columns = [LINE, *wanted]
    ids, text = numbers(rows[ROW_ID]), pl.col(PREDICTION).str.strip_chars()
    whole = ids.cast(pl.Int64, strict=False)
    if len(wrong := rows.filter((whole != ids).fill_null(True))):
        cause = f"row_id is {quoted(wrong[ROW_ID][0])}, but must be a whole number from the export"
        raise blame(path, wrong[LINE][0], cause)
    rows = rows.with_columns(whole, pl.when(~text.is_in(MISSING)).then(text))
    rows = rows.unique(wanted, keep="first", maintain_order=True)
    if len(again := rows.filter(~pl.col(ROW_ID).is_first_distinct())):
        cause = f"row_id {again[ROW_ID][0]} has an earlier row too, with another prediction"
        raise blame(path, again[LINE][0], cause)
    return rows


def _ratings(file: ExternalFile, data: Data) -> Floats:
    ratings = numbers(file.rows[PREDICTION])
    file.require(ratings.is_not_null(), "a number")
    return ratings.to_numpy()


def _visits(file: ExternalFile, data: Data) -> Floats:
    width, lists = data.target.shape[1], split_lists(file.rows[PREDICTION])
    lists = lists.list.eval(pl.element().cast(pl.Float64, strict=False)).list.drop_nulls()
    is_whole = (lists.list.len() == width).to_numpy()
    file.require(is_whole, f"a list of {width} scores, one for each erased column")
    scores = np.full((len(lists), width), np.nan)
    scores[is_whole] = lists.filter(is_whole).list.to_array(width).to_numpy()
    return scores


def _lists(file: ExternalFile, data: Any) -> np.ndarray:
    """Item codes in rank order, and then -1."""
    lists = split_lists(file.rows[PREDICTION]).list.unique(maintain_order=True)
    long = lists.to_frame(ITEM).with_row_index("row").explode(ITEM).drop_nulls()
    long = long.with_columns(data.sides.ids[ITEM].find(id_text(long[ITEM])))
    unknown = long.filter(pl.col(ITEM).is_null())["row"].to_numpy()
    file.require(~np.isin(np.arange(len(lists)), unknown), "a list of this competition's item ids")
    return padded(long["row"], long[ITEM], (len(lists), int(DEPTH * data.candidates)))


# How a kind's predictions are read, and how a fit looks them up.
_BY_KIND: dict[str, tuple[Callable[..., Any], Callable[[PlannedFit, Given], Predict]]] = {
    "ratings": (_ratings, by_position),
    "visits": (_visits, by_position),
    "top-k": (_lists, by_user),
}
